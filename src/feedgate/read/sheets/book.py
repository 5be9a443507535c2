"""What each format gives the layer that they share: sheets, as lists of their filled cells."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from feedgate.read.naming import refuse_too_wide
from feedgate.read.packing import refuse_expansion
from feedgate.read.table import Refused
from feedgate.results import rejection

MOST_SHEETS = 1_000
MOST_ROWS = 1 << 24  # the most that any spreadsheet program has
FREE_REPEATS = 2_000_000
SPARSENESS = 100  # how many cells of the table one written cell may stand for

# A cell's type. The text of DATE, TIME and the two kinds of duration is a number of days.
TEXT, NUMBER, BOOLEAN, DATE, TIME, DURATION, MINUTES, ISO, ERROR, UNCALCULATED = range(10)

# Rows count from 1 and columns from 0. A format that stores how each cell is shown adds the column `shown`.
CELLS = pl.Schema({"row": pl.Int64, "col": pl.Int64, "type": pl.UInt8, "style": pl.UInt32, "text": pl.String})
MERGED = pl.Schema({"row": pl.Int64, "col": pl.Int64, "last": pl.Int64})
ROW, COL, TYPE, VALUE = pl.col("row"), pl.col("col"), pl.col("type"), pl.col("text")


class Block(NamedTuple):
    """Whole rows. Where a file leaves rows unnumbered, they count from the end of the block before."""

    cells: pl.DataFrame
    merged: pl.DataFrame = MERGED.to_frame()
    end: int = 0  # the number of the last row, filled or not
    follows: bool = False  # every row here counts from the block before, and so does `end`
    repeats: int = 0  # cells that the file did not write out


Work = Callable[[], Sequence[Block]]


class Sheet(NamedTuple):
    name: str
    visible: bool
    work: Callable[[], Generator[Work, None, None]]  # in the order of the rows, for any thread to do


class Book(NamedTuple):
    sheets: Sequence[Sheet]
    formats: Sequence[str] = ()  # by style
    from_1904: bool = False


def unreadable(problem: str, fix: str) -> Refused:
    return Refused(rejection("unreadable", problem, fix))


def damaged() -> Refused:
    return unreadable("The workbook is damaged.", "Open it in a spreadsheet program, save it, and send it again.")


def locked() -> Refused:
    return unreadable("The workbook is protected by a password.", "Save a copy with no password, and send that.")


def cut_off() -> Refused:
    return Refused(rejection("truncated", "The workbook is cut off.", "Send the whole file again."))


def refuse_repeats(repeats: float, written: int = 0) -> None:
    if repeats > max(FREE_REPEATS, SPARSENESS * written):
        problem = f"A sheet repeats its cells more than {FREE_REPEATS:,} times, which is the limit."
        raise unreadable(problem, "Remove values that were filled to the edge of the sheet, or send it as CSV.")


def refuse_many_sheets(sheets: int) -> None:
    if sheets > MOST_SHEETS:
        problem = f"The workbook has more than {MOST_SHEETS:,} sheets, which is the limit."
        raise unreadable(problem, "Send only the sheets that hold the data.")


def placed(done: Iterable[Sequence[Block]], file_size: int) -> Iterator[Block]:
    """With the sheet's own row numbers, and proof that no cell stands twice or out of its row."""
    end = last = text = repeats = written = 0
    for block in (block for blocks in done for block in blocks):
        cells, merged, start = block.cells, block.merged, end * block.follows
        if start:
            cells, merged = cells.with_columns(ROW + start), merged.with_columns(pl.col("row", "last") + start)
        end = start + block.end
        if cells.height:
            key = ROW * (1 << 20) + COL
            facts = (key.diff() > 0).all(), COL.max(), VALUE.str.len_bytes().cast(pl.Int64).sum()
            ascends, right, size = cells.select(*facts).row(0)
            refuse_too_wide(right + 1, "Remove the columns that are not part of the table.")
            if not ascends:
                cells = cells.sort(key)
            rows = cells["row"]
            if not last < rows[0] <= rows[-1] <= MOST_ROWS or not (ascends or _distinct(cells, key)):
                raise damaged()
            last, text, repeats = rows[-1], text + size, repeats + block.repeats
            written += cells.height - block.repeats
            refuse_repeats(repeats, written)
            refuse_expansion(text, file_size)  # many cells can share one long text
        yield Block(cells, merged)


def _distinct(cells: pl.DataFrame, key: pl.Expr) -> bool:
    return bool(cells.select(key.n_unique()).item() == cells.height)


def looked_up(table: pl.Series, indexes: pl.Series) -> pl.Series:
    """A file's own indexes, which may point anywhere."""
    if indexes.has_nulls() or (indexes >= table.len()).any():
        raise damaged()
    return table.gather(indexes)


def placing(spots: pl.Series, size: int) -> pl.Series:
    """The indexes that gather some values into these spots, and leave the other spots null."""
    return pl.Series(dtype=pl.UInt32).clear(size).scatter(spots, pl.int_range(spots.len(), dtype=pl.UInt32, eager=True))


def address(row: int, col: int) -> str:
    letters = ""
    while col >= 0:
        letters, col = chr(ord("A") + col % 26) + letters, col // 26 - 1
    return f"{letters}{row}"
