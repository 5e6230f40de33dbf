"""Programs too irregular for a table. A module's `TOOLS` has each under the first name of its entry."""

from functools import cache

from permgate.programs.tool import Tool


@cache
def tool_for(title: str) -> Tool:
    """Load only the module that is needed, since the hook may be a fresh process."""
    match title:
        case "awk":
            from permgate.programs.tools.awk import TOOLS
        case "cp" | "mv" | "ln" | "install":
            from permgate.programs.tools.copying import TOOLS
        case "dd":
            from permgate.programs.tools.dd import TOOLS
        case "gzip" | "zstd" | "split" | "csplit":
            from permgate.programs.tools.derived import TOOLS
        case "mkdir" | "chmod" | "touch" | "rm" | "rmdir":
            from permgate.programs.tools.directories import TOOLS
        case "curl" | "wget" | "scp":
            from permgate.programs.tools.downloads import TOOLS
        case "fd":
            from permgate.programs.tools.fd import TOOLS
        case ("cat" | "head" | "tail" | "sort" | "tac" | "less" | "uniq"
              | "shuf" | "comm" | "cut" | "tr" | "tee"):  # fmt: skip
            from permgate.programs.tools.filters import TOOLS
        case "find":
            from permgate.programs.tools.find import TOOLS
        case _ if title.startswith("git "):
            from permgate.programs.tools.git import TOOLS
        case "grep" | "rg" | "ag" | "gofmt":
            from permgate.programs.tools.grep import TOOLS
        case ("env" | "cross-env" | "sudo" | "su" | "flock" | "concurrently"
              | "hyperfine" | "rtk" | "nix" | "corepack npm"):  # fmt: skip
            from permgate.programs.tools.launchers import TOOLS
        case "which" | "go env" | "go list":
            from permgate.programs.tools.lookups import TOOLS
        case "ls":
            from permgate.programs.tools.ls import TOOLS
        case "mktemp":
            from permgate.programs.tools.mktemp import TOOLS
        case "patch" | "apply_patch":
            from permgate.programs.tools.patch import TOOLS
        case "python" | "coverage run" | "uv run" | "poetry run":
            from permgate.programs.tools.python import TOOLS
        case "dirname" | "basename" | "realpath" | "readlink":
            from permgate.programs.tools.realpath import TOOLS
        case ("expr" | "uuidgen" | "whoami" | "printenv" | "wc" | "md5sum"
              | "md5" | "stat" | "date" | "seq"):  # fmt: skip
            from permgate.programs.tools.scalars import TOOLS
        case "perl" | "ruby":
            from permgate.programs.tools.perl_and_ruby import TOOLS
        case "node" | "bun" | "deno" | "deno eval":
            from permgate.programs.tools.node import TOOLS
        case ("npm" | "pnpm" | "npm install" | "npm view" | "pnpm node" | "npx" | "pnpm exec"
              | "npm-run-all" | "turbo"):  # fmt: skip
            from permgate.programs.tasks.npm import TOOLS
        case "make":
            from permgate.programs.tasks.make import TOOLS
        case "rsync":
            from permgate.programs.tools.rsync import TOOLS
        case "sed":
            from permgate.programs.tools.sed import TOOLS
        case "bash" | "fish":
            from permgate.programs.tools.shells import TOOLS
        case "sqlite3":
            from permgate.programs.tools.sqlite import TOOLS
        case "tar":
            from permgate.programs.tools.tar import TOOLS
        case "xargs" | "parallel":
            from permgate.programs.tools.xargs import TOOLS
        case "yq":
            from permgate.programs.tools.yq import TOOLS
        case "zip":
            from permgate.programs.tools.zip import TOOLS
        case _:
            return Tool()
    return TOOLS.get(title, Tool())
