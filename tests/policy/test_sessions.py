"""Short sessions in a developer's home, with the right answer to each call. No command is ever run.

A file in `sessions/` holds sessions, with a blank line between them. A session has a `#` title, then any of
`settings: TOML`, `project: TOML`, `root: DIR`, `cwd: DIR` and `env: NAME=VALUE`, then its calls. Each call
starts with its answer: `pass`, `ask`, `deny`, or `yes` for an ask that the user approves.
"""

from pathlib import Path

import pytest

import permgate
from permgate.clients.files import dashed

FILES = """
    .ssh/id_ed25519 .ssh/config .aws/credentials .netrc .npmrc .config/gh/hosts.yml .config/app/a.toml .zshrc
    .claude/.credentials.json .claude/skills/pdf/SKILL.md .claude/skills/pdf/run.sh .claude/plans/p.md
    .cargo/bin/cargo .cargo/env .cargo/credentials.toml .cargo/registry/src/a.rs .local/bin/uv .nvm/nvm.sh
    go/bin/lint go/pkg/mod/x/x.go go/src/work/main.go envs/ml/bin/python envs/ml/lib/a.py tools/bin/fmt
    Downloads/data.csv Downloads/setup.sh Documents/tax.pdf notes.txt reference/a.md reference/deep/b.txt
    archive/a.md archive/old/.env
    src/lib/.git/HEAD src/lib/README.md src/lib/.npmrc src/lib/src/index.ts src/lib/gen.sh src/blog/post.md
    src/mono/.git/HEAD src/mono/.git/config src/mono/.git/objects/ab/c src/lib/.env src/lib/.env.example
    src/todo.txt src/mono/README.md src/mono/docs/guide.md src/mono/.npmrc src/mono/.env src/mono/.env.example
    src/mono/apps/api/.env src/mono/apps/api/main.py src/mono/apps/web/App.tsx
    src/mono/infra/certs/server.pem src/mono/infra/main.tf src/mono/secrets/db.yml src/mono/build/a.o
    src/mono/apps/web/app/[id]/page.tsx src/mono/apps/web/local.cfg src/mono/.claude/settings.json
"""


def add_work_tree(root, folder):
    """Write the files by which `git worktree add` links the two. `test_defaults.py` runs the real git."""
    record = root / ".git/worktrees" / folder.name
    record.mkdir(parents=True)
    folder.mkdir(parents=True)
    (folder / ".git").write_text(f"gitdir: {record}\n")
    (record / "gitdir").write_text(f"{folder}/.git\n")
    (record / "commondir").write_text("../..\n")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("gate").resolve() / "home/dev"
    for name in FILES.split():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    root = home / "src/mono"
    (root / ".gitignore").write_text(".env\n*.pem\nbuild\n.claude/worktrees\n")
    (root / "apps/web/.env").symlink_to("local.cfg")
    add_work_tree(root, home / "src/mono-feat")
    add_work_tree(root, root / ".claude/worktrees/fix")
    (home / "src/mono-feat/secrets").mkdir()
    return home


def sessions():
    for file in sorted(Path(__file__).with_name("sessions").glob("*.txt")):
        for block in file.read_text().strip().split("\n\n"):
            title, *lines = block.split("\n")
            yield pytest.param(lines, id=f"{file.stem}: {title.removeprefix('# ')}")


@pytest.mark.parametrize("lines", list(sessions()))
def test_each_call_gets_its_answer(home, monkeypatch, lines):
    memory = f"~/.claude/projects/{dashed(str(home / 'src/mono'))}"
    pairs = [line.replace("@HOME", str(home)).replace("@PROJECT", memory).split(None, 1) for line in lines]
    given = {
        key: [text for word, text in pairs if word == f"{key}:"] for key in ("settings", "project", "env")
    }
    root = home.joinpath("src/mono", *(text for word, text in pairs if word == "root:")).resolve()
    cwd = root.joinpath(*(text for word, text in pairs if word == "cwd:"))
    monkeypatch.delenv("TMPDIR", raising=False)
    for assignment in (f"HOME={home}", "USER=dev", "PATH=/usr/bin", *given["env"]):
        monkeypatch.setenv(*assignment.split("=", 1))
    (home / ".config/permgate").mkdir(exist_ok=True)
    (home / ".config/permgate/config.toml").write_text("\n".join(given["settings"]))
    (home / "src/mono/.permgate.toml").write_text("\n".join(given["project"]))

    policy = loaded = permgate.Policy.load(root, client="claude")
    wrong = []
    for answer, command in (pair for pair in pairs if not pair[0].endswith(":")):
        analysis = permgate.analyze(command, root, cwd)
        decision, at_first = policy.decide(analysis), loaded.decide(analysis)
        assert policy.lifts(at_first) == (decision.action == "pass" != at_first.action), command
        if decision.action != ("ask" if answer == "yes" else answer):
            wrong.append(f"{answer} {command}  ->  {decision.action}: {decision.reason.splitlines()[0]}")
        if answer == "yes":
            policy = policy.approving(decision.grants)
    assert not wrong, "\n".join(wrong).replace(str(home), "~")
