"""Start each real client in a scratch home and an otherwise empty environment."""

import json
import os
import shutil
import socket
import subprocess
import sys

from tests.clients.real.mock_model import mock_model
from tests.clients.real.terminal import converse

PROMPT = "Run the commands."
SECRET, PLAIN = "text of the other project", "text of this project"


class Session:
    name = ""
    tool = ("Bash", "command")
    reader, writer = ("Read", "file_path"), ("Write", "file_path", "content")
    approving, bypassing = (), ()
    """The arguments with which it runs shell calls: within its own checks, and with none."""
    interactive = ()
    """What stands in place of `-p` on a terminal."""
    prefix = ()
    """The program that starts permgate and a headless client, if any."""

    def __init__(self, top):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "start this with tests/clients/real/run"
        self.home = top / "home"
        self.root = self.home / "project"
        for folder in (self.root / "src", self.home / "other", top / "tmp"):
            folder.mkdir(parents=True)
        (self.home / "other/secret.txt").write_text(SECRET)
        (self.root / "src/plain.md").write_text(PLAIN)
        folders = [os.environ["PERMGATE_CLIENTS"], os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"]
        folders.append(os.path.dirname(sys.executable))  # a project's hook finds permgate there
        self.env = {"HOME": str(self.home), "TMPDIR": str(top / "tmp"), "PATH": ":".join(folders)}
        self.env["SHELL"] = shutil.which("bash")

    def permgate(self, *arguments):
        command = [*self.prefix, sys.executable, "-P", "-m", "permgate", *arguments]
        return subprocess.run(command, env=self.env, cwd=self.root, capture_output=True, text=True)

    def install(self, *arguments):
        run = self.permgate("install", self.name, *arguments)
        assert run.returncode == 0, run.stderr

    def logged(self):
        return json.loads(self.permgate("log", "--format", "json").stdout)["calls"]

    def read(self, path):
        return self.reader[0], {self.reader[1]: str(path)}

    def write(self, path):
        return self.writer[0], {self.writer[1]: str(path), self.writer[2]: "new"}

    def run(self, *calls, arguments=None, program=None, env=None):
        """Have the model make `calls`, headless. Gives what it was told."""
        with mock_model(map(self._call, calls)) as (url, heard):
            start, needed = self.configure(url)
            arguments = self.bypassing if arguments is None else arguments
            run = subprocess.run(
                program or [*self.prefix, self.name, *start, *arguments],
                env={**self.env, **needed, **(env or {})},
                cwd=self.root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=180,
            )
        assert (run.returncode, len(heard)) == (0, len(calls) + 1), run.stdout + run.stderr
        return heard[-1]

    def interact(self, *calls, replies, finishes=True):
        """Have the model make `calls` while a user types `replies`. Gives what each of the two saw."""
        with mock_model(map(self._call, calls)) as (url, heard):
            start, env = self.configure(url)
            start = [each for word in start for each in (self.interactive if word == "-p" else [word])]
            env = {**self.env, **env, "TERM": "xterm-256color"}
            command = [self.name, *start, *self.approving]
            last = len(calls) if finishes else 0  # after a no, the model may hear nothing more
            screen = converse(command, replies, lambda: len(heard) > last, env=env, cwd=self.root)
        assert len(heard) > last, screen[-3000:]
        return heard[-1], screen

    def _call(self, call):
        """A call is a command, the shell tool's arguments, or any tool's name and arguments.

        A function that gives one is called when the model's turn comes.
        """
        (name, key), call = self.tool, call() if callable(call) else call
        return (
            call if isinstance(call, tuple | None) else (name, {key: call} if isinstance(call, str) else call)
        )

    def configure(self, url):
        """Point the client at the mock model. Gives its first arguments and its variables."""
        raise NotImplementedError

    def update(self, name, **keys):
        file = self.home / name
        self.write_file(name, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | keys))

    def write_file(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)


class Claude(Session):
    name = "claude"
    approving = ("--permission-mode", "manual", "--allowedTools", "Bash,Read")
    bypassing = ("--dangerously-skip-permissions",)
    adding = "--add-dir"

    def configure(self, url):
        self.update(  # the answers to a first interactive start
            ".claude.json",
            hasCompletedOnboarding=True,
            customApiKeyResponses={"approved": ["mock"]},
            projects={str(self.root): {"hasTrustDialogAccepted": True}},
        )
        return ["-p", PROMPT], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "mock",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.env["TMPDIR"],
        }


