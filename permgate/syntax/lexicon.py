"""The tokens, the reserved words and the dialects."""

import re
from enum import StrEnum

# Blanks, line continuations and a comment.
BLANKS = r"[ \t]*+(?:\\\n[ \t]*+)*+(?:\#[^\n]*+)?+"
_WORD_END = r"(?![^ \t\n|&;)])"
# One token, after any blanks and comment. Where no group matches, a word follows that `words.py` must read.
# The comments stand outside the pattern, since `re.VERBOSE` is slow to compile.
TOKEN = re.compile(
    rf"{BLANKS}(?:"
    # LITERAL: a word in which nothing expands. It has an UNQUOTED part, then a QUOTED one, or just one.
    r"""((?=[^ \t\n|&;)])([^ \t\n|&;()<>\\'"$`*?\[{~]*+)"""
    rf"""('[^']*+'|"[^"\\$`]*+(?:\\[^"\\$`\n][^"\\$`]*+)*+"|){_WORD_END}"""
    # ARGUMENTS: the plainest words after it, each behind one space. Each can only be an argument.
    rf"((?: (?:-[a-z-]++=|)[A-Za-z0-9_./:,@%+-]++{_WORD_END}){{0,16}}+))"
    # A DESCRIPTOR, if any, and the operator of a REDIRECT.
    r"|([0-9]*+|\{\w+\})(<<<|<<-?|<[&>]|>[>&|]|[<>](?!\()|(?<![0-9}])&>>?)"
    # Any other operator, or nothing.
    r"|(;;&|;[;&]?|&&?|\|[|&]?|[\n()])|)"
)
LITERAL, UNQUOTED, QUOTED, ARGUMENTS, DESCRIPTOR, REDIRECT = range(1, 7)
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


def literal_value(token: re.Match[str]) -> str:
    """Give the value of a LITERAL token's first word."""
    return token[UNQUOTED] + token[QUOTED][1:-1]
