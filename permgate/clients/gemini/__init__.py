"""Gemini CLI."""

import contextlib
import os
import re
from collections.abc import Iterator

from permgate.clients.files import ClientFiles, Project, ProjectFiles, system_folder
from permgate.storage import read_file, read_json_object
from permgate.text import decoded


def _short_names(project: Project) -> Iterator[str]:
    """Give the name of the project's folder: from Gemini's index, else from a marker in each folder."""
    if (folder := project.client_folder) is None:
        return
    projects = read_json_object(f"{folder}/projects.json").get("projects")
    name = projects.get(project.root) if isinstance(projects, dict) else None
    if isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name):
        yield name
        return
    for name in os.listdir(f"{folder}/tmp") if os.access(f"{folder}/tmp/.", os.R_OK) else ():
        with contextlib.suppress(OSError, ValueError):
            if decoded(read_file(f"{folder}/tmp/{name}/.project_root") or b"").strip() == project.root:
                yield name


def _kept_for(project: Project) -> ProjectFiles:
    folders = [f"tmp/{name}" for name in _short_names(project)]
    writable = [f"{folder}/{part}" for folder in folders for part in ("memory", "plans", "*/plans")]
    return ProjectFiles(folders, writable)


FILES = ClientFiles(
    folder=".gemini",
    variable="GEMINI_CLI_HOME",
    below_variable=".gemini",
    project_folder=".gemini",
    hook_file="settings.json",
    managed_file=system_folder("gemini-cli", "GeminiCli") + "/settings.json",
    switches=("trustedFolders.json",),
    readable=("commands", "GEMINI.md"),
    runnable=("skills", "tmp/bin"),
    plugins=("extensions",),
    credentials=("oauth_creds.json", "mcp-oauth-tokens.json", ".env", "extensions/*/.env"),
    key_files=("oauth_creds.json",),
    kept_for=_kept_for,
)
