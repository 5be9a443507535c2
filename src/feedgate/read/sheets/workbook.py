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
        return [
            Header(layout.names, layout.top.sheet.name, not layout.top.sheet.visible, layout.has_rows)
            for layout in self._every(contract)
        ]

    def table(self, contract: Contract) -> Table:
        if contract.file.sheet:
            layout = self._stated(contract.file.sheet, contract)
            layout = _beside(
                layout, [own for own in self._every(contract) if _is_twin(own, layout, contract)], contract
            )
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


def _beside(chosen: Layout, fitting: Sequence[Layout], contract: Contract) -> Layout:
    """With a warning for each other sheet that fits."""
    read = chosen.top.sheet.name
    fix = "If its rows belong with those, put them all in one sheet. To read it instead, name it with --sheet."
    warnings = []
    for own in fitting:
        if own.top.sheet.name != read and own.has_rows:
            lacks = sorted(named_columns(chosen.names, contract) - named_columns(own.names, contract))
            how = f"lacks only {listed(list(map(quoted, lacks)))} of the columns of" if lacks else "fits as well as"
            how = "may carry on, with no header, from" if _carries_on(own, chosen, contract) else how
            problem = f"The sheet {quoted(own.top.sheet.name)} was not read, though it {how} {quoted(read)}, which was."
            warnings.append(FileFinding(Cause("unread_sheet", problem, fix, level="warning")))
    return chosen._replace(findings=[*chosen.findings, *warnings])


def _has_most(layout: Layout, contract: Contract) -> bool:
    needed = {name for name, column in contract.columns.items() if not column.optional} or set(contract.columns)
    return contract.file.header and 2 * len(named_columns(layout.names, contract) & needed) > len(needed)


def _carries_on(layout: Layout, chosen: Layout, contract: Contract) -> bool:
    """It is as wide, and starts with data. A row of plain words looks like a header, but names no column."""
    width = len(layout.names)
    words = width > 2 and named_columns(chosen.names, contract) and not named_columns(layout.names, contract)
    return chosen.line is not None and width == len(chosen.names) > 1 and bool(layout.line is None or words)


def _is_twin(layout: Layout, stated: Layout, contract: Contract) -> bool:
    """Beside a sheet that was asked for, only the same table is worth a warning: a wider one may be another feed's."""
    own, wanted = ({loose(name) for name in each.names if name} for each in (layout, stated))
    if not own:
        return _carries_on(layout, stated, contract)
    if not contract.columns:
        return own == wanted
    fits = _has_most(layout, contract) or _fit(layout, contract) >= max(_fit(stated, contract), (1, 0))
    return fits and len(own) <= len(wanted)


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
        # A hidden sheet is often last month's. It must not stand in for one that has a fault in its header.
        meant = visible and likeness > 0 and _has_most(layouts[number], contract)
        return meant, columns, visible and likeness > 0, visible and columns > 0, likeness, visible

    best = max(range(len(layouts)), key=rank)
    others = [
        own
        for own, fit in zip(layouts, fits, strict=True)
        if fit >= fits[best] or _has_most(own, contract) or _carries_on(own, layouts[best], contract)
    ]
    return _beside(layouts[best], others, contract)
