"""Read one word into its parts, each with its quoting. tree-sitter is not used, as it misreads words."""

import re

from permgate.syntax.nodes import Arithmetic, Parameter, Part, ProcessSubstitution, Substitution, Text, Word
from permgate.syntax.reader import Reader
from permgate.syntax.zsh_forms import read_flags, read_modifiers
from permgate.values import ANY, HOLE

METACHARACTERS = " \t\n|&;()<>"

# These patterns are compiled on first use, which keeps them out of the hook's start-up time.
_UNQUOTED_RUN = r"""[^ \t\n|&;()<>\\'"$`}/\[\]]+"""
_WORD_RUN = r"""[^ \t\n|&;()<>\\'"$`]+"""
_QUOTED_RUN = r"""[^\\"$`]+"""
_MAY_EXPAND = r"[*?\[(]|(?:^|[=:])~|\{(?!\})"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]"
_ZSH_NAME = r"[A-Za-z_]\w*|[0-9]+|[@*#?$!-]"
_BRACED_NAME = r"(?:([#!])(?=[A-Za-z0-9_]|[@*#?]\}))?([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])"
_OPERATOR = r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|~~?|@|\*|:"
_SKIMMED_RUN = r"(?:[^\\$`]++|\\.|\$\{\w+\}|\$(?![({\[]))++"
_DEFAULTING = ("-", "=", "?", "+")


def read_word(reader: Reader, stops: str = METACHARACTERS) -> Word:
    start = reader.position
    return _word(reader, start, _unquoted_parts(reader, stops))


def read_expanding_text(reader: Reader, *, skims: bool = False) -> Word:
    """Read the rest of the text as a heredoc's body is read: only `$`, backticks and `\\` are special.

    `skims` is for a very long text. Only what can run code is then read, and the value is unknown.
    """
    parts = _quoted_parts(reader, "", _SKIMMED_RUN if skims else r"[^\\$`]+")
    return _word(reader, 0, [Text(ANY, True), *parts] if skims else parts)


def read_arithmetic(reader: Reader) -> Word | None:
    """Read from after `((` to after `))`. Gives None if the parentheses are nested subshells instead."""
    text, start = reader.text, reader.position
    depth = 0
    for match in re.compile(r"""[()]|\\.|'[^']*'|"[^"]*\"""", re.DOTALL).finditer(text, start):
        reader.budget.spend()
        depth += (match[0] == "(") - (match[0] == ")")
        if depth < 0:
            if not text.startswith(")", match.end()):
                return None
            reader.position = match.end() + 1
            return read_expanding_text(reader.over(text[start : match.start()], start, match.start()))
    return None


def read_subscript(reader: Reader) -> Word:
    """Read from after `[` to after its `]`."""
    start = reader.position
    word = read_word(reader, "]")
    if not reader.skip("]"):
        reader.report(start - 1, start, "`[` is never closed")
    return word


def _word(reader: Reader, start: int, parts: list[Part]) -> Word:
    span = reader.span(start, reader.position)
    texts = []
    for part in parts:
        if type(part) is not Text or (not part.quoted and re.search(_MAY_EXPAND, part.text)):
            # A lone `[` is the test command, and no pattern.
            return Word(span, "[" if parts == [Text("[", False)] else None, tuple(parts))
        texts.append(part.text)
    return Word(span, "".join(texts), tuple(parts))


def _unquoted_parts(reader: Reader, stops: str) -> list[Part]:
    """Read up to one of `stops`, which don't count inside `@( )`, a regex's `( )` or a subscript's `[ ]`."""
    text = reader.text
    parts: list[Part] = []
    plain: list[str] = []
    depth = 0
    opener, closer = "[]" if stops == "]" else "()" if " " in stops else ("", "")
    run_pattern = re.compile(_WORD_RUN if opener == "(" else _UNQUOTED_RUN)
    while reader.position < len(text):
        reader.budget.spend()
        if run := run_pattern.match(text, reader.position):
            plain.append(run[0])
            reader.position = run.end()
        character = text[reader.position : reader.position + 1]
        if not character or (character in stops and not depth and not _word_goes_on(reader, plain, parts)):
            break
        reader.position += 1
        if character == "\\" and reader.skip("\n"):
            continue
        if found := _special_parts(reader, character, in_subscript=stops == "]"):
            parts += [Text("".join(plain), False), *found] if plain else found
            plain = []
        else:
            plain.append(character)
            depth += (character == opener) - (character == closer)
    if depth:
        reader.report(len(text) - 1, len(text), f"`{opener}` is never closed")
    if plain:
        parts.append(Text("".join(plain), False))
    return parts


