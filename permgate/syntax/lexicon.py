"""The reserved words and the dialects."""

from enum import StrEnum

# The builtins whose arguments may be assignments.
DECLARING = frozenset({"declare", "export", "local", "readonly", "typeset"})
KEYWORDS = frozenset({
    "if", "then", "elif", "else", "fi", "while", "until", "for", "select", "do", "done", "case", "in", "esac",
    "{", "}", "[[", "]]", "function", "!", "time", "coproc",
})  # fmt: skip
# Each keyword that continues or closes a construct, with the keywords that it may follow.
FOLLOWS = {
    "then": ("if", "elif"),
    "elif": ("then",),
    "else": ("then",),
    "fi": ("then", "else"),
    "do": ("while", "until", "for"),
    "done": ("do",),
    "}": ("{",),
    ")": ("(",),
    "esac": ("case",),
}
CLOSERS = ("fi", "done", "}", ")", "esac")
OPENERS = ("if", "while", "until", "{")


class Dialect(StrEnum):
    BASH = "bash"
    ZSH = "zsh"
