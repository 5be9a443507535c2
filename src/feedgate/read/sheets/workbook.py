"""A workbook of any format, and the choice of its sheet."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from feedgate.contract.model import Contract
from feedgate.read.naming import named_columns
from feedgate.read.sheets.book import Book
from feedgate.read.sheets.tabling import sheet_table
from feedgate.read.sheets.top import Layout, Top, find_layout, read_top
from feedgate.read.table import Header, Refused, Table
from feedgate.results import Cause, FileFinding, rejection
from feedgate.spool import Spool
from feedgate.words import folded, listed, nearest, quoted


class Workbook:
    def __init__(self, path: Path, spool: Spool, load: Callable[[], Book]) -> None:
        self._size, self._spool, self._load = path.stat().st_size, spool, load
        self._tops: dict[int, Top] = {}

    @cached_property
    def _book(self) -> Book:
        return self._load()

    def _layouts(self, numbers: Sequence[int], contract: Contract) -> list[Layout]:
        """Of those sheets that are not empty."""
        for number in numbers:
            if number not in self._tops:
                self._tops[number] = read_top(self._book.sheets[number], self._book, self._size)
        return [find_layout(self._tops[number], contract) for number in numbers if self._tops[number].rows]

    def _every(self, contract: Contract) -> list[Layout]:
        if not (layouts := self._layouts(range(len(self._book.sheets)), contract)):
            raise Refused(rejection("empty_file", "The workbook is empty.", "Export it again, with its rows."))
        return layouts

    def headers(self, contract: Contract) -> Sequence[Header]:
        """Visible sheets come first."""
        layouts = sorted(self._every(contract), key=lambda layout: not layout.top.sheet.visible)
        return [Header(layout.names, layout.top.sheet.name) for layout in layouts]

    def table(self, contract: Contract) -> Table:
        if contract.file.sheet:
            layout = self._stated(contract.file.sheet, contract)
        else:
            layout = _best(self._every(contract), contract)
        return sheet_table(layout, self._book, contract, self._spool, self._size)

    def _stated(self, wanted: str, contract: Contract) -> Layout:
        names = [sheet.name for sheet in self._book.sheets]
        alike = [number for number, name in enumerate(names) if folded(name) == folded(wanted)]
        if not alike:
            problem = (
                f"The workbook has no sheet {quoted(wanted)}. It has {listed(list(map(quoted, names))) or 'none'}."
            )
            near = nearest(wanted, names)
            fix = f"If {quoted(near)} is the one, rename it" if near else "Rename the sheet that holds the data"
            raise Refused(rejection("missing_sheet", problem, f"{fix} to {quoted(wanted)}."))
        if not (layouts := self._layouts([n for n in alike if names[n] == wanted][:1] or alike[:1], contract)):
            raise Refused(rejection("empty_file", f"The sheet {quoted(wanted)} is empty.", "Put the rows in it."))
        return layouts[0]


def unread_sheet(name: str, read: str) -> FileFinding:
    problem = f"The sheet {quoted(name)} was not read, though it fits as well as {quoted(read)}, which was."
    fix = "Put all the rows in one sheet, or have the right one named with --sheet or `file: {sheet: ...}`."
    return FileFinding(Cause("unread_sheet", problem, fix, level="warning"))


def _fit(layout: Layout, contract: Contract) -> tuple[int, int]:
    """How many of the needed columns it has, and how much it is like a table."""
    if not contract.file.header:
        return int(
            len(layout.names) == len(contract.columns) == 1 + max(map(max, layout.top.rows.values())) - layout.left
        ), 0
    if named := named_columns(layout.names, contract):
        needed = [name for name, column in contract.columns.items() if not column.optional]
        return 1 + len(named.intersection(needed or named)), layout.has_rows
    return 0, min(2, sum(map(bool, layout.names))) * layout.has_rows


def _best(layouts: Sequence[Layout], contract: Contract) -> Layout:
    fits = [_fit(layout, contract) for layout in layouts]

    def rank(number: int) -> tuple[int, ...]:
        (columns, likeness), visible = fits[number], layouts[number].top.sheet.visible
        return columns, visible and likeness > 0, visible and columns > 0, likeness, visible

    best = max(range(len(layouts)), key=rank)
    chosen = layouts[best]
    others = [
        own.top.sheet.name for n, own in enumerate(layouts) if n != best and fits[n] >= fits[best] and own.has_rows
    ]
    return chosen._replace(findings=[*chosen.findings, *(unread_sheet(name, chosen.top.sheet.name) for name in others)])
