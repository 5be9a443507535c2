"""Hashes that let one feed's values be looked up in another's."""

from collections.abc import Sequence

import polars as pl

from feedgate import steps
from feedgate.gate.checking import Columns


def link_hashes(columns: Columns, linked: Sequence[Sequence[str]]) -> pl.DataFrame:
    """`line`, and 128 bits for each set of columns: enough to stand for the values. Null where any cell is empty."""
    if not linked:
        return pl.DataFrame()
    names = {name for own in linked for name in own}
    frame = pl.DataFrame([columns["line"], *(_spelled(columns[steps.value(name)]) for name in names)])
    return frame.select("line", *(_hash(own).alias(str(index)) for index, own in enumerate(linked)))


def _hash(names: Sequence[str]) -> pl.Expr:
    cells = [pl.col(steps.value(name)) for name in names]
    high, low = (
        pl.sum_horizontal(cell.hash(2 * n + half) for n, cell in enumerate(cells)).cast(pl.UInt128) for half in (1, 2)
    )
    whole = high * pl.lit(1 << 64, pl.UInt128) + low
    return pl.when(pl.all_horizontal(cell.is_not_null() for cell in cells)).then(whole)


def _spelled(values: pl.Series) -> pl.Series:
    """One text for one value, whatever type, scale or precision each feed gave its column."""
    if values.dtype == pl.Datetime:
        values = values.dt.to_string("%Y-%m-%dT%H:%M:%S%.f").str.strip_suffix("T00:00:00")
    elif values.dtype == pl.Time:
        values = values.dt.to_string("%H:%M:%S%.f")
    elif values.dtype.is_decimal() or values.dtype.is_float():
        values = values.cast(pl.String).str.replace(r"(?:\.0*|(\.[0-9]*[1-9])0*)$", "${1}")
    return values.cast(pl.String)
