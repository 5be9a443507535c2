"""Records to cells. Polars does the splitting, but only of records that are proved to suit it."""

import io
import os
from typing import NamedTuple

import polars as pl

from feedgate.read.cut import RAW
from feedgate.read.dialect import Dialect

# Polars pads a short row in silence, so each quoted row gets a last cell that no sender can know.
_END = os.urandom(6).hex()


class Split(NamedTuple):
    cells: pl.DataFrame  # line, raw, "0", "1", ...; an empty cell is null
    ragged: pl.DataFrame  # line, raw, fields
    broken: pl.DataFrame  # line, raw


def positions(width: int) -> list[str]:
    return [str(position) for position in range(width)]


def split(records: pl.DataFrame, dialect: Dialect, width: int, data: bytes | None, quotes: bool) -> Split:
    """`data`, if given, holds just these records, one a line, after an empty line."""
    # Padding the rows that can't hold `width` cells could take far more memory than the file has bytes.
    short, rest = _parted(records, RAW.str.len_bytes() < width - 1)
    bare, regular, mixed, broken = _by_quoting(rest, dialect) if quotes else (rest, *[rest.clear()] * 3)
    if quotes:
        short, broken_short = _parted(short, RAW.str.contains(dialect.valid))
        broken = pl.concat([broken, broken_short])
    parts = [_bare(bare, dialect, width, data if bare.height == records.height else None)]
    if regular.height:
        parts.append(_regular(regular, dialect, width))
    if mixed.height:
        parts.append(_mixed(mixed, dialect, width))
    good = [cells for cells, _ in parts if cells.height] or [parts[0][0]]
    ragged = pl.concat([short, *(ragged for _, ragged in parts)])
    fields = _fields(dialect, quotes) if ragged.height else pl.lit(0, pl.UInt32)
    return Split(
        good[0] if len(good) == 1 else pl.concat(good).sort("line"), ragged.with_columns(fields=fields), broken
    )


def _parted(records: pl.DataFrame, test: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    passes = records.select(test).to_series()
    if not passes.any():
        return records.clear(), records
    return (records, records.clear()) if passes.all() else (records.filter(passes), records.filter(~passes))


def _by_quoting(records: pl.DataFrame, dialect: Dialect) -> tuple[pl.DataFrame, ...]:
    quoted, bare = _parted(records, RAW.str.contains(dialect.has_quoted_cell))
    regular, doubtful = (
        (quoted.clear(), quoted) if dialect.spaced else _parted(quoted, RAW.str.contains(dialect.regular))
    )
    if regular.height and bare.height:
        # One parse serves both kinds, and then no sort has to put them back in order.
        plain, inches = _parted(bare, ~RAW.str.contains('"', literal=True))
        regular, bare = regular.merge_sorted(plain, "line"), inches
    return bare, regular, *_parted(doubtful, RAW.str.contains(dialect.valid))


def _fields(dialect: Dialect, quotes: bool) -> pl.Expr:
    outside = RAW.str.replace_all(dialect.quoted_cell, "${1}") if quotes else RAW
    return outside.str.count_matches(dialect.separator, literal=True) + 1


def _bare(records: pl.DataFrame, dialect: Dialect, width: int, data: bytes | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """With no quoted cells, a row has `width` cells just when they and their separators add up to its length."""
    cells = _parse(records, dialect, width, None, data)
    lengths = pl.sum_horizontal(pl.col(positions(width)).str.len_bytes())
    cells, ragged = _parted(cells, lengths + (width - 1) == RAW.str.len_bytes())
    if dialect.spaced:
        cells = cells.with_columns(_nulled(pl.col(positions(width)).str.strip_chars_start(" ")))
    return cells, ragged.select("line", "raw")


def _regular(records: pl.DataFrame, dialect: Dialect, width: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    cells = _parse(records, dialect, width + 1, '"', _lines(records, f"{dialect.separator}{_END}\n"))
    cells, ragged = _parted(cells, pl.col(str(width)).eq_missing(_END))
    return cells.drop(str(width)).with_columns(_nulled(pl.col(positions(width)))), ragged.select("line", "raw")


def _mixed(records: pl.DataFrame, dialect: Dialect, width: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = list(dialect.reader(records["raw"].to_list()))
    fits = pl.Series([len(row) == width for row in rows])
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True)) or [()] * width
    cells = [pl.Series(name, column, pl.String) for name, column in zip(positions(width), columns, strict=True)]
    return records.filter(fits).hstack(pl.DataFrame(cells).select(_nulled(pl.all()))), records.filter(~fits)


def _nulled(text: pl.Expr) -> pl.Expr:
    return pl.when(text != "").then(text)


def _lines(records: pl.DataFrame, ending: str) -> bytes:
    buffer = io.BytesIO()
    buffer.write(b"\n")
    records.select(RAW).write_csv(buffer, include_header=False, quote_style="never", line_terminator=ending)
    return buffer.getvalue()


def _parse(records: pl.DataFrame, dialect: Dialect, width: int, quote: str | None, data: bytes | None) -> pl.DataFrame:
    schema = dict.fromkeys(positions(width), pl.String)
    if not records.height:
        return records.hstack(pl.DataFrame(schema=schema))
    cells = pl.read_csv(
        data or _lines(records, "\n"),
        has_header=False,
        skip_lines=1,
        separator=dialect.separator,
        quote_char=quote,
        schema=schema,
        truncate_ragged_lines=True,
        extra_columns="ignore",
        missing_columns="insert",
    )
    return records.hstack(cells.rechunk())


def as_csv(width: int) -> pl.Expr:
    """A row of cells as a line of CSV, to stand for a record that did not come as a line of text."""
    cells = [pl.col(name).fill_null("") for name in positions(width)]
    written = [
        pl.when(cell.str.contains('[",\r\n]'))
        .then('"' + cell.str.replace_all('"', '""', literal=True) + '"')
        .otherwise(cell)
        for cell in cells
    ]
    return pl.concat_str(written, separator=",") if written else pl.lit("")
