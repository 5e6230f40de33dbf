"""The texts that spans point into.

The command and each file that it runs have a range of offsets to themselves. So a span alone says which
file it is in, wherever it travels: in a function that a sourced file defined, say.
"""

from permgate.results import Span, Step
from permgate.syntax import Placement, align, nodes, shifted
from permgate.values import Arg, shown


class SourceText:
    def __init__(self, start: int, text: str) -> None:
        self.start, self.text = start, text
        self.path = self.name = ""
        """For a file, where it is and what the command called it."""
        self.run_by: nodes.Span = (0, 0)
        self.length_from_disk = 0
        """How much of it was on the disk before the command. The rest, the command appended."""

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset - self.start) + 1

    def as_code(self) -> Arg:
        return Arg(self.text, (self.start, self.start + len(self.text)))


class SourceTexts:
    def __init__(self, command: str, earlier: "SourceTexts | None" = None) -> None:
        """In a `Session`, the functions and traps of `earlier` commands point into their texts."""
        self._sources: list[SourceText] = earlier._sources[:] if earlier else []
        self._files: dict[tuple[str, str, Arg], SourceText] = {}
        self.command = SourceText(self._end(), command)
        self._sources.append(self.command)

    def _end(self) -> int:
        return self._sources[-1].start + len(self._sources[-1].text) + 2 if self._sources else 0

    def add(self, path: str, text: str, word: Arg, length_from_disk: int) -> SourceText:
        """Give the file that `word` runs."""
        file = self._files.get((path, text, word))
        if file is None:
            file = self._files[path, text, word] = SourceText(self._end(), text)
            file.path, file.name, file.run_by = path, word.value, word.span
            file.length_from_disk = length_from_disk
            self._sources.append(file)
        return file

    def files(self) -> tuple[str, ...]:
        return tuple({shown(file.path): None for file in self._files.values()}) if self._files else ()

    def at(self, span: nodes.Span) -> SourceText:
        last = self._sources[-1]
        if span[0] >= last.start:
            return last
        from bisect import bisect_right

        return self._sources[bisect_right(self._sources, span[0], key=lambda text: text.start) - 1]

    def is_from_disk(self, span: nodes.Span) -> bool:
        """Say whether `span` is in a file that was on the disk, of which only definite escapes count."""
        source = self.at(span)
        length = source.length_from_disk
        return length > 0 and (length == len(source.text) or span[0] - source.start < length)

    def written(self, span: nodes.Span) -> str:
        source = self.at(span)
        return source.text[span[0] - source.start : span[1] - source.start]

    def placement(self, code: Arg) -> Placement:
        source = self.at(code.span)
        start = source.start
        if code.value is source.text:
            return shifted(start)
        span = (code.span[0] - start, min(code.span[1] - start, len(source.text)))
        return align(code.value, source.text, span, shifted(start))

    def in_command(self, span: nodes.Span) -> Span:
        """Give the part of the command that leads to `span`."""
        start, length = self.command.start, len(self.command.text)
        first, last = span[0] - start, span[1] - start
        if first > length:
            file = self.at(span)
            return Span(length, length) if file is self.command else self.in_command(file.run_by)
        return Span(0, length) if first < 0 else Span(first, last if last < length else length)

    def via(self, span: nodes.Span) -> tuple[Step, ...]:
        """Give the lines of the files on the way to `span`."""
        file = self.at(span)
        return (*self.via(file.run_by), Step(shown(file.path), file.line(span[0]))) if file.path else ()
