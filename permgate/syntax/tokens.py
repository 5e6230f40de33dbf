"""Read tokens, and the small things between keywords: blanks, assignments, redirects and lists of words."""

import re

from permgate.syntax.nodes import Assignment, Heredoc, Redirect, Word
from permgate.syntax.reader import Reader
from permgate.syntax.words import METACHARACTERS, read_subscript, read_word

# Blanks, line continuations and a comment.
_BLANKS = r"[ \t]*+(?:\\\n[ \t]*+)*+(?:\#[^\n]*+)?+"
_WORD_END = r"(?![^ \t\n|&;)])"
# One token, after any blanks and comment. Where no group matches, a word follows that `words.py` must read.
# The comments stand outside the pattern, since `re.VERBOSE` is slow to compile.
TOKEN = re.compile(
    rf"{_BLANKS}(?:"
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
_ASSIGNED_NAME = r"[A-Za-z_][A-Za-z0-9_]*+(?=\+?=|\[[^\n]{0,999}?\]\+?=)"
_TEST_OPERATOR = r"=~(?=\s)|&&|\|\||[()]|[<>](?!\()|!(?=\()"


def literal_value(token: re.Match[str]) -> str:
    """Give the value of a LITERAL token's first word."""
    return token[UNQUOTED] + token[QUOTED][1:-1]


def skip_blanks(reader: Reader) -> None:
    reader.take(_BLANKS)


def at_word(reader: Reader) -> bool:
    ahead = reader.text[reader.position : reader.position + 2]
    return ahead[:1] not in METACHARACTERS or ahead in ("<(", ">(")


def next_word(reader: Reader) -> Word | None:
    skip_blanks(reader)
    return read_word(reader) if at_word(reader) else None


def next_in_test(reader: Reader) -> Word | None:
    """Read a word within `[[ ]]`, where operators such as `&&` and `<` count as words too."""
    start = reader.position
    operator = reader.take(_TEST_OPERATOR)
    return Word(reader.span(start, reader.position), operator) if operator else next_word(reader)


def skip_keyword(reader: Reader, keyword: str) -> bool:
    skip_blanks(reader)
    end = reader.position + len(keyword)
    return reader.text[end : end + 1] in METACHARACTERS and reader.skip(keyword)


def read_assignment(reader: Reader) -> Assignment | None:
    start = reader.position
    name = reader.take(_ASSIGNED_NAME)
    if not name:
        return None
    subscript = read_subscript(reader) if reader.skip("[") else None
    appends = reader.skip("+")
    if not reader.skip("="):
        reader.position = start
        return None
    value = _read_array(reader) if reader.skip("(") else read_word(reader)
    return Assignment(reader.span(start, reader.position), name, subscript, appends, value)


def _read_array(reader: Reader) -> list[Word]:
    start = reader.position
    words = []
    while True:
        reader.budget.spend()
        if word := next_word(reader):
            words.append(word)
        elif not reader.skip("\n"):
            break
    if not reader.skip(")") or at_word(reader):
        reader.report(start - 1, start, "the array's `(` is not closed properly")
    return words


def read_redirect(reader: Reader, descriptor: str, operator: str, heredocs: list[Heredoc]) -> Redirect | None:
    """Read what follows a redirect's operator. A heredoc joins `heredocs`, to get its body later."""
    end = reader.position
    if reader.is_zsh and operator[0] != "<":
        operator = "&>>" if operator == ">>" and reader.skip("&") else operator
        reader.take("[!|]")  # overrides `noclobber`
    elif reader.is_zsh and reader.is_at(r"(?<=<)[0-9]*-[0-9]*>"):
        reader.report(end - 1, end, "zsh's range of numbers is not supported")
    if operator in ("<<", "<<-"):
        skip_blanks(reader)
        if at_word(reader):
            from permgate.syntax.heredocs import open_heredoc

            heredocs.append(open_heredoc(reader, strips_tabs=operator == "<<-"))
            return Redirect(descriptor, operator, heredocs[-1])
    elif target := _read_target(reader, may_close=operator in (">&", "<&")):
        return Redirect(descriptor, operator, target)
    reader.report(end - len(operator), end, f"`{operator}` has no target")
    return None


def _read_target(reader: Reader, *, may_close: bool) -> Word | None:
    token = TOKEN.match(reader.text, reader.position)
    assert token is not None
    if token.lastindex == LITERAL and not (may_close and token[LITERAL].startswith("-")):
        reader.position = token.start(ARGUMENTS)
        return Word(reader.span(token.start(LITERAL), reader.position), literal_value(token))
    skip_blanks(reader)
    if may_close and reader.skip("-"):
        # The `-` is a token by itself: `>&-x` passes `x` to the command.
        return Word(reader.span(reader.position - 1, reader.position), "-")
    return next_word(reader)
