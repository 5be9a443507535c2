"""Text in columns of fixed width, as a table. Widths count characters, not bytes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from feedgate.contract.coherence import spans
from feedgate.contract.model import Contract
from feedgate.read import limits, strays
from feedgate.read.cut import too_long
from feedgate.read.dialect import SEPARATORS
from feedgate.read.naming import header_faults, header_index, named_columns
from feedgate.read.source import Text, as_text
from feedgate.read.stage import Batch, Staged, staged
from feedgate.read.table import Header, Heading, Table, empty_file
from feedgate.read.titles import Row
from feedgate.read.widths import Cutter
from feedgate.spool import Spool
from feedgate.threads import in_order

CHUNK_BYTES = 16 << 20
_TOP_LINES = 300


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
        cutter = Cutter(contract, names, line or 0, [own for own in _top(text)[line or 0 :] if own.strip()])

        def batch(block: tuple[bytes, int]) -> Batch:
            return staged(cutter(*block), self._spool)

        blank = (line or 1) - 1 - (index or 0)
        read_as = text.read_as | {"header_line": line, "title_lines": index or 0, "blank_lines": blank}
        heading = Heading(names, line, read_as, [*text.findings, *header_faults(rows, index, contract, "line")])
        causes = (*cutter.causes, *strays.CAUSES)
        return Staged(heading._replace(garbled=text.garbled), causes, list(in_order(batch, _blocks(text))))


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
