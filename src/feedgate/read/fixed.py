"""Text in columns of fixed width, as a table. Widths count characters, not bytes."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import polars as pl

from feedgate.contract.coherence import spans
from feedgate.contract.model import Contract
from feedgate.read import limits, strays
from feedgate.read.cut import bytes_at
from feedgate.read.dialect import SEPARATORS
from feedgate.read.grid import on_lines
from feedgate.read.naming import header_faults, header_index, named_columns
from feedgate.read.source import Text, as_text
from feedgate.read.table import Header, Heading, Place, Rows, Table, empty_file
from feedgate.read.titles import Row
from feedgate.read.widths import Cutter
from feedgate.spool import Spool

CHUNK_BYTES = 16 << 20
_TOP_LINES = 300


def open_document(path: Path, spool: Spool) -> "Fixed":
    return Fixed(path, spool)


def is_delimited(path: Path, contract: Contract, spool: Spool) -> bool:
    """Whether a line near the top names the columns with separators between them, or with no header, all have them."""
    lines = _top(as_text(path, contract, spool, trusting=True))
    if not contract.file.header:
        lines, gaps = [line for line in lines if line.strip()], len(contract.columns) - 1
        end = sum(list(spans(contract).values())[-1])
        if all(len(line) == end for line in lines) or any("  " in line for line in lines):  # two spaces are padding
            return False
        marks = [mark for mark in SEPARATORS if gaps > (mark == ",")]  # one comma may be a decimal mark
        return any(2 * sum(line.count(mark) == gaps for line in lines) > len(lines) for mark in marks)
    cells = (line.split(mark) for line in lines[:20] for mark in SEPARATORS if mark in line)
    return any(2 * len(named_columns(own, contract)) > len(contract.columns) for own in cells)


def _top(text: Text) -> list[str]:
    with text.path.open(encoding="utf-8-sig", errors="replace") as file:
        return [line.rstrip("\n") for line in islice(iter(lambda: file.readline(1 << 16), ""), _TOP_LINES)]


class Fixed:
    def __init__(self, path: Path, spool: Spool) -> None:
        self._path, self._spool = path, spool

    def headers(self, contract: Contract) -> Sequence[Header]:
        rows, index = _header(as_text(self._path, contract, self._spool, trusting=True), contract)
        return [Header([] if index is None else _names(rows[index], contract))]

    def table(self, contract: Contract) -> Table:
        text = as_text(self._path, contract, self._spool)
        rows, index = _header(text, contract)
        names = list(spans(contract)) if index is None else _names(rows[index], contract)
        line = None if index is None else rows[index].line
        cutter = Cutter(contract, names, line or 0, [own for own in _top(text)[line or 0 :] if own.strip()])
        blank = (line or 1) - 1 - (index or 0)
        read_as = text.read_as | {"header_line": line, "title_lines": index or 0, "blank_lines": blank}
        heading = Heading(names, line, read_as, [*text.findings, *header_faults(rows, index, contract, "line")])
        return _Lines(text, heading._replace(garbled=text.garbled), cutter)


class _Lines:
    def __init__(self, text: Text, heading: Heading, cutter: Cutter) -> None:
        self._text, self.heading, self._cutter = text, heading, cutter
        self.causes = (*cutter.causes, *strays.CAUSES)

    def sha256(self) -> None:
        return None

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        offset, line = self._text.start, 1
        with self._text.path.open("rb") as file:
            end = file.seek(0, 2)
            while offset < end:
                file.seek(offset + CHUNK_BYTES)
                size = min(end - offset, CHUNK_BYTES + _to_line_end(file))
                data = _with_lf(bytes_at(self._text.path, Place(offset, size, line, 0)))
                place = Place(offset, size, line, data.count(b"\n") - data.endswith(b"\n"))
                offset, line = offset + size, line + place.lines
                yield place, offset / end, partial(self._cutter, data, place.line)

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        rows = self._cutter(_with_lf(bytes_at(self._text.path, place)), place.line)
        return on_lines(rows, lines)


def _header(text: Text, contract: Contract) -> tuple[list[Row], int | None]:
    lines, places = _top(text), spans(contract).values()
    if not any(line.strip(" \t\x1a") for line in lines):
        raise empty_file()
    every = [Row(n, 1, [line[start : start + size] for start, size in places]) for n, line in enumerate(lines, 1)]
    rows = [row for row in every if row.filled]
    # A title is cut into pieces at the columns' edges, and would otherwise look like a row.
    rows = [row._replace(cells=[lines[row.line - 1]]) if _is_prose(row) else row for row in rows]
    named = [row._replace(cells=_names(row, contract)) if row.cells[1:] else row for row in rows]
    index = header_index(named, contract)
    return rows, index if index is not None and named_columns(named[index].cells, contract) else None


def _is_prose(row: Row) -> bool:
    """Words with no padding between them, which stop short of the last column."""
    text = "".join(row.cells).strip()
    return len(row.cells) > 1 and not row.cells[-1] and " " in text and "  " not in text


def _names(row: Row, contract: Contract) -> list[str]:
    """A name too long for its column is cut to fit it."""
    pairs = zip(row.cells, spans(contract).items(), strict=False)
    names = [name if cell.casefold() == name[:size].casefold() else cell.strip() for cell, (name, (_, size)) in pairs]
    return names + [""] * (len(contract.columns) - len(names))


def _to_line_end(file: BinaryIO) -> int:
    """How many bytes are left of the line. Past the limit, it gives up."""
    size = 0
    while size <= limits.RECORD_BYTES and (data := file.read(1 << 16)):
        if found := re.search(b"\r\n?|\n", data):
            halved = found.end() == len(data) and found[0] == b"\r" and file.read(1) == b"\n"
            return size + found.end() + halved
        size += len(data)
    return size


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