def _word_goes_on(reader: Reader, plain: list[str], parts: list[Part]) -> bool:
    """Say whether the metacharacter here belongs to the word, as in `<(a)`, `@(a|b)` and zsh's `x(a|b)`."""
    if not reader.text.startswith("(", reader.position):
        return reader.text.startswith(("<(", ">("), reader.position)
    if reader.is_zsh:
        return bool(plain or parts) and not reader.is_at(r"\([ \t]*\)")
    return bool(plain) and plain[-1][-1] in "?*+@!"


def _special_parts(reader: Reader, character: str, *, in_subscript: bool = False) -> list[Part]:
    """Read the parts that start with the unquoted `character`, just read. Gives none if it is plain text."""
    text, position = reader.text, reader.position
    if character in "<>" and not in_subscript and reader.skip("("):
        return [ProcessSubstitution(reader.state.read_script(reader, position - 1), character == "<")]
    if character == "\\":
        reader.position = min(position + 1, len(text))
        return [Text(text[position : position + 1] or "\\", True)]
    if character == "'":
        return [Text(_until(reader, r"[^']*", "'"), True)]
    if character == "`":
        return [_backticks(reader, quoted=False)]
    if character == '"' or (character == "$" and not reader.is_zsh and reader.skip('"')):
        return _quoted_parts(reader)
    if character != "$":
        return []
    if reader.skip("'"):
        from permgate.syntax.escapes import decode_escapes

        written = _until(reader, r"(?:[^'\\]++|\\.)*+", "'")
        reader.budget.spend(written.count("\\") // 4)
        return [Text(HOLE.sub(ANY, decode_escapes(written).partition("\0")[0]), True)]
    part = _dollar(reader, quoted=False)
    return [part] if part else []


def _until(reader: Reader, content: str, closer: str) -> str:
    """Read what a quote holds, by the pattern `content`, and its closing character."""
    start = reader.position
    written = reader.take(content)
    if not reader.skip(closer):
        reader.report(start - 1, start, f"the quote {closer} is never closed")
    return written


def _quoted_parts(reader: Reader, closer: str = '"', plain_run: str = _QUOTED_RUN) -> list[Part]:
    """Read from after a double quote to after its `closer`. With none, read to the end of the text."""
    text, start = reader.text, reader.position
    parts: list[Part] = []
    plain: list[str] = []
    run_pattern = re.compile(plain_run)
    while True:
        reader.budget.spend()
        if run := run_pattern.match(text, reader.position):
            plain.append(run[0])
            reader.position = run.end()
        position = reader.position
        if position == len(text):
            if closer:
                reader.report(start - 1, start, 'the quote " is never closed')
            break
        character = text[position]
        reader.position += 1
        if character == closer:
            break
        if character == "\\":
            escaped = text[position + 1 : position + 2]
            if escaped and escaped in f"$`\\\n{closer}":
                reader.position += 1
                character = escaped.strip("\n")
        elif part := (
            _dollar(reader, quoted=True)
            if character == "$"
            else _backticks(reader, quoted=True, in_double_quotes=bool(closer))
        ):
            if plain:
                parts.append(Text("".join(plain), True))
                plain = []
            parts.append(part)
            continue
        plain.append(character)
    # `""` needs an empty part to count as a word. `"$@"` must not get one, since it may give no word.
    if plain or not parts:
        parts.append(Text("".join(plain), True))
    return parts


def _backticks(reader: Reader, *, quoted: bool, in_double_quotes: bool = False) -> Substitution:
    start = reader.position
    written = _until(reader, r"(?:[^`\\]++|\\.)*+", "`")
    code = re.sub(r'\\([$`\\"])' if in_double_quotes else r"\\([$`\\])", r"\1", written)
    return Substitution(
        reader.state.read_script(reader.over(code, start, start + len(written)), None), quoted
    )


def _dollar(reader: Reader, *, quoted: bool) -> Part | None:
    """Read what follows a `$`. Gives None if the `$` is plain text."""
    start = reader.position
    if part := _bare_parameter(reader, quoted) or _bracketed_expansion(reader, quoted):
        return part
    reader.position = start
    if reader.skip("("):
        return Substitution(reader.state.read_script(reader, start - 1), quoted)
    if reader.is_at(r"(?:\\\n)+\S"):
        reader.report(start - 1, start, "a line continuation splits an expansion")
    return None


def _bare_parameter(reader: Reader, quoted: bool) -> Parameter | None:
    """Read the `name` of `$name`, with what zsh allows around it."""
    start = reader.position
    flags = read_flags(reader, is_braced=False) if reader.is_zsh else ""
    name = reader.take(_ZSH_NAME if reader.is_zsh else _NAME)
    if not name:
        return None
    # Bash would join what follows to the name.
    if reader.is_at(r"\\\n\w"):
        reader.report(start - 1, reader.position, "a variable's name runs on into the next line")
    part = _parameter(reader, name, quoted)
    if reader.is_zsh:
        part.prefix, part.flags = ("#", "") if flags == "#" else ("", flags)
        if not name.isdigit() and reader.take(r"\[(?=[^\]\n]*\])"):
            part.subscript = read_subscript(reader)
        read_modifiers(reader, part)
    return part


def _bracketed_expansion(reader: Reader, quoted: bool) -> Part | None:
    """Read `${ }`, `$[ ]` or `$(( ))`, from after the `$`."""
    part: Part | None = None
    reader.state.descend()
    if reader.skip("{"):
        part = _braced_parameter(reader, quoted)
    elif reader.skip("["):
        part = Arithmetic(read_subscript(reader), quoted)
    elif reader.skip("((") and (expression := read_arithmetic(reader)):
        part = Arithmetic(expression, quoted)
    reader.state.depth -= 1
    return part


def _parameter(reader: Reader, name: str, quoted: bool) -> Parameter:
    reader.state.script.parameters.add(name)
    return Parameter(name, quoted)


def _braced_parameter(reader: Reader, quoted: bool) -> Parameter:
    """Read from after `${` to after its `}`."""
    start = reader.position
    part = _braced_head(reader, quoted)
    if part.operator.startswith("/"):
        _read_replacement(reader, part)
    elif part.operator.endswith(_DEFAULTING) and quoted:
        part.operand = _quoted_default(reader)
    elif part.operator:
        part.operand = read_word(reader, "}")
    elif not (part.name and reader.text.startswith("}", reader.position)):
        # Bash fails on it when it runs. Zsh and bash 5.3 give some of these forms a meaning.
        part.name, part.operand = "", read_word(reader, "}")
        if not reader.is_zsh and reader.text.startswith(tuple(" \t\n|("), start):
            reader.report(start - 2, reader.position + 1, "this form of `${ }` is not supported")
    if not reader.skip("}"):
        reader.report(start - 2, start, "`${` is never closed")
    return part


def _braced_head(reader: Reader, quoted: bool) -> Parameter:
    """Read a `${ }` as far as its operator. The name is empty if there is none."""
    flags = read_flags(reader, is_braced=True) if reader.is_zsh else ""
    head = re.compile(_BRACED_NAME).match(reader.text, reader.position)
    if reader.is_zsh and reader.is_at(r"\$[{(]"):
        head = None  # an expansion within another
    part = _parameter(reader, head[2] if head else "", quoted)
    part.is_braced, part.flags = True, flags
    if head:
        part.prefix, reader.position = head[1] or "", head.end()
        if reader.skip("["):
            part.subscript = read_subscript(reader)
        if reader.is_zsh:
            read_modifiers(reader, part)
        part.operator = reader.take(_OPERATOR)
    return part


def _read_replacement(reader: Reader, part: Parameter) -> None:
    """Read the `a/b` of `${v/a/b}`."""
    start = reader.position
    # In bash, a slash straight after `//` is the pattern's first character.
    has_slash = part.operator == "//" and not reader.is_zsh and reader.skip("/")
    parts = _unquoted_parts(reader, "}/")
    part.operand = _word(reader, start, [Text("/", False), *parts] if has_slash else parts)
    part.replacement = read_word(reader, "}") if reader.skip("/") else None


def _quoted_default(reader: Reader) -> Word:
    """Read the `x` of "${v:-x}".

    Single quotes are odd there: a `}` in them doesn't end it, yet they are kept, and their content expands.
    """
    text, start = reader.text, reader.position
    parts: list[Part] = []
    while (position := reader.position) < len(text) and text[position] != "}":
        reader.budget.spend()
        piece = reader.take(r"""[^}\\'"$`]+|'[^']*'|\\.|.""")
        if piece == '"':
            parts += _quoted_parts(reader)
        elif piece == "`":
            parts.append(_backticks(reader, quoted=True))
        elif piece == "$" and text.startswith("'", reader.position):
            parts += _special_parts(reader, piece)
        elif piece == "$":
            parts.append(_dollar(reader, quoted=True) or Text(piece, True))
        elif piece in ("\\}", '\\"'):
            parts.append(Text(piece[1], True))
        else:
            parts += read_expanding_text(reader.over(piece, position, reader.position)).parts
    return _word(reader, start, parts)
