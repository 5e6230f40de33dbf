"""The first step of parsing: one pass over the text, which writes its skeleton (see `skeleton.py`).

This is a lexer with a stack, as bash's own is. It can't be a plain lexer, because what a token means depends
on where it stands: `done` is a keyword only where a command may start, and `)` may end a subshell, a `case`
pattern or a substitution. So the scanner keeps a stack of the open constructs, and knows whether it is in,
before or after a command. It builds no syntax tree. That is left to tree-sitter and `lower.py`.

Its tricks:

- One regular expression, `TOKEN`, reads operators and literal words, which are nearly all that agents type.
  Only a word that expands or has escapes is read part by part, in `words.py`.
- Words, assignments and redirects are gathered into a `Simple` node. The skeleton gets only an `x` for it.
- A substitution gets a scanner of its own, on the same `Reader`. It stops at the first `)` that closes
  nothing, which is the only sure method to find the end of `$(case a in a) b;; esac)`.
- A heredoc's body starts on the next line, so heredocs wait in a list until a newline is read.
- A token that is out of order is noted as a problem and left out of the skeleton. The scan goes on, since the
  commands after it may still show an escape.
"""

import re

from permgate.limits import NESTING, LimitReached
from permgate.syntax import lexicon
from permgate.syntax.lexicon import KEYWORDS
from permgate.syntax.nodes import ArithmeticCommand, Conditional, Heredoc, Redirect, Simple, Text, Word
from permgate.syntax.reader import Reader
from permgate.syntax.skeleton import Skeleton
from permgate.syntax.tokens import (
    ARGUMENTS,
    DESCRIPTOR,
    LITERAL,
    REDIRECT,
    TOKEN,
    literal_value,
    next_in_test,
    next_word,
    read_assignment,
    read_redirect,
    skip_blanks,
    skip_keyword,
)
from permgate.syntax.words import read_arithmetic, read_word
from permgate.syntax.zsh_forms import reread_command
from permgate.values import INSTALLED, Arg

# `coproc` takes a name only before a compound command. It sets that variable, so `PATH` isn't passed over.
_COPROCESS_NAME = r"[ \t]+(?!PATH\b)\w+[ \t]*(?=\(|(?:\{|if|while|until|for|case|\[\[)\s)"


