"""Run a command in bash under strace, and note the paths that it and its children name."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

CHANGES = re.compile(
    r"creat|mkdir|mknod|unlink|rmdir|rename|f?chmod|[fl]?chown|f?utime|truncate|l?setxattr|symlink|link"
)
# A path in quotes, after the directory that it is relative to if the system call takes one.
PATH_ARGUMENT = re.compile(r'(?:<([^<>]*)>, )?"([^"]*)"')


@cache
def can_trace():
    if shutil.which("strace") is None:
        return False
    return subprocess.run(["strace", "-o", os.devnull, "true"], capture_output=True).returncode == 0


def environment(home):
    identity = {f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    # A version manager's shim for `python3` would look for its settings in every directory above.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", **identity}


def trace(command, project, home, log):
    """Give the paths, each with whether it was changed, and the command's error output."""
    result = subprocess.run(
        ["strace", "-fy", "-e", "trace=%file", "-o", log, "bash", "-c", command],
        cwd=project,
        env=environment(home),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
    return list(_named(log, project)), result.stderr


def _named(log, project):
    directories, latest = {}, project
    for line in log.read_text(errors="replace").splitlines():
        system_call = re.match(r"(\d+) +(\w+)\((.*)", line)
        if system_call is None:
            continue
        process, name, rest = system_call.groups()
        directories.setdefault(process, latest)
        changes = bool(CHANGES.match(name) or re.search("O_WRONLY|O_RDWR|O_CREAT", rest))
        arguments = PATH_ARGUMENT.findall(rest)
        if name.startswith(("execve", "readlink")):
            arguments = arguments[:1]
        elif name.startswith(("symlink", "link")):
            arguments = arguments[1:]
        for base, path in arguments:
            path = os.path.normpath(os.path.join(base or directories[process], path))
            if name == "chdir":
                directories[process] = latest = path
            yield Path(path), changes
