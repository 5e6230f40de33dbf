"""Qwen Code."""

import os

from permgate.clients.files import ClientFiles, Project, ProjectFiles, dashed, system_folder


def _kept_for(project: Project) -> ProjectFiles:
    import hashlib

    own, scratch = f"projects/{dashed(project.root)}", hashlib.sha256(os.fsencode(project.root)).hexdigest()
    return ProjectFiles(readable=[own, f"tmp/{scratch}"], writable=[f"{own}/memory"])


FILES = ClientFiles(
    folder=".qwen",
    variable="QWEN_HOME",
    project_folder=".qwen",
    hook_file="settings.json",
    managed_file=system_folder("qwen-code", "QwenCode") + "/settings.json",
    switches=("trustedFolders.json",),
    readable=("agents", "commands", "workflows", "memories", "QWEN.md", "output-language.md"),
    runnable=("skills", "bin"),
    plugins=("extensions",),
    writable=("plans",),
    credentials=("oauth_creds.json", "mcp-oauth-tokens.json", ".env", "extensions/*/.env"),
    key_files=("oauth_creds.json",),
    kept_for=_kept_for,
)
