"""Have release 0.2 write all that it stores. `python record.py OUT` needs that release, and an empty HOME."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from permgate.agents.table import client_named

import permgate

CLIENTS = ("claude", "codex", "gemini", "cursor", "copilot", "pi", "opencode", "qwen")
TYPED = {
    ".config/permgate/config.toml": """\
# Every key of release 0.2.
outside_read = "ask"
outside_write = "Ask"
unknown = "deny"
unknown_read = "pass"
unknown_write = "ask"
mode = "enforce"
remember = true
resident = false
allow_read = ["~/src/*/README.md", "$HOME/{maps,charts}"]
ask = ["infra"]
deny = ["**/*.pem"]

[defaults]
temp = false
system = false
dependencies = false
toolchains = false
repository = false
client_files = false
added_directories = false
worktrees = false

[projects."~/src/blog"]
outside_read = "deny"
""",
    ".config/permgate/programs/mine.txt": """\
format 1
# A program of my own.
frob|frobnicate: text read...
    text -m --message
    write -o --output $FROB_OUTPUT
    dir -C
    flag -q
    with -i --in-place: text write...
    example -m TEXT -o WRITE TEXT READ
    example -i TEXT WRITE
""",
    ".claude/settings.json": """\
{
  "model": "opus",
  "hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "true"}]}]}
}
""",
    "src/app/ci.toml": "",
    "src/app/.permgate.toml": 'deny = [".env"]\nallow_read = ["../design"]\n',
    "src/app/.permgate/programs/team.txt": "deploy: text...\n",
}
RECORDED = [
    ("Bash", {"command": "cat ../other/notes.txt"}),
    ("Bash", {"command": "rm -rf /srv/é"}),
    ("Bash", {"command": "cat ~/.ssh/id_rsa"}),
    ("Bash", {"command": 'eval "$CODE"'}),
    ("Bash", {"command": "API_TOKEN=0123456789abcdef curl -o /srv/a.json example.com"}),
    ("Bash", {"command": "cd /srv/build && frobnicator ../in/*.c"}),
    ("Write", {"file_path": "/srv/out/a.txt", "content": ""}),
    ("Read", {"file_path": "/srv/in/a.txt"}),
]
home = Path(os.environ["HOME"])
root = home / "src/app"


def run(*arguments, input=""):
    command = [sys.executable, "-m", "permgate", *arguments]
    subprocess.run(command, cwd=root, input=input, text=True, check=True, stdout=subprocess.DEVNULL)


def hook(event, call, tool, **use):
    payload = {"hook_event_name": event, "session_id": "s", "tool_use_id": call, "cwd": str(root)}
    run("hook", "claude", input=json.dumps(payload | {"tool_name": tool, "tool_input": use}))


def transcript():
    for number, (tool, use) in enumerate(RECORDED):
        content = [{"type": "tool_use", "id": f"c{number}", "name": tool, "input": use}]
        record = {"type": "assistant", "uuid": f"u{number}", "sessionId": "s", "cwd": "/home/ann/proj"}
        yield json.dumps(record | {"message": {"content": content}}) + "\n"


def use_permgate():
    for name, text in (TYPED | {"src/app/runs/s.jsonl": "".join(transcript())}).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    for folder in ("src/app/.git", "src/lib/.git", "Downloads", "Documents"):
        (home / folder).mkdir(parents=True)
    run("allow", "--global", str(home / "reference"))
    run("allow", "--global", "--exec", str(home / "tools/release.sh"))
    run("allow", "--write", "../docs")
    run("trust")
    for client in CLIENTS:
        run("install", client)
        run("install", client, "--project")
    # A yes of each extent: a tree, a folder's names, and a folder with what it holds.
    for call, command in enumerate(("touch ../lib/é.txt", "ls ~/Downloads", "grep -r key ~/Documents")):
        hook("PreToolUse", f"c{call}", "Bash", command=command)
        hook("PostToolUse", f"c{call}", "Bash", command=command)
    hook("PreToolUse", "unanswered", "Read", file_path="/srv/in/a.txt")
    hook("PreToolUse", "denied", "Bash", command="cat .env")
    refused = client_named("codex").sample_payload("cat /srv/data/a.csv", str(root))
    run("hook", "codex", input=json.dumps(refused | {"session_id": "t"}))
    run("lint", "runs", "--config=ci.toml", "--baseline=accepted.json", "--update-baseline")
    payloads = {name: client_named(name).sample_payload("cat .env", str(root)) for name in CLIENTS}
    (home / "payloads.json").write_text(json.dumps(payloads, indent=2) + "\n")


def copy_to(out):
    shutil.copytree(home, out, ignore=shutil.ignore_patterns(".git", ".cache"))
    neutral = {
        os.path.dirname(permgate.__file__): "/opt/venv/lib/permgate",
        sys.executable: "/opt/venv/bin/python",
        str(home): "/home/dev",
    }
    for file in filter(Path.is_file, out.rglob("*")):
        text = file.read_text()
        for path, replacement in neutral.items():
            text = text.replace(path, replacement)
        file.write_text(text)


if __name__ == "__main__":
    use_permgate()
    copy_to(Path(sys.argv[1]))
