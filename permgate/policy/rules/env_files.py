"""Keep a yes to a folder from covering the `.env` files in it. An allowance does cover them."""

from collections.abc import Iterator

from permgate.paths.known import has_secret_name
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.decision import EnvFileNeed, Objection
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Relation, Target
from permgate.policy.names import known_directory
from permgate.policy.settings.entries import PathPattern


def objections(target: Target, escape: Objection) -> Iterator[Objection]:
    """Give `escape`, which objects to the path. If a tree is opened, add one for a `.env` file in it."""
    need, top = escape.need, known_directory(target.place.pattern)
    if need is None or need.credentials or need.removes_tree or not target.access.reach.opens:
        yield escape
        return
    if _is_env_file(need.pattern) and not target.context.is_directory(need.pattern):
        yield escape._replace(need=EnvFileNeed(*need))
        return
    yield escape
    context = target.context
    if target.is_one_path or not context.filesystem.has_disk:
        return
    # A catch-all, such as the home directory, may be as large as the whole disk.
    if is_catch_all(top, context.root, context.home) and not context.filesystem.afresh().work_tree(top):
        return
    patterns = [PathPattern(top, tail, is_guard=True) for tail in ("**/.env*", "**/*.env")]
    hit = next(Guarded(patterns, _is_template).held(target), None)
    if hit and hit.relation is Relation.HOLDS:
        yield escape._replace(
            problem=f"{target.described()}, which holds {hit.guarded}",
            path=hit.guarded,
            need=EnvFileNeed(*need._replace(pattern=hit.guarded, opens_tree=False)),
        )


def _is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return ".env" in name and has_secret_name(f"/{name}")


def _is_template(path: str) -> bool:
    """Say whether it is a file such as `.env.example`."""
    return path.rpartition("/")[2].startswith(".env") and not _is_env_file(path)
