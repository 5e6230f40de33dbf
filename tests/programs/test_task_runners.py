"""mise, just, Task and Compose. Each task only makes files, so that the real programs can be asked too."""

import os
import shutil
import subprocess

import pytest

from tests.programs.test_tasks import outside

MISE = {
    "mise.toml": """
[vars]
out = "../var"

[env]
WHERE = "../env"

[tasks]
short = "touch ../short"
default = ["touch ../one", "cd src", "touch ../two"]

[tasks.inner]
dir = "src"
run = "touch ../a ../../inner"

[tasks.plain]
alias = "p"
env = { OWN = "own" }
run = '''
touch {{vars.out}} $WHERE {{ config_root }}/../root
touch "{{env.HOME}}/home" ../$OWN $MISE_PROJECT_ROOT/../project
'''

[tasks.all]
depends = ["lint:*", "A=1 mark ../word", { task = "mark", args = ["../table"] }]
depends_post = "short"

[tasks."lint:a"]
run = "touch ../lint-a"

[tasks.mark]
run = "touch"

[tasks.steps]
run = [{ task = "short" }, { tasks = ["inner"] }, "mise run lint:a"]

[tasks.python]
run = '''
#!/usr/bin/env python3
open("../python", "w")
'''

[tasks.file]
file = "mise-tasks/lint/b.sh"

[tasks.here]
dir = "{{cwd}}"
run = "touch ../here"

[tasks.version]
run = "touch ../version"

[tasks.replaced]
run = "touch ../old"
""",
    "mise.local.toml": 'tasks.replaced.run = "touch ../new"\n',
    "mise.ci.toml": '[tasks.short]\nrun = "touch ../ci"\n',
    "docs/.mise.toml": '[tasks.short]\nrun = "touch ../a ../../docs"\n',
    "mise-tasks/lint/b.sh": "#!/bin/sh\ntouch ../lint-b\n",
    "mise-tasks/ship/_default": '#!/bin/sh\n#MISE depends=["short"]\n#MISE dir="src"\ntouch ../../ship\n',
    ".mise/tasks/named": '#!/bin/sh\ntouch "../$1"\n',
    ".config/mise/tasks/script": "#!/usr/bin/env python3\nopen('../script', 'w')\n",
}
JUST = {
    "justfile": """# A comment: with a colon
set positional-arguments
import 'more.just'
mod docs

late := base / "late"
base := ".."  # the parent
export WHERE := base + "/env"
fallback := env_var_or_default("NOT_SET", "../fallback")
top := `pwd`
choice := if os() == "none" {
  "a"
} else {
  "b"
}
alias s := short

first:
    @touch ../first

short: # a note
    -touch ../short

lines:
    cd src

    touch ../lines
    cd src && \\
      touch ../a

plain:
    touch {{late}} $WHERE {{ fallback }} {{top}}/../top {{choice}}
    touch {{justfile_directory()}}/../root {{env_var('HOME')}}/home

@mark name="default" $other='x:y':
    touch {{base}}/{{name}}

many first *rest:
    for name in {{rest}}; do touch ../$name; done; touch ../$1

all: short (mark "passed") && (mark base)

script:
    #!/usr/bin/env bash
    cd src
    touch ../a ../../script

python:
    #!/usr/bin/env python3
    if True:
        open("../python", "w")

[working-directory: 'src']
inner:
    touch ../a ../../inner

[no-cd]
[group('windows')]
here:
    touch ../here

[unix]
system:
    touch ../unix

[windows]
system:
    touch ../windows
""",
    "more.just": "imported:\n\ttouch {{base}}/imported\n",
    "docs/mod.just": "build:\n  touch ../a ../../docs\nother:\n  touch ../../other-docs\n",
    "src/set.just": 'set working-directory := "lib"\nset export\nN := "set"\na:\n  touch ../../../$N\n',
}
TASK = {
    "Taskfile.yml": """version: '3'
includes:
  docs:
    taskfile: ./docs
    dir: ./docs
    aliases: [d]
    vars: {NAME: docs}
  more: ./src/more.yml
vars:
  BASE: ..
  OUT: '{{.BASE}}/out'
  TOP: {sh: pwd}
env:
  WHERE: ../env
x-inner: &inner
  dir: src
tasks:
  default: touch ../default
  short:
    aliases: [s]
    cmd: touch ../short
  lines: [cd src, touch ../lines]
  inner:
    <<: *inner
    cmds:
      - touch ../a ../../inner
  plain:
    env: {OWN: own}
    cmds:
      - |
        touch {{.OUT}} $WHERE {{.TOP}}/../top
        touch {{ .ROOT_DIR }}/../root {{.HOME}}/home ../$OWN
  mark: touch ../{{.NAME | default "unnamed"}}
  all:
    deps: [short, {task: mark, vars: {NAME: passed}}]
    preconditions:
      - sh: touch ../checked
    cmds:
      - defer: touch ../deferred
      - defer: {task: inner}
      - task: lines
      - cmd: touch ../windows
        platforms: [windows/amd64]
  passed: for name in {{.CLI_ARGS}}; do touch ../$name; done
  start-*: touch ../started
  here:
    dir: '{{.USER_WORKING_DIR}}'
    cmds: [touch ../here]
""",
    "docs/Taskfile.yaml": """version: '3'
tasks:
  default:
    deps: [a, ':short']
  a: touch ../a ../../{{.NAME}}
""",
    "src/more.yml": "version: '3'\ntasks:\n  a: touch ../more\n",
}
FILES = {"mise": MISE, "just": JUST, "task": TASK}
# The program, the command, and the files that it makes beside the root.
RUNS = [
    ("mise", "mise run short", "short"),
    ("mise", "mise short", "short"),
    ("mise", "mise -q short; mise tasks run inner", "inner short"),
    ("mise", "mise run", "one two"),
    ("mise", "mise r -j 2 inner ::: short", "inner short"),
    ("mise", "cd src && mise run p", "env home own project root var"),
    ("mise", "mise run all", "lint-a lint-b short table word"),
    ("mise", "mise run mark -- ../a", "a"),
    ("mise", "mise run steps", "inner lint-a short"),
    ("mise", "mise run python ::: script ::: file", "lint-b python script"),
    ("mise", "mise run ship", "ship short"),
    ("mise", "mise run named a -n", "a"),
    ("mise", "cd src && mise run here", ""),
    ("mise", "mise run replaced", "new"),
    ("mise", "mise -E ci run short", "ci"),
    ("mise", "mise -C docs run short ::: lint:a", "docs lint-a"),
    ("mise", "mise run -n short; mise tasks; mise config", ""),
    ("just", "just", "first"),
    ("just", "just s lines", "lines short"),
    ("just", "cd src && just plain", "env fallback home late root top"),
    ("just", "just mark", "default"),
    ("just", "just mark a b short", "a short"),
    ("just", "just base=src mark; just --set base src mark", ""),
    ("just", "just many a b short", "a b short"),
    ("just", "just base=. all", "short"),
    ("just", "just script python inner", "inner python script"),
    ("just", "cd src && just here", ""),
    ("just", "just here system", "here unix"),
    ("just", "just imported docs other", "imported other-docs"),
    ("just", "just docs; just docs::other", "docs other-docs"),
    ("just", "just -f src/set.just", "set"),
    ("just", "just -f justfile -d src short", ""),
    ("just", "just --list; just -n short; just --show short", ""),
    ("task", "task", "default"),
    ("task", "task s lines inner", "inner lines short"),
    ("task", "cd src && task plain", "env home out own root top"),
    ("task", "task mark", "unnamed"),
    ("task", "task mark NAME=a", "a"),
    ("task", "task plain OUT=a", "env home own root top"),
    ("task", "task -C 2 all", "checked deferred inner lines passed short"),
    ("task", "task passed -- a b", "a b"),
    ("task", "task start-a", "started"),
    ("task", "cd src && task here", ""),
    ("task", "task docs more:a", "docs more short"),
    ("task", "task d:a", "docs"),
    ("task", "task -t src/more.yml a", ""),
    ("task", "task -d docs a NAME=b", "b"),
    ("task", "task --list-all; task --dry short", ""),
]


