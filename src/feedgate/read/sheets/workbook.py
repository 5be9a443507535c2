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
from feedgate.words import folded, listed, loose, nearest, quoted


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
            layout = _beside(layout, [own for own in self._every(contract) if _is_twin(own, layout, contract)])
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


def _beside(chosen: Layout, fitting: Sequence[Layout]) -> Layout:
    """With a warning for each other sheet that fits."""
    read = chosen.top.sheet.name
    fix = "If its rows belong with those, put them all in one sheet. To read it instead, name it with --sheet."
    problems = (
        f"The sheet {quoted(own.top.sheet.name)} was not read, though it fits as well as {quoted(read)}, which was."
        for own in fitting
        if own.top.sheet.name != read and own.has_rows
    )
    warnings = (FileFinding(Cause("unread_sheet", problem, fix, level="warning")) for problem in problems)
    return chosen._replace(findings=[*chosen.findings, *warnings])


def _is_twin(layout: Layout, stated: Layout, contract: Contract) -> bool:
    """Beside a sheet that was asked for, only the same table is worth a warning: a wider one may be another feed's."""
    own, wanted = ({loose(name) for name in each.names if name} for each in (layout, stated))
    if not contract.columns:
        return bool(own) and own == wanted
    return len(own) <= len(wanted) and _fit(layout, contract) >= max(_fit(stated, contract), (1, 0))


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
    return _beside(layouts[best], [own for own, fit in zip(layouts, fits, strict=True) if fit >= fits[best]])
