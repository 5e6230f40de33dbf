"""Programs too irregular for a table. A module's `TOOLS` has each under the title of its entry."""

from functools import cache
from importlib import import_module

from permgate.programs.tool import Tool

_TITLES_BY_MODULE = {
    "tasks.compose": "docker-compose up, docker-compose run",
    "tasks.just": "just",
    "tasks.make": "make",
    "tasks.mise": "mise, mise run",
    "tasks.npm": "npm, pnpm, npm install, npm view, pnpm node, npx, pnpm exec, npm-run-all, turbo",
    "tasks.taskfile": "task",
    "tools.awk": "awk",
    "tools.cargo": "cargo clean",
    "tools.copying": "cp, mv, ln, install, git mv",
    "tools.dd": "dd",
    "tools.derived": "gzip, zstd, split, csplit",
    "tools.directories": "mkdir, chmod, touch, rm, rmdir",
    "tools.downloads": "curl, wget, scp",
    "tools.fd": "fd",
    "tools.filters": "cat, head, tail, sort, tac, less, uniq, shuf, cut, tr, tee",
    "tools.find": "find",
    "tools.git": (
        "git branch, git cat-file, git clean, git config, git diff, git for-each-ref, git grep, git log, "
        "git ls-files, git ls-tree, git rev-parse, git status, git submodule foreach, git tag, "
        "git stash, git stash push, git worktree remove"
    ),
    "tools.grep": "grep, rg, ag, gofmt",
    "tools.launchers": "env, cross-env, sudo, su, concurrently, hyperfine, rtk, nix, corepack npm",
    "tools.lookups": "which, go env, go list",
    "tools.ls": "ls",
    "tools.mktemp": "mktemp",
    "tools.node": "node, bun, deno, deno eval",
    "tools.patch": "patch, apply_patch",
    "tools.perl_and_ruby": "perl, ruby",
    "tools.plistbuddy": "PlistBuddy",
    "tools.python": "python, coverage run, uv run, poetry run",
    "tools.realpath": "dirname, basename, realpath, readlink",
    "tools.rsync": "rsync",
    "tools.scalars": "expr, whoami, uname, printenv, wc, md5sum, md5, date, seq",
    "tools.sed": "sed",
    "tools.shells": "bash",
    "tools.sqlite": "sqlite3",
    "tools.tar": "tar, cpio",
    "tools.unread": "fish, osascript, tmux send-keys, psql, mysql",
    "tools.xargs": "xargs, parallel",
    "tools.yq": "yq",
    "tools.zip": "zip, unzip",
}


@cache
def tool_for(title: str) -> Tool:
    """Give an entry's tool. Only its own module is loaded, since the hook may be a fresh process."""
    for module, titles in _TITLES_BY_MODULE.items():
        if title in titles.split(", "):
            tool: Tool = import_module(f"permgate.programs.{module}").TOOLS[title]
            return tool
    return Tool()