def writes(world, command, files):
    return [each for each in outside(world, command, files).split(", ") if each and each[:3] != "use"]


@pytest.mark.parametrize(("program", "command", "made"), RUNS)
def test_a_task_writes_exactly_this_outside(world, program, command, made):
    assert writes(world, command, FILES[program]) == [f"write ~/{name}" for name in made.split()]


@pytest.mark.programs
@pytest.mark.parametrize(("program", "command", "made"), RUNS)
def test_the_real_program_makes_the_same_files(world, program, command, made):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    found = writes(world, command, FILES[program])
    for name, text in FILES[program].items():
        (world.root / name).chmod(0o755 if text.startswith("#!") else 0o644)
    before = set(os.listdir(world.home))
    env = {"HOME": str(world.home), "PATH": os.environ["PATH"], "MISE_TRUSTED_CONFIG_PATHS": str(world.root)}
    env |= {"MISE_OFFLINE": "1", "CI": "1"}  # so that mise looks for no new release
    subprocess.run(command, shell=True, cwd=world.root, env=env, capture_output=True, check=True)
    new = sorted(name for name in set(os.listdir(world.home)) - before if not name.startswith("."))
    assert found == [f"write ~/{name}" for name in new]


def test_a_task_that_no_script_on_the_disk_provides_is_no_cause_for_doubt(world):
    files = {"mise-tasks/a": "#!/bin/sh\n#MISE description=not TOML\ntouch ../a"}
    assert outside(world, "mise run b", files) == ""
    assert outside(world, "mise run a", files) == "write ~/a"
    assert lines_of(world, "mise run a") == [[("a", 3)]]


