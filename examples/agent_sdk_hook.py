"""Keep a Claude Agent SDK agent's shell and file tools inside the current directory.

pip install claude-agent-sdk
python agent_sdk_hook.py 'Run the tests and fix what fails'
"""

import asyncio
import os
import shlex
import shutil
import sys
from collections.abc import Awaitable, Callable
from typing import Any

import permgate

# Each file tool, with the field that holds its path. Grep's is optional.
READERS = {"Read": "file_path", "Grep": "path"}
WRITERS = {"Write": "file_path", "Edit": "file_path", "NotebookEdit": "notebook_path"}
TOOLS = ["Bash", *READERS, *WRITERS]
SHELL = "bash"


def analyze_call(event: Any, root: str) -> permgate.Analysis:
    tool, arguments, cwd = event.get("tool_name", "Bash"), event["tool_input"], event["cwd"]
    if tool == "Bash":
        # This is how Claude Code runs it, and so the shell ignores `set -e` in it.
        return permgate.analyze(f"eval {shlex.quote(arguments['command'])} && pwd", root, cwd, shell=SHELL)
    # To permgate a path is literal. Claude Code expands `~`, and collapses `..` as text.
    path = os.path.normpath(os.path.expanduser(arguments.get((READERS | WRITERS)[tool], ".").strip()))
    if tool in WRITERS:
        return permgate.analyze_paths(root, cwd, write=[path])
    if tool == "Grep":
        return permgate.analyze_paths(root, cwd, searched=[path])
    return permgate.analyze_paths(root, cwd, read=[path])


def permgate_hook(root: str) -> Callable[[Any, str | None, Any], Awaitable[Any]]:
    """Make a PreToolUse callback for `TOOLS`. Invalid settings raise here, before the agent starts."""
    policy = permgate.Policy.load(root, client="claude")

    async def check(event: Any, tool_use_id: str | None, context: Any) -> Any:
        try:
            decision = policy.decide(analyze_call(event, root))
            if decision.action == "pass":
                return {}  # not "allow", which would skip the client's own permission checks
            reason = decision.reason
        except Exception as error:  # a callback that raises doesn't stop the call
            reason = f"the call could not be checked: {error!r}"
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",  # with a person at hand, give decision.action instead
                "permissionDecisionReason": f"permgate: {reason}",
            }
        }

    return check


async def main(prompt: str) -> None:
    from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, HookMatcher, ResultMessage

    root = os.getcwd()
    hook = HookMatcher(matcher="|".join(TOOLS), hooks=[permgate_hook(root)])
    options = ClaudeAgentOptions(
        cwd=root,
        tools=TOOLS,  # the agent gets no tool that the hook doesn't check
        allowed_tools=TOOLS,
        hooks={"PreToolUse": [hook]},
        env={"CLAUDE_CODE_SHELL": shutil.which(SHELL) or SHELL},
    )
    async with ClaudeSDKClient(options) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            if isinstance(message, ResultMessage):
                print(message.result)


if __name__ == "__main__":
    asyncio.run(main(" ".join(sys.argv[1:])))
