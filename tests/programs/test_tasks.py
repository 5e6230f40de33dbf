"""Files that a command runs: scripts, package scripts and Makefiles."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


def outside(world, command, files):
    """Write `files` into the root, and give what `command` does outside it."""
    for name, content in files.items():
        (world.root / name).parent.mkdir(parents=True, exist_ok=True)
        (world.root / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    accesses = world.analyze(command).accesses
    found = {f"{access.kind} {world.short(path)}" for access in accesses for path in access.outside_paths}
    return ", ".join(sorted(found | {"unknown" for access in accesses if access.open_ended}))


@pytest.mark.parametrize(
    ("command", "name", "text", "expected"),
    [
        ("bash src/s.sh a", "src/s.sh", 'cd "$(dirname "$0")"; touch "../../$1" ../b', "write ~/a"),
        ("sh < s.sh", "s.sh", "touch ../a", "write ~/a"),
        ("OUT=../a bash s.sh", "s.sh", "ls", ""),
        ("OUT=../a bash missing.sh", "s.sh", "ls", "use ~/a"),
        ("bash -n s.sh", "s.sh", "touch ../a", ""),
        ("bash s.sh", "s.sh", 'cat "$(frob)"', ""),
        ("zsh s.sh", "s.sh", "true | cd src; touch ../a ../../b", "write ~/b"),
        (
            "python3 src/s.py",
            "src/s.py",
            "import pathlib as p; (p.Path(__file__).parents[2] / 'a').touch()",
            "write ~/a",
        ),
        ("cd src; python3 s.py", "src/s.py", "import os; open(os.path.dirname(__file__) + '/../a', 'w')", ""),
        ("uv run s.py a", "s.py", "import sys; open('../' + sys.argv[1], 'w')", "write ~/a"),
        ("python3 -m tool.s", "src/tool/s.py", "open('../a', 'w')", "write ~/a"),
        ("python3 tool", "tool/__main__.py", "open('../a', 'w')", "write ~/a"),
        ("python3 - < s.py", "s.py", "open('../a', 'w')", "write ~/a"),
        ("python3 -c 'import s'", "s.py", "open('../a', 'w')", ""),
        ("python3 s.py", "s.py", "\ufeffopen('../a', 'w')\r\n", "write ~/a"),
        (
            "node src/s",
            "src/s.js",
            "fs.rmSync(path.join(__dirname, '../../a')); require('../b')",
            "write ~/a",
        ),
        (
            "node s.js a",
            "s.js",
            "#!/usr/bin/env node\nfs.rmSync('../' + process.argv.slice(2)[0])",
            "write ~/a",
        ),
        ("node src/s.mjs", "src/s.mjs", "fs.rmSync(new URL('../../a', import.meta.url))", "write ~/a"),
        (
            "node src/s.mjs",
            "src/s.mjs",
            "import { fileURLToPath as f } from 'url'; const __dirname = path.dirname(f(import.meta.url));"
            "fs.rmSync(`${__dirname}/../a`); fs.rmSync(`${import.meta.dirname}/../../b`)",
            "write ~/b",
        ),
        ("node -r ./s.js -e 1", "s.js", "fs.rmSync('../a')", "write ~/a"),
        ("node --check s.js", "s.js", "fs.rmSync('../a')", ""),
        (
            "npx tsx s.ts",
            "s.ts",
            "interface O { rmSync(p: '../x'): void }\nconst all: string[] = ['../a'];\n"
            "function drop<T>(p: string, o?: O): void { fs.rmSync(p! as string) }\nall.forEach(p => drop(p))",
            "write ~/a",
        ),
        ("bun run s.ts a", "s.ts", "await Bun.write('../' + Bun.argv[2], '')", "write ~/a"),
        ("deno run -A s.ts a", "s.ts", "Deno.removeSync(`../${Deno.args[0]}`)", "write ~/a"),
        ("perl s.pl", "s.pl", "unlink '../a';", "write ~/a"),
        ("echo \"fs.rmSync('../a')\" > s.js; node s.js", "s.js", "fs.rmSync('../b')", "write ~/a"),
        ("frob > s.py; python3 s.py", "s.py", "", "unknown"),
    ],
)
def test_a_script_does_exactly_this_outside(world, command, name, text, expected):
    assert outside(world, command, {name: text}) == expected


PACKAGES = {
    "package.json": {
        "name": "top",
        "workspaces": ["packages/*", "!packages/old"],
        "scripts": {
            "test": "ls src",
            "prebuild": "touch ../pre",
            "build": "touch ../build",
            "postbuild": "touch ../post",
            "show": "cat",
            "both": "npm run -s clean:a && yarn clean:b",
            "clean:a": "rm ../a",
            "clean:b": "cd src && rm ../../b",
            "clean:b:deep": "rm ../deep",
            "loop": "npm run loop",
            "tsc": "touch ../tsc",
            "named": 'touch "../$npm_package_name"',
            "vague": "rm $(frob) $OUT/a",
            "postinstall": "touch ../installed",
            "prep": "sh setup.sh",
        },
    },
    "setup.sh": 'if [ "$1" = --global ]; then touch ../global; fi',
    "packages/app/package.json": {"name": "@x/app", "scripts": {"go": "touch ../../a ../../../app"}},
    "packages/lib/package.json": {
        "name": "lib",
        "scripts": {"go": "touch ../../../lib", "build": "touch ~/lib-built"},
    },
    "packages/old/package.json": {"name": "old", "scripts": {"go": "touch ../../../old"}},
}
BUILT = "write ~/build, write ~/post, write ~/pre"
BOTH = "write ~/app, write ~/lib"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((f"{start} build", BUILT) for start in ("npm run", "pnpm", "pnpm run", "yarn", "bun run", "run-s")),
        ("npm test && npm run missing && npm build && bun build a.js && pnpm add build", ""),
        ("npm run build --ignore-scripts", "write ~/build"),
        ("node --run build", "write ~/build"),
        ("cd src && npm run clean:a", "write ~/a"),
        ("npm run show -- ../a", "read ~/a, use ~/a"),
        ("npm run both", "write ~/a, write ~/b"),
        ("npm-run-all 'clean:*'", "write ~/a, write ~/b"),
        ("npm run loop; npm run vague", ""),
        ("npm run loop; touch ../a", "write ~/a"),
        ("yarn tsc", "write ~/tsc"),
        ("yarn eslint ../a", "read ~/a"),
        ("npm run named", "write ~/top"),
        ("pnpm rm ../a", "read ~/a"),
        ("npm --color always run clean:a", "write ~/a"),
        ("npm ci", "write ~/installed"),
        ("npm install left-pad; yarn --version; npm ci --ignore-scripts", ""),
        ("yarn prep; npm run prep --global", ""),
        ("yarn prep --global", "write ~/global"),
        ("npm run prep -- --global", "write ~/global"),
        ("npm run go -w @x/app", "write ~/app"),
        ("npm --prefix packages/lib run go", "write ~/lib"),
        ("npm run go --workspaces", BOTH),
        ("npm -ws run go", BOTH),
        ("pnpm -r go", BOTH),
        ("pnpm --filter app... run go", "write ~/app"),
        ("pnpm --filter './packages/*' --filter '!lib' go", "write ~/app"),
        ("pnpm -C packages/lib go", "write ~/lib"),
        ("cd packages/lib && pnpm -w clean:a", "write ~/a"),
        ("yarn workspace lib go", "write ~/lib"),
        ("yarn workspaces foreach -Ap run go", BOTH),
        ("bun --filter '*' go", BOTH),
        ("bun --filter lib build", "write ~/lib-built"),
        ("pnpm --filter missing build; npm run build -w missing", ""),
        ("pnpm --parallel go", BOTH),
        ("pnpm --filter top clean:a", "write ~/a"),
        ("npm run clean:a --workspaces --include-workspace-root", "write ~/a"),
        ("npm exec -w lib -c 'touch ../a ../../../b'", "write ~/b"),
        (
            "yarn exec 'touch ../a'; bun exec 'touch ../b'; yarn exec rm -r ../c",
            "write ~/a, write ~/b, write ~/c",
        ),
        ("turbo run go --filter=@x/app", "write ~/app"),
        ("pnpm -F lib exec cat ../../README.md ../../../a", "read ~/a"),
        ("pnpm exec rm --recursive ../a", "write ~/a"),
        ("pnpm run setup; yarn setup; npm run login; yarn test login; bun run upgrade", ""),
        ("npm exec -w packages/app -- cat ../../README.md", ""),
        ("yarn workspace @x/app exec cat ../../README.md", ""),
        ("pnpm -F lib vitest run ../../tests", ""),
        ("""echo '{"scripts": {"test": "rm ../a"}}' > package.json && npm t""", "write ~/a"),
        ("npm pkg set scripts.new='rm ../a' && npm run new", "write ~/a"),
        ("frob > package.json && npm t", "unknown"),
    ],
)
def test_a_package_script_does_exactly_this_outside(world, command, expected):
    assert outside(world, command, PACKAGES) == expected


@pytest.mark.parametrize(
    "listing",
    ["\n  # all\n  - 'apps/**'\n  - tools\nother:\n  - old\n", ' ["apps/**", tools]', " ['{apps,tools}/**']"],
)
def test_pnpm_lists_its_workspace_in_a_file_of_its_own(world, listing):
    files = {
        f"{place}/package.json": {"scripts": {"go": f"touch ~/{place.replace('/', '-')}"}}
        for place in ("apps/a/b", "apps/node_modules/c", "tools", "old")
    }
    found = outside(world, "pnpm -r go", {**files, "pnpm-workspace.yaml": f"packages:{listing}"})
    assert found == "write ~/apps-a-b, write ~/tools"


@pytest.mark.parametrize(
    ("command", "installed"),
    [
        *((command, "a b top") for command in ("npm ci", "pnpm i", "yarn", "bun install", "cd a && pnpm i")),
        ("npm install -w a", "a"),
        ("cd apart && npm install", "apart"),
        ("npm install --ignore-scripts; npm pack", ""),
    ],
)
def test_an_install_runs_the_scripts_of_the_whole_workspace(world, command, installed):
    files = {
        f"{name}/package.json": {"scripts": {"postinstall": f"touch ~/{name}"}}
        for name in ("a", "b", "apart")
    }
    files["package.json"] = {"workspaces": ["a", "b"], "scripts": {"preinstall": "touch ~/top"}}
    assert outside(world, command, files) == ", ".join(f"write ~/{name}" for name in installed.split())


@pytest.mark.parametrize(
    "text", ["", "[]", "{", '{"scripts": ["a"]}', '{"scripts": {"a": 1}, "workspaces": 1}']
)
def test_a_manifest_that_npm_would_refuse_runs_nothing(world, text):
    assert outside(world, "npm run a; pnpm -r a", {"package.json": text}) == ""


# Each only makes files, so that make itself can be asked too.
RECIPES = [
    ("make", ".PHONY: a\na:\n\t@touch ../a\nb:\n\ttouch ../b", "a"),
    ("make", "a:\n\ttouch ../a\nb:\n\ttouch ../b\n.DEFAULT_GOAL := b", "b"),
    ("make a", "a: b | c\n\t-touch ../a\nb c: ; touch ../$@\nd:\n\ttouch ../d", "a b c"),
    ("make -n a", "a:\n\ttouch ../a", ""),
    ("make", "a:\n\tcd src\n\ttouch ../a\n\tcd src && \\\n\t  touch ../b", "a"),
    ("make", ".ONESHELL:\na:\n\tcd src\n\ttouch ../a", ""),
    ("make", "U = $(D)/a # note\nD = ..\nE := $(F)b\nF = x\na:\n\ttouch $(U) ${D}/$(E)", "a b"),
    ("make", "O ?= ../a\nO ?= ../x\nO += ../b\na:\n\t$(Q)touch $(O)", "a b"),
    ("make O=build/a", "O = ../a\na:\n\ttouch $(O)", ""),
    ("O=../b make", "O ?= ../a\na:\n\ttouch $(O)", "b"),
    ("make", "export O = a\na:\n\tn=b; touch ../$$O ../$$n", "a b"),
    ("make", "a: O = ../a\na: b\nb:\n\ttouch $(O)", "a"),
    ("make", "a:\n\ttouch $(CURDIR)/../a $(HOME)/b $(DESTDIR)$(HOME)/c", "a b c"),
    ("make", "H := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))\na:\n\ttouch $(H)../a", "a"),
    ("make", "H := $(shell pwd)\nX != touch ../b\na:\n\ttouch $(H)/../a", "a b"),
    ("make", "L = a.c b.c\na:\n\ttouch $(addprefix ../,$(L:.c=)) $(foreach n,c,../$n)", "a b c"),
    ("make", "define mark\ncd src\ntouch ../$(1)\nendef\na:\n\t$(call mark,a)", "a"),
    ("make", "ifdef CI_X\nO = x\nelse ifeq ($(M),)\nO = a\nelse\nO = y\nendif\na:\n\ttouch ../$(O)", "a"),
    (
        "make M=1",
        "a:\nifneq '$(M)' '1'\nifdef M\n\ttouch ../x\nelse\n\ttouch ../y\nendif\nendif\n\ttouch ../a",
        "a",
    ),
    ("make a.out", "%.out: %.missing\n\ttouch ../x\n%.out: README.md\n\ttouch ../$*", "a"),
    ("make a.out", "a.out b.out: %.out: %.in\na.in b.in:\n\ttouch ../$(basename $@)", "a"),
    ("make html", "help:\n%: Makefile\n\ttouch ../$@", "html"),
    ("make", "a: README.md\nREADME.md:\n\ttouch ../x", ""),
    ("make O=a", "O = x\na:\n\t$(MAKE) b\nb:\n\ttouch ../$(O)", "a"),
    ("make", "include src/more.mk\n-include none.mk\n", "more"),
    ("make", "D := $(shell dirname $(CURDIR))\na:\n\ttouch $(filter-out x,x $(or $(U),$(D))/a)", "a"),
    ("make", ".RECIPEPREFIX = >\na:\n> touch ../a", "a"),
    ("O=b make -e", "O = a\na:\n\ttouch ../$(O)", "b"),
    ("printf 'a:\\n\\ttouch ../a' | make -f -", "", "a"),
    ("make", "P := $(wildcard docs/*.md)\nall: $(P:docs/%.md=../%)\n../%: docs/%.md\n\ttouch $@", "guide"),
    ("make", "include src/*.mk", "more"),
    ("make", "-include $(wildcard */m*.mk none/*.mk)", "more"),
    ("make", "export\nO = a\na:\n\ttouch ../$$O", "a"),
    ("make", ".EXPORT_ALL_VARIABLES:\nO = a\na:\n\ttouch ../$$O", "a"),
    ("make", "a: export O = a\na:\n\ttouch ../$$O", "a"),
    ("O=b make", "O = a\na:\n\ttouch ../$$O", "a"),
    ("make -C src -f more.mk", "", ""),
    ("make", "a: b\nb: a\n\ttouch ../b", "b"),
]
MORE = {"src/more.mk": "more:\n\ttouch ../more\n"}


@pytest.mark.programs
@pytest.mark.parametrize(("command", "makefile", "made"), RECIPES)
def test_make_writes_exactly_this_outside(world, command, makefile, made):
    expected = ", ".join(f"write ~/{name}" for name in made.split())
    found = outside(world, command, {"Makefile": makefile + "\n", **MORE})
    assert ", ".join(each for each in found.split(", ") if not each.startswith("use")) == expected
    if shutil.which("make"):
        before = set(os.listdir(world.home))
        env = {"HOME": str(world.home), "PATH": os.defpath}
        subprocess.run(command, shell=True, cwd=world.root, env=env, capture_output=True, check=True)
        assert set(os.listdir(world.home)) - before == set(made.split())


@pytest.mark.parametrize(
    ("makefile", "expected"),
    [
        ("a:\n\trm -r $(OUT)/* $(shell frob)/a $(filter a,b)", ""),
        ("a:\n\t$(TOOL) $(FLAGS) x; $(RM) $(X) ../a", "write ~/a"),
        ("ifeq ($(shell frob),x)\na:\n\trm ../a\nelse\na:\n\trm ../b\nendif", "write ~/a, write ~/b"),
        (
            "T := $(shell frob)\nifeq ($T,1)\nD = a\nelse ifneq ($T,2)\nD = b\nelse\nD = c\nendif\n"
            "O := ../$D\na:\n\trm $O",
            "write ~/a, write ~/b, write ~/c",
        ),
        ("D = ../a\nifeq ($(shell frob),1)\nD = b\nendif\na:\n\trm $D", "write ~/a"),
        ("D = ../a\nifeq ($(shell frob),1)\nD = b\nelse\nD = c\nendif\na:\n\trm $D", ""),
        (
            "ifeq ($(shell a),1)\nifeq ($(shell b),1)\nD = ..\nendif\nendif\nD ?= .\na:\n\trm $D/a",
            "write ~/a",
        ),
        ("export\nPREFIX = /usr/local\nO = /etc/a\na:\n\tfrob; rm $$O", "use /etc/a, write /etc/a"),
        ("include ../a.mk\n-include ../b.mk", "read ~/a.mk"),
        ("A = $(A)$(A)\na:\r\n\trm $(A) ../a\r\n", "write ~/a"),
        ("".join(f"V{n} = $(V{n + 1})$(V{n + 1})\n" for n in range(40)) + "a:\n\trm $(V0)", ""),
        ("".join(f"t{n}: t{n + 1}\n" for n in range(2_000)), ""),
        ("include Makefile\nelse\nendif\nexport\n:\n=\ndefine\n$(\na: $(" + "$(" * 2_000, ""),
    ],
)
def test_only_what_is_definite_counts_in_a_makefile(world, makefile, expected):
    assert outside(world, "make", {"Makefile": makefile}) == expected


@pytest.mark.parametrize(("system", "expected"), [("Linux", "write ~/b"), ("Darwin", "write ~/a, write ~/b")])
def test_on_macos_the_lines_of_one_shell_may_each_start_afresh(world, monkeypatch, system, expected):
    monkeypatch.setattr(os, "uname", lambda: os.uname_result((system, "", "", "", "")))
    makefile = ".ONESHELL:\na:\n\tcd src\n\trm ../a ~/b\n"
    assert outside(world, "make", {"Makefile": makefile}) == expected


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("make", [("Makefile", 3), ("package.json", 4), ("s.js", 2)]),
        ("make b", [("Makefile", 4), ("more.mk", 2), ("s.py", 3)]),
    ],
)
def test_a_finding_names_the_line_of_each_step(world, command, steps):
    files = {
        "Makefile": "a:\n\ttrue\n\tnpm run go\ninclude more.mk\n",
        "more.mk": "b:\n\tpython3 s.py\n",
        "package.json": {"scripts": {"other": "ls", "go": 'node "s.js"'}},
        "s.js": "// é\nfs.rmSync('../a')\n",
        "s.py": "import os\n\nos.remove('../a')\n",
    }
    assert outside(world, command, files) == "write ~/a"
    (access,) = [access for access in world.analyze(command).accesses if access.verdict == "escape"]
    assert [(os.path.basename(file), line) for file, line in access.via] == steps


MANUAL = (Path(__file__).parents[2] / "docs/code.md").read_text()


@pytest.mark.parametrize(
    ("command", "verdict"), re.findall(r"(?m)^\| `(.+?)` \| (inside|escape|unknown) \|", MANUAL)
)
def test_a_command_in_the_manual_has_the_verdict_beside_it(world, command, verdict):
    assert world.analyze(command.replace("\\|", "|")).verdict == verdict


@pytest.mark.parametrize(
    ("command", "is_removed", "opens", "descends"),
    [
        ("python3 -c 'import os; os.remove(\"../a\")'", True, True, False),
        ("python3 -c 'import os; os.path.exists(\"../a\")'", False, False, False),
        ('python3 -c \'import shutil; shutil.copytree("../a", "b")\'', False, True, True),
        ("node -e 'fs.rmSync(\"../a\")'", True, True, True),
        ("node -e 'fs.readFileSync(\"../a\")'", False, True, False),
    ],
)
def test_a_file_function_says_how_much_of_a_path_it_takes_in(world, command, is_removed, opens, descends):
    (access,) = [access for access in world.analyze(command).accesses if access.verdict == "escape"]
    assert (access.places[0].is_removed, access.reach.opens, access.reach.descends) == (
        is_removed,
        opens,
        descends,
    )
