"""Qwen Code."""

import os

from permgate.clients.files import ClientFiles, Project, dashed


def _kept_for(project: Project) -> dict[str, bool]:
    import hashlib

    own, scratch = f"projects/{dashed(project.root)}", hashlib.sha256(os.fsencode(project.root)).hexdigest()
    return {own: False, f"{own}/memory": True, f"tmp/{scratch}": False}


FILES = ClientFiles(
    folder=".qwen",
    variable="QWEN_HOME",
    project_folder=".qwen",
    hook_file="settings.json",
    switches=("trustedFolders.json",),
    readable=("agents", "commands", "workflows", "memories", "QWEN.md", "output-language.md"),
    runnable=("skills", "extensions", "bin"),
    writable=("plans",),
    credentials=("oauth_creds.json", "mcp-oauth-tokens.json", ".env", "extensions/*/.env"),
    kept_for=_kept_for,
)
