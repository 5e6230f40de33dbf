"""`git`: the subcommands that a table can't describe, and the hashes and names that it prints."""

import posixpath
import re

from permgate.paths import within
from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands, joined, touch_file
from permgate.programs.selection import narrowed
from permgate.programs.streams import ONE_TOKEN, STATE_AND_NAME, TOKENS, any_of, one_line
from permgate.programs.tool import Tool
from permgate.results import WHOLE, Kind, Reach, Untracked
from permgate.values import ANY, BELOW, TOKEN, Stream

_FILE_AT_A_REVISION = r"(?::[0-3](?=:))?(?:[^:{]|\{[^}]*+\})*+:([^/!^(].*)"
_CHANGES = ("--add", "--unset", "--unset-all", "--replace-all", "--rename-section", "--remove-section")
_QUERIES = ("--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "--get-colorbool")
_CHANGING_VERBS = ("set", "unset", "rename-section", "remove-section", "edit")
_RUNS_CODE = r"""(?ix)
    core\.(hookspath|fsmonitor|pager|editor|sshcommand|gitproxy|askpass|alternaterefscommand)
    | include(if\..+)?\.path | init\.templatedir | pager\..+ | sequence\.editor | interactive\.difffilter
    | (credential|gpg|diff|merge|filter|remote|hook|trailer|tar|sendemail|uploadpack|\w+tool|browser|man)
      (\..+)?\.(helper|program|external|textconv|driver|clean|smudge|process|uploadpack|receivepack|vcs|path
               |packobjectshook|\w*command|\w*cmd)
    | protocol(\.ext)?\.allow
"""
"""The settings whose value is a command, or says where commands are found."""
_RUNS_NOTHING = ("", "true", "false", "cat")
_TOKEN_FORMATS = frozenset({"%h", "%H", "%t", "%T", "%at", "%ct", "%as", "%cs"})
_NAME_FORMATS = frozenset({"%(refname)", "%(refname:short)", "%(upstream:short)", "%(objectname)"})
_ONLY_HASHES = frozenset({"-C", "-c", "--short", "--verify", "-q", "--quiet"})


def config(invocation: Invocation, host: Host) -> None:
    verb = invocation.operands[0].value if invocation.operands else "list"
    is_query = invocation.has(*_QUERIES) or verb in ("get", "list") or len(invocation.operands) < 2
    changes = invocation.has(*_CHANGES, "-e", "--edit") or verb in _CHANGING_VERBS or not is_query
    if file := invocation.last("-f", "--file"):
        touch_file(file, Kind.WRITE if changes else Kind.READ, host)
    elif changes:
        _change_settings(invocation, host)


def _may_set_code(invocation: Invocation) -> bool:
    words = invocation.words()
    if invocation.has("-e", "--edit") or words == ["edit"]:
        return True
    if invocation.has("--unset", "--unset-all"):
        return False
    key, value, *_ = [*(words[1:] if words[:1] == ["set"] else words), "", ""]
    # A value such as `-c core.pager=x log` starts with a dash, so the parser took it for options.
    return runs_code(key, value) or any(" " in name for name in invocation.names)


def runs_code(key: str, value: str) -> bool:
    """Say whether a setting of git's may make it run a command."""
    if key.lower().startswith(("alias.", "submodule.")):
        return value.startswith(("!", "-", ANY))
    return value not in _RUNS_NOTHING and (ANY in key or re.fullmatch(_RUNS_CODE, key) is not None)


def _change_settings(invocation: Invocation, host: Host) -> None:
    if invocation.has("--global"):
        usual = invocation.program.having(under(host.variable("HOME") or ANY, ".gitconfig"))
        paths = host.assigned("GIT_CONFIG_GLOBAL") or [usual]
    elif invocation.has("--system"):
        paths = [invocation.program.having("/etc/gitconfig")]
    else:
        host.touch_here(invocation.program, Kind.WRITE)
        paths = [*invocation.all("--git-dir"), *host.assigned("GIT_DIR")]
        # Any setting goes into `.git/config`. The policy guards that file, so it is named only for these.
        if _may_set_code(invocation):
            found = _git_directory(host, common=True)
            folders = paths or [
                invocation.program.having(under(host.work_tree(), ".git") if ANY in found else found)
            ]
            paths = [each.having(under(each.value, "config")) for each in folders if ANY not in each.value]
    for path in paths:
        host.touch(path, Kind.WRITE)


def grep(invocation: Invocation, host: Host) -> None:
    if invocation.dashes == 0 and not invocation.has("-e", "-f"):
        # This `--` comes before the pattern, which may start with a dash. The paths follow the pattern.
        invocation.operands = [arg for arg in invocation.operands if arg.value != "--"]
        invocation.dashes = min(1, len(invocation.operands))
    specs = [arg for arg in invocation.paths() if not arg.value.startswith(":")]
    globs = [arg.value for arg in specs if "*" in arg.value]
    reach = narrowed(invocation.reach(), globs if len(globs) == len(specs) else ())
    apply_operands(invocation, host, reach)
    # A word that names no file is a revision or a pattern, and leaves all of the tree to be searched.
    if (
        invocation.paths()
        and all(host.exists(arg.value) is False for arg in specs)
        and (globs or invocation.dashes is None)
    ):
        host.touch(invocation.program.having("."), Kind.READ, reach=reach)


def show(invocation: Invocation, host: Host) -> None:
    """`REV:path` reads what the file held then."""
    apply_operands(invocation, host)
    for arg in invocation.operands[: invocation.dashes]:
        found = ":" in arg.value and re.fullmatch(_FILE_AT_A_REVISION, arg.value)
        if found and ANY not in found[1] and ANY not in (top := host.work_tree()):
            path = found[1] if found[1].startswith(("./", "../")) else under(top, found[1])
            if within(top, posixpath.normpath(posixpath.join(host.resolve("."), path))):
                host.touch(arg.having(path), Kind.READ, follow=False)


def clean(invocation: Invocation, host: Host) -> None:
    """Only `-x` and `-X` take the files that git ignores, which is where secrets and local settings are."""
    apply_operands(invocation, host)
    if invocation.has("-n", "--dry-run"):
        return
    # A second `-f` also takes the repositories that lie inside, with all that they track.
    forces = sum(arg.value.count("f") for arg in invocation.argv if re.fullmatch(r"-\w+|--force", arg.value))
    reach = (WHOLE if forces > 1 else Untracked())._replace(skips_ignored=not invocation.has("-x", "-X"))
    skips = [] if invocation.has("-X") else invocation.texts("-e", "--exclude")
    _take_away(invocation, ".", narrowed(reach, skips=skips), host)


def stash(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    takes_ignored = invocation.has("-a", "--all")
    if takes_ignored or invocation.has("-u", "--include-untracked"):
        top = host.work_tree()
        _take_away(invocation, "." if ANY in top else top, Untracked(skips_ignored=not takes_ignored), host)


def _take_away(invocation: Invocation, default: str, reach: Reach, host: Host) -> None:
    host.tidies = True  # the files that stay are as they were
    paths = [arg for arg in invocation.paths() if not arg.value.startswith(":")]
    for path in paths or [invocation.program.having(default)]:
        host.touch(path, Kind.WRITE, follow=False, reach=reach)


def drop_work_tree(invocation: Invocation, host: Host) -> None:
    """git refuses to remove a work tree that has changes, so this doesn't count as `rm -r` would."""
    apply_operands(invocation, host)
    for path in invocation.operands[:1]:
        host.bar(path, directories=True)


def in_each_submodule(invocation: Invocation, host: Host) -> None:
    if not invocation.operands:
        return
    script = joined(invocation.operands)
    known = {"toplevel": host.work_tree(), "sha1": TOKEN} | dict.fromkeys(("name", "sm_path"), BELOW)
    host.at(script.having(under(host.work_tree())), None).run(
        invocation.operands
        if len(invocation.operands) > 1
        else [script.having("sh"), script.having("-c"), script],
        {name: script.having(value) for name, value in known.items()},
    )


def branch(invocation: Invocation, host: Host) -> Stream | None:
    """A reference's name has no `..`, so it is as harmless as a path below a directory."""
    if invocation.has("--show-current"):
        return one_line(BELOW)
    if (layout := invocation.text("--format")) is not None:
        return any_of([BELOW]) if layout in _NAME_FORMATS else None
    if invocation.entry.name == "git branch" and not invocation.has("-v", "--verbose", "--column"):
        return any_of([f"  {BELOW}", f"* {BELOW}", f"+ {BELOW}"])
    return any_of([BELOW]) if invocation.entry.name == "git tag" and not invocation.has("-n") else None


def rev_parse(invocation: Invocation, host: Host) -> Stream | None:
    # Each operand would add a line to the output.
    asked = None if invocation.operands else invocation.names - {"-C", "-c", "--path-format"}
    if asked == {"--show-toplevel"}:
        return one_line(host.work_tree())
    if asked in ({"--git-dir"}, {"--absolute-git-dir"}, {"--git-common-dir"}, {"--git-path"}):
        inner = invocation.last("--git-path")
        directory = _git_directory(host, common=invocation.has("--git-common-dir"))
        return one_line(under(directory, inner.value) if inner else directory)
    if invocation.names <= _ONLY_HASHES:
        return ONE_TOKEN
    return (
        one_line(BELOW) if invocation.has("--abbrev-ref", "--symbolic-full-name", "--show-prefix") else None
    )


def _git_directory(host: Host, *, common: bool) -> str:
    if host.assigned("GIT_DIR") or host.assigned("GIT_COMMON_DIR"):
        return ANY
    directory = under(host.work_tree(), ".git")
    if host.is_directory(directory) is not False:
        return directory
    # In a linked work tree or a submodule, `.git` is a file that says where the directory is.
    link = host.text_of(directory) or ""
    if not link.startswith("gitdir: "):
        return ANY
    directory = host.resolve(posixpath.join(host.work_tree(), link.removeprefix("gitdir: ").strip()))
    return re.sub("/worktrees/[^/]+$", "", directory) if common else directory


def log(invocation: Invocation, host: Host) -> Stream | None:
    subcommand = invocation.entry.name.removeprefix("git ")
    layout = (invocation.text("--format", "--pretty") or "").removeprefix("tformat:").removeprefix("format:")
    if invocation.has("--no-index", "--line-prefix", "-p", "--patch", "--stat", "--graph"):
        return None
    if subcommand == "ls-tree":
        return listed_files(invocation, host) if invocation.has("--name-only") else None
    if invocation.has("--name-only"):
        # An empty format leaves out the header of each commit.
        only_names = not layout and (subcommand.startswith("diff") or invocation.has("--format", "--pretty"))
        return _unignored([BELOW], invocation, host) if only_names else None
    if subcommand == "rev-list" and not invocation.has("--objects", "--format", "--pretty", "--oneline"):
        return TOKENS
    shows_no_patch = subcommand == "log" or invocation.has("-s", "--no-patch")
    return (
        any_of([TOKEN], is_filled=not invocation.operands)
        if layout in _TOKEN_FORMATS and shows_no_patch
        else None
    )


def status(invocation: Invocation, host: Host) -> Stream | None:
    """Give a state and a name. The name is relative to here, or with `--porcelain` to the top."""
    if invocation.entry.name != "git status" or invocation.has("-b", "--branch", "-z"):
        return None
    if invocation.text("--porcelain") not in (None, "1", "v1"):
        return None
    at_the_top = invocation.has("-s", "--short") and host.resolve(".") == host.work_tree() != ANY
    return (
        _unignored([STATE_AND_NAME], invocation, host)
        if invocation.has("--porcelain") or at_the_top
        else None
    )


def listed_files(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-s", "--stage", "-t", "-v", "-u", "--eol", "--debug", "--format"):
        return None
    records = [BELOW]
    for arg in invocation.paths():
        if arg.value.startswith((":/", ":(top")):
            records.append(under(host.work_tree()))
        elif arg.value.startswith("/") or ".." in arg.value or ANY in arg.value:
            records += [arg.value, under(arg.value)]
    return _unignored(records, invocation, host)


def _unignored(names: list[str], invocation: Invocation, host: Host) -> Stream:
    """Give `names`. Record that the listing skips ignored files, so that no name is taken for one."""
    shows_ignored = invocation.has("-i", "--ignored") or (
        invocation.has("-o", "--others") and not invocation.has("--exclude-standard")
    )
    if not shows_ignored and not invocation.has("--no-index"):
        host.touch(invocation.program.having("."), Kind.READ, reach=Reach(opens=False, skips_ignored=True))
    return any_of(names)


def matching_files(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-l", "-L", "--name-only", "--files-with-matches", "--files-without-match"):
        return listed_files(invocation, host)
    return None


TOOLS = {
    "git config": Tool(config),
    "git grep": Tool(grep, matching_files),
    "git submodule foreach": Tool(in_each_submodule),
    "git status": Tool(prints=status),
    "git ls-files": Tool(prints=listed_files),
    "git rev-parse": Tool(prints=rev_parse),
    "git clean": Tool(clean),
    "git stash": Tool(stash),
    "git stash push": Tool(stash),
    "git worktree remove": Tool(drop_work_tree),
    "git ls-tree": Tool(prints=log),
    **dict.fromkeys(("git log", "git diff", "git cat-file"), Tool(show, log)),
    **dict.fromkeys(("git branch", "git tag", "git for-each-ref"), Tool(prints=branch)),
}