class Scanner:
    def __init__(self, reader: Reader, opened_at: int | None) -> None:
        self.reader = reader
        self.opened_at = opened_at
        """The offset of the `$(` whose commands are being read, until its `)` is found. Otherwise None."""
        self.skeleton = Skeleton()
        self.nesting: list[tuple[str, int]] = []
        """The latest keyword of each open construct, with its offset."""
        self.heredocs: list[Heredoc] = []
        """Those whose bodies start on the next line."""
        self.command: Simple | None = None
        self.command_start = self.command_end = 0
        self.after_command = False
        """Whether a command has just ended, so that an operator may follow."""
        self.in_pipeline = False

    def scan(self) -> None:
        reader = self.reader
        text, budget = reader.text, reader.budget
        while reader.position < len(text):
            budget.spend()
            token = TOKEN.match(text, reader.position)
            assert token is not None
            group = token.lastindex
            if group == LITERAL:
                self._literals(token)
                continue
            reader.position = token.end()
            if group is None:
                if reader.position < len(text):
                    self._word(reader.position)
            elif group == REDIRECT:
                redirect = read_redirect(reader, token[DESCRIPTOR], token[group], self.heredocs)
                self._redirect(redirect, token.start(DESCRIPTOR))
            elif (operator := token[group]) == ")" and self.opened_at is not None and not self.nesting:
                self.opened_at = None
                break
            else:
                self._operator(operator, token.start(group))
        self._finish()

    def _literals(self, token: re.Match[str]) -> None:
        """Take a literal word, and the plain arguments that the token holds after it."""
        reader = self.reader
        start, end = token.start(LITERAL), token.start(ARGUMENTS)
        reader.position = end
        value = literal_value(token)
        if "=" in value or value in KEYWORDS:
            if self._may_assign():
                reader.position = start
                self._word(start)
                return
            if reader.is_zsh and reader.text[start:end] == "}":
                self.end_command()  # zsh needs no `;` before it
                self._continue_construct("}", start)
                return
            if reader.is_zsh and re.fullmatch(r"=[\w.-]+", reader.text[start:end]):
                value = f"{INSTALLED}/bin/{value[1:]}"  # zsh expands `=name` to that program's path
        command = self.command or self._current_command(start)
        if command.words:
            command.words.append(Word(reader.span(start, end), value))
        else:
            command.literals.append(Arg(value, reader.span(start, end)))
            if arguments := token[ARGUMENTS].split():
                reader.budget.spend(len(arguments))
                for value in arguments:
                    start = end + 1
                    end = start + len(value)
                    command.literals.append(Arg(value, reader.span(start, end)))
        reader.position = self.command_end = end

    def _may_assign(self) -> bool:
        """Say whether the next word may be an assignment: before a command's name, or after `export`."""
        command = self.command
        if command is None:
            return True
        return command.literals[0].value in lexicon.DECLARING if command.literals else not command.words

    def _finish(self) -> None:
        self.end_command()
        reader, pieces = self.reader, self.skeleton.pieces
        if self.nesting:
            keyword, start = self.nesting[-1]
            reader.report(start, start + len(keyword), f"`{keyword}` is never closed")
        elif self.opened_at is not None:
            reader.report(self.opened_at, self.opened_at + 2, "the substitution is never closed")
        elif pieces and pieces[-1] == "&&":
            start, end = self.skeleton.spans[self.skeleton.length - len("&& ")]
            reader.report(start, end, f"no command follows `{reader.text[start:end]}`")
            pieces.pop()
        elif self.heredocs and reader.position < len(reader.text):
            reader.report(reader.position - 1, reader.position, "the substitution ends before its heredoc")

    def _add(self, piece: str, start: int, meaning: object = None) -> None:
        self.skeleton.add(piece, start, self.reader.position, meaning)

    def _unexpected(self, start: int) -> None:
        token = self.reader.text[start : self.reader.position]
        self.reader.report(start, self.reader.position, f"unexpected `{token[:20]}`")

    def _begin_command(self, start: int) -> None:
        """Note that a command starts here."""
        if self.after_command:
            self._unexpected(start)
            self._add(";", start)
        self.after_command = self.in_pipeline = False

    def _current_command(self, start: int) -> Simple:
        """Give the open simple command, which the latest token extends. If there is none, start one."""
        if self.command is None:
            self._begin_command(start)
            self.command = Simple()
            self.command_start = start
        self.command_end = self.reader.position
        return self.command

    def end_command(self) -> None:
        if (command := self.command) is not None:
            reader, start, end = self.reader, self.command_start, self.command_end
            command.span = reader.span(start, end)
            if reader.is_zsh:
                reread_command(reader, command, start, end)
            reader.state.script.commands.append(command)
            self.skeleton.add("x", start, end, command)
            self.command = None
            self.after_command = True

    def _word(self, start: int) -> None:
        reader, command = self.reader, self.command
        named = command is not None and bool(command.literals or command.words)
        if self._may_assign() and (assignment := read_assignment(reader)):
            command = self._current_command(start)
            (command.declared if named else command.assignments).append(assignment)
            return
        if command is None and reader.text.startswith("!(", start):
            reader.position += 1  # a negated subshell, and not an extended pattern
            self._keyword("!", start)
            return
        word = read_word(reader)
        first = word.parts[0] if word.parts else None
        if not named and isinstance(first, Text) and not first.quoted:
            if command is None and len(word.parts) == 1 and self._keyword(first.text, start):
                return
            if "\\\n" in reader.text[start : reader.position] and re.match(r"\w+\+?=", first.text):
                reader.report(start, reader.position, "a line continuation splits an assignment")
        command = self._current_command(start)
        if word.literal is None or command.words:
            command.words.append(word)
        else:
            command.literals.append(Arg(word.literal, word.span))

    def _redirect(self, redirect: Redirect | None, start: int) -> None:
        """Attach a redirect to the compound command that has just ended, or else to a simple command."""
        if redirect and self.command is None and self.after_command:
            self.skeleton.redirects.setdefault(self.skeleton.length - 1, []).append(redirect)
        elif redirect:
            self._current_command(start).redirects.append(redirect)

    def _operator(self, operator: str, start: int) -> None:
        if operator == "(":
            self._parenthesis(start)
            return
        self.end_command()
        if operator == "&" and self.reader.is_zsh:
            self.reader.take("[!|]")  # `&!` and `&|` also disown the job
        if operator == ")":
            self._continue_construct(operator, start)
        elif operator in (";;", ";&", ";;&"):
            self._end_case_item(operator, start)
        elif self.after_command:
            self._add(";" if operator in ";\n" else "&" if operator == "&" else "&&", start, operator)
            self.after_command = False
            self.in_pipeline = operator in ("|", "|&")
        elif operator != "\n" or self.skeleton.length in self.skeleton.negations:
            self._unexpected(start)
        if operator == "\n":
            self._read_heredocs()

    def _read_heredocs(self) -> None:
        for heredoc in self.heredocs:
            from permgate.syntax.heredocs import read_body

            read_body(self.reader, heredoc, in_substitution=self.opened_at is not None)
        self.heredocs.clear()

    def _skip_lines(self) -> None:
        skip_blanks(self.reader)
        while self.reader.skip("\n"):
            self.reader.budget.spend()
            self._read_heredocs()
            skip_blanks(self.reader)

    def _parenthesis(self, start: int) -> None:
        """Take a `(`, which follows a function's name or opens `(( ))` or a subshell."""
        reader, command = self.reader, self.command
        if command is not None:
            skip_blanks(reader)
            name = command.literals[0].value if len(command.literals) == 1 and not command.words else None
            if name and not (command.assignments or command.redirects) and reader.skip(")"):
                self.command = None
                self._add("x ( )", self.command_start, name)
                return
            reader.position = start + 1
            self.end_command()
        self._begin_command(start)
        if reader.skip("(") and (expression := read_arithmetic(reader)):
            self._add("[[ x ]]", start, ArithmeticCommand(expression))
            self.after_command = True
        else:
            reader.position = start + 1
            self._open("(", "(", start)

    def _open(self, keyword: str, piece: str, start: int, meaning: object = None) -> None:
        if len(self.nesting) + self.reader.state.depth >= NESTING.most:
            raise LimitReached(NESTING)
        self.nesting.append((keyword, start))
        self._add(piece, start, meaning)

    def _continue_construct(self, keyword: str, start: int) -> None:
        """Take a keyword that continues the innermost construct, or closes it."""
        last = self.skeleton.pieces[-1] if self.nesting else ""
        is_allowed = self.after_command or last.endswith((";", " )")) or last == "&"
        if not (is_allowed and self.nesting and self.nesting[-1][0] in lexicon.FOLLOWS[keyword]):
            self._unexpected(start)
            return
        if self.after_command:
            self._add(";", start)
        self._add(keyword, start)
        self.nesting.pop()
        self.after_command = keyword in lexicon.CLOSERS
        if not self.after_command:
            self.nesting.append((keyword, start))

    def _keyword(self, word: str, start: int) -> bool:
        """Take `word`, which stands where a command may start, if it is a keyword."""
        if word not in KEYWORDS or (word == "time" and self.in_pipeline):
            return False
        if word in lexicon.FOLLOWS:
            self._continue_construct(word, start)
        elif word in ("in", "]]") or (word == "!" and self.in_pipeline):
            self._unexpected(start)
        else:
            self._begin_command(start)
            self._opening_keyword(word, start)
        return True

    def _opening_keyword(self, word: str, start: int) -> None:
        reader, skeleton = self.reader, self.skeleton
        if word in lexicon.OPENERS:
            self._open(word, word, start)
        elif word in ("for", "select"):
            self._for(word, start)
        elif word == "case":
            self._case(start)
        elif word == "function":
            self._function(start)
        elif word == "[[":
            self._conditional(start)
        elif word == "!":
            skeleton.negations ^= {skeleton.length}
        elif word == "time":
            skip_keyword(reader, "-p")
            skip_keyword(reader, "--")
            if reader.is_zsh:
                skeleton.forks.add(skeleton.length)
        else:
            skeleton.coprocesses.add(skeleton.length)
            reader.take(_COPROCESS_NAME)

    def _for(self, keyword: str, start: int) -> None:
        reader = self.reader
        skip_blanks(reader)
        if keyword == "for" and reader.skip("((") and (header := read_arithmetic(reader)):
            self._open("for", "for ((;;)) ;", start, header)
        else:
            name = next_word(reader)
            if name is None or not (name.literal or "").isidentifier():
                reader.report(start, reader.position, f"`{keyword}` needs a variable's name")
            self._skip_lines()
            words = list(iter(lambda: next_word(reader), None)) if skip_keyword(reader, "in") else None
            self._open("for", f"{keyword} x in x ;", start, (name.literal or "" if name else "", words))
        skip_blanks(reader)
        reader.skip(";")
        self._skip_lines()
        if not reader.text.startswith("do", reader.position):
            reader.report(start, start + len(keyword), f"`{keyword}` has no `do`")

    def _case(self, start: int) -> None:
        subject = next_word(self.reader)
        self._skip_lines()
        if subject is None or not skip_keyword(self.reader, "in"):
            self.reader.report(start, start + 4, "`case` needs a word and `in`")
            return
        self._open("case", "case x in", start, subject)
        self._patterns()

    def _end_case_item(self, terminator: str, start: int) -> None:
        if self.nesting and self.nesting[-1][0] == "case" and self.skeleton.pieces[-1] != "&&":
            self._add(";;", start, terminator)
            self.after_command = False
            self._patterns()
        else:
            self._unexpected(start)

    def _patterns(self) -> None:
        reader = self.reader
        self._skip_lines()
        start = reader.position
        if skip_keyword(reader, "esac"):
            self._add("esac", start)
            self.nesting.pop()
            self.after_command = True
            return
        reader.skip("(")
        patterns = []
        while pattern := next_word(reader):
            patterns.append(pattern)
            skip_blanks(reader)
            if not reader.skip("|"):
                break
        if pattern is None or not reader.skip(")"):
            reader.report(start, reader.position, "a `case` pattern must end with `)`")
        self._add("x )", start, patterns)

    def _function(self, start: int) -> None:
        reader = self.reader
        name = next_word(reader)
        if name is None or not name.literal:
            reader.report(start, reader.position, "`function` needs a name")
            return
        reader.take(r"[ \t]*\([ \t]*\)")
        self._add("x ( )", start, name.literal)

    def _conditional(self, start: int) -> None:
        reader = self.reader
        words: list[Word] = []
        is_bare = []
        while True:
            reader.budget.spend()
            self._skip_lines()
            position = reader.position
            if skip_keyword(reader, "]]"):
                break
            is_regex = words and words[-1].literal == "=~"
            word = read_word(reader, " \t\n&;)<>") if is_regex else next_in_test(reader)
            if word is None or reader.position == position:
                reader.report(start, start + 2, "`[[` is never closed")
                break
            words.append(word)
            is_bare.append(word.literal == reader.text[position : reader.position])
        self._add("[[ x ]]", start, Conditional(words, is_bare))
        self.after_command = True