COMPOSE = {
    "compose.yaml": """
x-keys: &keys
  volumes: ["~/.aws:/root/.aws:ro,z"]
services:
  app:
    depends_on: {db: {condition: service_started}}
    volumes: [.:/app, cache:/cache, /app/node_modules, "${PWD}/src:/src"]
  db:
    volumes:
      - ${DATA:-../data}:/data
      - {type: volume, source: named, target: /named}
  keys: {<<: *keys}
  long:
    volumes:
      - type: bind
        source: ${LONG:-${HOME}/long}
        target: /long
        read_only: true
      - $NOT_SET/a:/a
  debug:
    profiles: [debug]
    volumes: [../debug:/debug]
""",
    "docs/docker-compose.yml": "services:\n  a:\n    volumes: [..:/a, '${OUT}:/out']\n",
    "docs/docker-compose.override.yml": "services:\n  a:\n    volumes: !override [../../over:/over]\n",
    "docs/.env": "# where\nOUT='../../env'\n",
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("docker compose up -d", "read ~/.aws, read ~/long, use ~/data"),
        ("cd src && docker-compose up -d app", "use ~/data"),
        ("DATA=./data docker compose up --scale app=2 app", ""),
        ("docker compose run --rm keys cat long", "read ~/.aws"),
        ("podman compose create debug", "use ~/debug"),
        ("docker compose --profile debug up", "read ~/.aws, read ~/long, use ~/data, use ~/debug"),
        ("docker compose exec db ls; docker compose down; docker compose logs -f db", ""),
        ("cd docs && docker compose up", "use ~/env, use ~/over"),
        ("docker compose -f docs/docker-compose.yml up", "use ~/env"),
        ("COMPOSE_FILE=docs/docker-compose.yml docker compose up", "use ~/env"),
        ("docker compose -f docs/docker-compose.yml --project-directory . up", "use ~"),
        ("docker compose -f docs/docker-compose.yml -f compose.yaml up db", ""),
        ("docker compose -f - up <<E\nservices: {a: {volumes: [../a:/a]}}\nE", "use ~/a"),
    ],
)
def test_compose_mounts_exactly_this_from_outside(world, command, expected):
    assert outside(world, command, COMPOSE) == expected


# Each file's name, a command that uses it, and its text with a place for a path.
FORMATS = [
    ("mise.toml", "mise run a", '[tasks.b]\nrun = "ls"\n[tasks.a]\nrun = "cat \\"%s\\""\n'),
    ("justfile", "just a", "b:\n  ls\na:\n  cat %s\n"),
    ("Taskfile.yml", "task a", "tasks:\n  b: ls\n  a:\n    - cat %s\n"),
    ("compose.yml", "docker compose up", "services:\n  a:\n    volumes:\n      - %s:/a:ro\n"),
]


def lines_of(world, command):
    escapes = [access for access in world.analyze(command).accesses if access.verdict == "escape"]
    return [[(os.path.basename(file), line) for file, line in access.via] for access in escapes]


