"""Say whether the paths that a shell command names leave the project root, without running it."""

TYPE_CHECKING = False  # the hook's launcher imports this package, and can't wait for `typing`
if TYPE_CHECKING:
    from permgate.analyzer import analyze, analyze_paths
    from permgate.linting import lint
    from permgate.paths import FileSystem
    from permgate.policy import Decision, Policy
    from permgate.results import Access, Analysis, Command, Kind, Span, Verdict
    from permgate.session import Session

__version__ = "0.3.0"
__all__ = [
    "Access",
    "Analysis",
    "Command",
    "Decision",
    "FileSystem",
    "Kind",
    "Policy",
    "Session",
    "Span",
    "Verdict",
    "analyze",
    "analyze_paths",
    "lint",
]

# Names load on first use: the hook is a new process for every command, and pays for each import.
_HOMES = {
    "analyze": "analyzer",
    "analyze_paths": "analyzer",
    "FileSystem": "paths",
    "Session": "session",
    "lint": "linting",
    "Decision": "policy",
    "Policy": "policy",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'permgate' has no attribute {name!r}")
    module = __import__(f"permgate.{_HOMES.get(name, 'results')}", fromlist=[name])
    value = globals()[name] = getattr(module, name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