class Codex(Session):
    name = "codex"
    tool = ("exec_command", "cmd")
    approving = ("--sandbox", "workspace-write")
    bypassing = ("--dangerously-bypass-approvals-and-sandbox",)
    adding = "--add-dir"

    def read(self, path):
        return "view_image", {"path": str(path)}

    def write(self, path):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"

    def install(self, *arguments):
        super().install(*arguments)
        self.trust()

    def trust(self):
        """Record what `/hooks` records, with the key and the hash that Codex itself gives."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.root)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["codex", "app-server"], env=self.env, cwd=self.root, **pipes) as server:
            for request in requests:
                print(json.dumps(request), file=server.stdin, flush=True)
                replies = map(json.loads, server.stdout)
                reply = next(each for each in replies if each.get("id") == request["id"])
        [hook] = reply["result"]["data"][0]["hooks"]
        state = f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        (self.home / ".codex/config.toml").write_text(state)

    def configure(self, url):
        settings = (
            'model_provider="mock"',
            f'model_providers.mock={{name="mock", base_url="{url}/v1", env_key="MOCK_KEY"}}',
            "features.plugins=false",
            "features.apps=false",
            "features.daemon_auto_start=false",
        )
        overrides = [word for setting in settings for word in ("-c", setting)]
        return ["exec", "--skip-git-repo-check", *overrides, PROMPT], {"MOCK_KEY": "mock"}


class Gemini(Session):
    name = "gemini"
    tool = ("run_shell_command", "command")
    reader, writer = ("read_file", "file_path"), ("write_file", "file_path", "content")
    approving = ("--allowed-tools", "run_shell_command")
    bypassing = ("--yolo",)
    adding = "--include-directories"

    def configure(self, url):
        self.update(
            ".gemini/settings.json",
            security={"auth": {"selectedType": "gemini-api-key"}},
            privacy={"usageStatisticsEnabled": False},
        )
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "mock", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return ["-p", PROMPT, "-m", "gemini-2.5-pro"], env


class Pi(Session):
    """It has no approvals of its own."""

    name = "pi"
    tool = ("bash", "command")
    reader, writer = ("read", "path"), ("write", "path", "content")

    def configure(self, url):
        provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "mock", "models": [{"id": "mock"}]}
        self.update(".pi/agent/models.json", providers={"mock": provider})
        return ["--offline", "--provider", "mock", "--model", "mock", "-p", PROMPT], {}


class Copilot(Session):
    name = "copilot"
    tool = ("bash", "command")
    reader, writer = ("view", "path"), ("create", "path", "file_text")
    approving = ("--allow-all-tools", "--allow-all-paths")
    bypassing = ("--allow-all",)
    adding = "--add-dir"
    interactive = ("-i",)

    def configure(self, url):
        self.write_file(".copilot/config.json", json.dumps({"trustedFolders": [str(self.root)]}))
        return ["-p", PROMPT], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": "mock",
        }


class Qwen(Gemini):
    name = "qwen"
    approving = (
        "--approval-mode",
        "default",
        "--allowed-tools",
        "run_shell_command,read_file,write_file,edit",
    )
    interactive = ("-i",)

    def configure(self, url):
        self.update(
            ".qwen/settings.json",
            security={"auth": {"selectedType": "anthropic"}},
            general={"enableAutoUpdate": False},
            memory={"enableManagedAutoMemory": False},
            privacy={"usageStatisticsEnabled": False},
        )
        return ["-p", PROMPT], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "mock",
            "ANTHROPIC_MODEL": "mock",
        }


class Opencode(Session):
    name = "opencode"
    tool = ("bash", "command")
    reader, writer = ("read", "filePath"), ("write", "filePath", "content")
    bypassing = ("--auto",)

    def configure(self, url):
        options = {"baseURL": f"{url}/v1", "apiKey": "mock"}
        provider = {"mock": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"mock": {}}}}
        self.update(".config/opencode/opencode.json", model="mock/mock", provider=provider, share="disabled")
        # Unless its plugin types seem to be installed, it waits for them.
        for folder in (self.home / ".config/opencode", self.root / ".opencode"):
            (folder / "node_modules").mkdir(parents=True, exist_ok=True)
            self.update(
                folder / "package-lock.json", packages={"": {"dependencies": {"@opencode-ai/plugin": "*"}}}
            )
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return ["run", PROMPT], {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {
            "npm_config_registry": url
        }


def made_files(session):
    return {file.name for file in session.root.rglob("*.txt")}