@pytest.mark.parametrize(("name", "command", "text"), FORMATS)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_finding_names_its_file_and_line(world, name, command, text, start, line_end):
    assert outside(world, command, {name: start + (text % "../a").replace("\n", line_end)}) == "read ~/a"
    assert lines_of(world, command) == [[(name, 4)]]


@pytest.mark.parametrize(
    ("name", "command", "text"),
    [
        ("mise.toml", "mise run a", "[tasks.a]\nrun = '''\nls {{cwd}}\nls\ncat ../a\nls /dev/null\n'''\n"),
        ("justfile", "just a", "a:\n  #!/bin/sh\n  ls {{justfile_directory()}}\n\n  cat ../a\n  ls\n"),
        ("Taskfile.yml", "task a", "tasks:\n  a: |\n    ls {{.ROOT_DIR}}\n    ls\n    cat ../a\n    ls\n"),
    ],
)
def test_a_line_of_a_script_keeps_its_number_after_a_template(world, name, command, text):
    assert outside(world, command, {name: text}) == "read ~/a"
    assert lines_of(world, command) == [[(name, 5)]]


@pytest.mark.parametrize(("name", "command", "text"), FORMATS)
def test_a_run_time_value_counts_only_in_a_file_that_the_command_wrote(world, name, command, text):
    vague = text % ("${X}/a" if name == "compose.yml" else "{{ frob(1) }}/a")
    assert outside(world, command, {name: vague}) == ""
    assert outside(world, f"cat > {name} <<'E'\n{vague}E\n{command}", {}) == "unknown"
    assert outside(world, f"frob > {name}; {command}", {}) == "unknown"
    for path, verdict in (("../a", "escape"), ("./a", "inside")):
        written = f"cat > {name} <<'E'\n{text % path}E\n{command}"
        assert world.analyze(written, filesystem=False).verdict == verdict


UNREADABLE = {
    "unclosed": "tasks: [\n= '",
    "deep": "a = " + "[" * 100_000,
    "deep YAML": "[" * 100_000,
    "aliases": "a0: &a0 {k: v}\n"
    + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(99)),
    "circular": "&a [*a]",
    "dots": "a" + ".a" * 100_000 + " = 1",
}


@pytest.mark.parametrize(
    ("name", "command"), [*(each[:2] for each in FORMATS), ("pnpm-workspace.yaml", "pnpm -r a")]
)
@pytest.mark.parametrize("fault", UNREADABLE)
def test_an_unreadable_file_is_unknown_only_if_the_command_wrote_it(world, name, command, fault):
    assert outside(world, f"{command}; cat ../b", {name: UNREADABLE[fault]}) == "read ~/b"
    assert world.analyze(f"cat > {name} <<'E'\n{UNREADABLE[fault]}\nE\n{command}").verdict == "unknown"


@pytest.mark.parametrize(
    ("name", "command", "text"),
    [
        ("mise.toml", "mise run a", 'env = 1\n[tasks.a]\ndepends = ["a", 1, []]\nrun = [2, {}, "cat ../a"]'),
        ("justfile", "just", "import 'justfile'\nmod x '.'\na: a (a 'x') ()\n  cat ../a"),
        ("Taskfile.yml", "task a", "includes: {b: ., c: []}\ntasks: {a: {deps: [a, {}], cmd: cat ../a}}"),
        (
            "compose.yml",
            "docker compose up",
            "services: {a: {depends_on: [a, {}], volumes: [[], ../a:/a:ro]}}",
        ),
    ],
)
def test_circles_and_wrong_types_hide_nothing(world, name, command, text):
    assert outside(world, command, {name: text}) == "read ~/a"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("mise run a", {"mise.toml": 'vars.v = "{{env.D}}/a"\nenv.D = ".."\ntasks.a = "cat {{vars.v}}"'}),
        ("mise run a", {"mise.toml": 'tasks.a.file = "s.sh"', "s.sh": "#!/bin/sh\ncat ../a"}),
        ("mise run a --help", {"mise.toml": 'tasks.a = "cat ../a; frob"'}),
        ("just a --help", {"justfile": "a *rest:\n  cat ../a"}),
        ("just a", {"justfile": "a *rest:\n  cat {{rest}}../a"}),
    ],
)
def test_a_less_usual_spelling_hides_nothing(world, command, files):
    assert "read ~/a" in outside(world, command, files).split(", ")
