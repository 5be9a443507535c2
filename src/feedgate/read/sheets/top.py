"""The top of a sheet, and the header in it."""

from collections.abc import Collection, Sequence
from contextlib import closing
from typing import NamedTuple

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read import titles
from feedgate.read.naming import given_names, header_faults, header_index, named_header
from feedgate.read.sheets.book import COL, ROW, Block, Book, Sheet, placed
from feedgate.read.sheets.values import Uses, values
from feedgate.read.titles import Row
from feedgate.results import FileFinding
from feedgate.spool import copied

_ROWS = 300
_CELLS = 300_000  # a very wide sheet makes do with fewer rows
_FEWEST_ROWS = 20


class Top(NamedTuple):
    sheet: Sheet
    rows: dict[int, dict[int, str]]  # the filled cells, by row and column
    broken: Collection[int]  # rows of nothing but errors
    whole: Sequence[Block] | None  # the sheet, if this was all of it


class Layout(NamedTuple):
    top: Top
    names: list[str]
    left: int  # the column of the first name
    line: int | None
    titles: int
    findings: Sequence[FileFinding]

    @property
    def has_rows(self) -> bool:
        return max(self.top.rows) > (self.line or 0)


def read_top(sheet: Sheet, source: Book, file_size: int) -> Top:
    blocks, rows, size, ended = [], 0, 0, False
    with closing(sheet.work()) as work:
        for block in placed((job() for job in work), file_size):
            blocks.append(block)
            rows, size = rows + block.cells["row"].n_unique(), size + block.cells.height
            if rows > _ROWS or size > _CELLS:
                break
        else:
            ended = True
    filled: dict[int, dict[int, str]] = {}
    sound = set()
    if size:
        cells = pl.concat([block.cells for block in blocks if block.cells.height])
        width = cells.select(COL.max() - COL.min() + 1).item()
        cells = cells.filter(ROW.rle_id() < min(_ROWS, max(_FEWEST_ROWS, _CELLS // width)))
        # A header cell whose formula has no result still holds its column.
        for row, col, text, _, flaw in values(cells, source, Uses()).sort("row", "col").rows():
            if text is None or text.strip():
                filled.setdefault(row, {})[col] = "=" if text is None else text
                sound.add(None if flaw else row)
    whole = [block._replace(cells=copied(block.cells)) for block in blocks] if ended else None
    return Top(sheet, filled, filled.keys() - sound, whole)


def _grid(top: Top, left: int, right: int) -> list[Row]:
    return [Row(line, 1, [own.get(col, "") for col in range(left, right)]) for line, own in top.rows.items()]


def _edges(rows: Sequence[dict[int, str]]) -> tuple[int, int]:
    return min(map(min, rows)), max(map(max, rows)) + 1


def _header(top: Top, contract: Contract) -> int | None:
    filled = list(top.rows.values())
    left, right = _edges(filled)
    rows = _grid(top, left, right)
    named = named_header([rows], contract)
    # In a list of one column, a remark beside one value would be the only row as wide as the table.
    wide = [index for index, own in enumerate(filled) if own.keys() != {left}]
    if not named.columns and wide and 5 * len(wide) < len(rows) and wide[0] > 1 and wide[1:2] != [wide[0] + 1]:
        rows = [row._replace(cells=row.filled[:1]) for row in rows]
    index = header_index(rows, contract, named)
    return None if index is None or rows[index].line in top.broken else index


def find_layout(top: Top, contract: Contract) -> Layout:
    index = _header(top, contract)
    left, right = _edges(list(top.rows.values())[index or 0 :])
    if not contract.file.header:
        # With no names to show it, an empty first column is the table's if the contract has room for it.
        left = min(left, max(0, right - len(contract.columns))) if contract.columns else left
        right = max(right, left + len(contract.columns))
    rows = _grid(top, left, right)
    names = given_names(rows, index, contract)
    if index is None:
        return Layout(top, names, left, None, 0, list(header_faults(rows, None, contract, "row")))
    header, *below = rows[index:]
    # Notes are often spread over several cells. Words above two columns of typed values can't be one of their rows.
    above = [
        row
        for row in rows[:index]
        if row.filled and (len(row.filled) >= len(header.filled) or titles.contrast([row, *below], 0) < 2)
    ]
    findings = list(header_faults([*above, header, *below], len(above), contract, "row"))
    return Layout(top, names, left, header.line, index, findings)
