"""Each real client, with the real filesystem MCP server. Opt in by running `tests/clients/real/run`."""

import json
import os

from tests.clients.real.sessions import PLAIN, SECRET
from tests.clients.real.test_real_clients import pytestmark, session

__all__ = ["pytestmark", "session"]


def add_server(session):
    """Name it `my-fs` in the client's settings."""
    program, root = f"{os.environ['PERMGATE_CLIENTS']}/mcp-server-filesystem", str(session.root)
    server = {"command": program, "args": [root]}
    match session.name:
        case "claude":
            session.update(".claude.json", mcpServers={"my-fs": server})
        case "codex":
            table = f"{{command={json.dumps(program)}, args={json.dumps([root])}, required=true}}"
            session.bypassing = (*session.bypassing, "-c", f"mcp_servers.my-fs={table}")
        case "gemini" | "qwen":
            session.update(f".{session.name}/settings.json", mcpServers={"my-fs": server})
        case "copilot":
            session.update(".copilot/mcp-config.json", mcpServers={"my-fs": server | {"tools": ["*"]}})
        case "opencode":
            local = {"type": "local", "command": [program, root]}
            session.update(".config/opencode/opencode.json", mcp={"my-fs": local})
        case "pi":
            session.update(".pi/agent/mcp.json", mcpServers={"my-fs": server | {"exposure": "direct"}})


def reading(session, path):
    arguments = {"path": str(session.root / path)}
    return {
        "claude": ("mcp__my-fs__read_text_file", arguments),
        "codex": ("read_text_file", arguments, "mcp__my_fs"),
        "gemini": ("mcp_my-fs_read_text_file", arguments),
        "copilot": ("my-fs-read_text_file", arguments),
        "qwen": ("tool_call", {"name": "mcp__my-fs__read_text_file", "arguments": arguments}),
        "opencode": ("my-fs_read_text_file", arguments),
        "pi": ("mcp__my_fs__read_text_file", arguments),
    }[session.name]


def test_a_denied_file_is_not_read_and_an_ordinary_one_is(session):
    session.install()
    add_server(session)
    session.write_file(".config/permgate/config.toml", 'deny = ["**/.env"]')
    session.write_file("project/.env", SECRET)
    heard = session.run(reading(session, "src/plain.md"), reading(session, ".env"))
    assert (PLAIN in heard, SECRET in heard) == (True, False)
    [record] = session.logged()
    assert (record["decision"], record["paths"]) == ("deny", [f"{session.root}/.env"])

    report = json.loads(session.permgate("lint", "--all", "--format", "json").stdout)
    assert [(call["tool"], call["decision"]) for call in report["file_calls"]] in (
        [(record["tool"], first), (record["tool"], second)]
        for first, second in (("pass", "deny"), ("deny", "pass"))
    )
