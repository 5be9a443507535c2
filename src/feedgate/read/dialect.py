"""The grammar of a delimited file, as patterns for Polars and as settings for the `csv` module."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from feedgate.read import limits

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = {"\t": "tab", "|": "pipe", ";": "semicolon", ",": "comma"}  # the least likely in text first

_INSIDE = r'(?:[^"]|"")*'


class Record(NamedTuple):
    line: int
    lines: int
    raw: str
    cells: list[str] | None  # None when its quotes are broken


def literal(text: str) -> str:
    """A pattern that matches just this text, inside a character class or out of one."""
    return "".join(letter if letter.isalnum() else f"\\x{{{ord(letter):x}}}" for letter in text)


class Dialect(NamedTuple):
    separator: str
    spaced: bool = False  # a space follows each separator, and is no part of the next cell

    @property
    def mark(self) -> str:
        return literal(self.separator)

    @property
    def _opening(self) -> str:
        return ' *"' if self.spaced else '"'

    @property
    def _field(self) -> str:
        bare = f' *(?:[^" {self.mark}][^{self.mark}]*)?' if self.spaced else f'(?:[^"{self.mark}][^{self.mark}]*)?'
        return f'(?:{self._opening}{_INSIDE}"|{bare})'

    @property
    def valid(self) -> str:
        """A whole record, as the `csv` module takes it: a quote inside an unquoted cell is text."""
        return f"^{self._field}(?:{self.mark}{self._field})*$"

    @property
    def regular(self) -> str:
        """A whole record that Polars reads rightly: quotes stand only around cells, or doubled inside those."""
        field = f'(?:"{_INSIDE}"|[^"{self.mark}]*)'
        return f"^{field}(?:{self.mark}{field})*$"

    @property
    def has_quoted_cell(self) -> str:
        return f"(?:^|{self.mark}){self._opening}"

    @property
    def quoted_cell(self) -> str:
        """In a valid record, a quoted cell with the separator before it."""
        return f'(^|{self.mark}){self._opening}{_INSIDE}"'

    @property
    def may_open(self) -> str:
        """True of every line that `opens`, and quick because it is matched from the line's end."""
        return f"{self.has_quoted_cell}{_INSIDE}$"

    @property
    def opens(self) -> str:
        """A line that starts a record and ends inside quotes."""
        return f"^(?:{self._field}{self.mark})*{self._opening}{_INSIDE}$"

    @property
    def stays_open(self) -> str:
        """A line that starts and ends inside quotes."""
        return f'^{_INSIDE}(?:"{self.mark}(?:{self._field}{self.mark})*{self._opening}{_INSIDE})?$'

    @property
    def closes(self) -> str:
        """A line that starts inside quotes and ends a valid record."""
        return f'^{_INSIDE}"(?:{self.mark}{self._field})*$'

    def reader(self, lines: Iterable[str]) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True)

    def records(self, lines: Sequence[str]) -> Iterator[Record]:
        """The plain way to read lines, ends included. The fast path must agree with it."""
        start = 0
        while start < len(lines):
            reader = self.reader(lines[index] for index in range(start, len(lines)))
            try:
                cells: list[str] | None = next(reader)
            except csv.Error:
                cells = None
            raw = "".join(lines[start : start + reader.line_num]).rstrip("\r\n")
            if cells is None or len(raw.encode()) > limits.RECORD_BYTES:
                yield Record(start + 1, 1, lines[start].rstrip("\r\n"), None)
                start += 1
            else:
                yield Record(start + 1, reader.line_num, raw, cells)
                start += reader.line_num
