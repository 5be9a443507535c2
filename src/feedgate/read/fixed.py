"""Text in columns of fixed width, as a table. Widths count characters, not bytes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from feedgate.contract.coherence import spans
from feedgate.contract.model import Contract
from feedgate.read import limits, strays
from feedgate.read.cells import positions
from feedgate.read.cut import RAW, too_long
from feedgate.read.dialect import SEPARATORS
from feedgate.read.grid import Sieve
from feedgate.read.naming import header_faults, header_index, named_columns
from feedgate.read.source import Text, as_text
from feedgate.read.stage import Batch, Staged, staged
from feedgate.read.table import ASCII, NULLED, Header, Heading, Refused, Rows, Table
from feedgate.read.titles import Row
from feedgate.results import Cause, rejection
from feedgate.spool import Spool
from feedgate.threads import in_order

CHUNK_BYTES = 16 << 20
_TOP_LINES = 300
_RULER = r"^[-=+| ]*[-=]{3}[-=+| ]*$"


def open_document(path: Path, spool: Spool) -> "Fixed":
    return Fixed(path, spool)


def is_delimited(path: Path, contract: Contract, spool: Spool) -> bool:
    """Whether a line near the top names the contract's columns with separators between them."""
    lines = _top(as_text(path, contract, spool, trusting=True))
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
        cutter = _Cutter(contract, names, line or 0)

        def batch(block: tuple[bytes, int]) -> Batch:
            return staged(cutter(*block), self._spool)

        blank = (line or 1) - 1 - (index or 0)
        read_as = text.read_as | {"header_line": line, "title_lines": index or 0, "blank_lines": blank}
        heading = Heading(names, line, read_as, [*text.findings, *header_faults(rows, index, contract, "line")])
        causes = (cutter.long, cutter.spilt, *strays.CAUSES)
        return Staged(heading._replace(garbled=text.garbled), causes, list(in_order(batch, _blocks(text))))


def _header(text: Text, contract: Contract) -> tuple[list[Row], int | None]:
    lines, places = _top(text), spans(contract).values()
    if not any(line.strip(" \t\x1a") for line in lines):
        raise Refused(rejection("empty_file", "The file is empty.", "Export it again, with its rows."))
    every = [Row(n, 1, [line[start : start + size] for start, size in places]) for n, line in enumerate(lines, 1)]
    rows = [row for row in every if row.filled]
    # A title is cut into pieces at the columns' edges, and would otherwise look like a row.
    rows = [row._replace(cells=[lines[row.line - 1]]) if _is_prose(row) else row for row in rows]
    named = [row._replace(cells=_names(row, contract)) if row.cells[1:] else row for row in rows]
    index = header_index(named, contract)
    return rows, index if index is not None and named_columns(named[index].cells, contract) else None


def _is_prose(row: Row) -> bool:
    return len(row.cells) > 1 and not row.cells[-1] and "  " not in "".join(row.cells).strip() and not _is_code(row)


def _is_code(row: Row) -> bool:
    return " " not in "".join(row.cells).strip()


def _names(row: Row, contract: Contract) -> list[str]:
    """A name too long for its column is cut to fit it."""
    pairs = zip(row.cells, spans(contract).items(), strict=False)
    names = [name if cell.casefold() == name[:size].casefold() else cell.strip() for cell, (name, (_, size)) in pairs]
    return names + [""] * (len(contract.columns) - len(names))


def _blocks(text: Text) -> Iterator[tuple[bytes, int]]:
    """Whole lines that end in LF, and the number of the first."""
    line = 1
    with text.path.open("rb") as file:
        file.seek(text.start)
        rest = b""
        while data := rest + (more := file.read(CHUNK_BYTES)):
            whole = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1 if more else len(data)
            data, rest = data[:whole], data[whole:]
            if len(rest) > limits.RECORD_BYTES:
                raise too_long(line + data.count(b"\n"))
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
            if data:
                yield data, line
            line += data.count(b"\n")


class _Cutter:
    def __init__(self, contract: Contract, names: Sequence[str], header: int) -> None:
        self._places, self._header = list(spans(contract).values()), header
        self._sieve = Sieve(names, contract)
        self._end = sum(self._places[-1])
        fix = "Give each value exactly its column's width, with spaces and not tabs."
        self.long = Cause("field_count", f"The line is longer than the {self._end:,} characters of its columns.", fix)
        self.spilt = Cause("field_count", "The line holds a tab, so its columns can't be told apart.", fix)

    def __call__(self, data: bytes, first: int) -> Rows:
        # An empty first line keeps Polars from taking a row's first bytes for a compressed file.
        lines = pl.read_lines(b"\n" + data, name="raw").slice(1).rechunk()
        lines = lines.with_columns(line=pl.int_range(first, first + lines.height, dtype=pl.Int64))
        line = pl.col("line")
        if first <= self._header + 1:
            lines = lines.filter(line > self._header, ~((line == self._header + 1) & RAW.str.contains(_RULER)))
        records, plain = lines.height, data.isascii()
        unparsed = []
        size = RAW.str.strip_chars_end().str.len_chars()
        suspects = lines.filter(RAW.str.len_bytes() > self._end)
        faults = [(self.long, suspects.filter(size > self._end), pl.format("It has {}.", size))]
        if b"\t" in data:
            tabbed = RAW.str.strip_chars_end().str.contains("\t", literal=True) & (size <= self._end)
            faults.append((self.spilt, lines.filter(tabbed), pl.lit(None, pl.String)))
        for cause, wrong, detail in faults:
            if wrong.height:
                unparsed.append((cause, wrong.select("line", "raw", detail=detail)))
                lines = lines.join(wrong, "line", "anti", maintain_order="left")
        # The padding is the format's, and no part of a value.
        cells = [RAW.str.slice(start, width).str.strip_chars(" ") for start, width in self._places]
        cut = lines.select("line", "raw", **dict(zip(positions(len(cells)), cells, strict=True)))
        own = pl.col(positions(len(cells)))
        cut = cut.with_columns(pl.when(own != "").then(own).name.keep())
        return self._sieve(Rows(cut, records, unparsed=unparsed, traits={NULLED, ASCII} if plain else {NULLED}))
