"""A cell's number as text. A spreadsheet keeps 15 digits, and what a file stores past those is the noise of binary."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

import polars as pl

from feedgate.read.sheets.book import COL, VALUE
from feedgate.read.sheets.formats import shown_by

DIGITS = 15
NUMBER = pl.col("number")
TOO_LONG = NUMBER.abs() >= 10.0**DIGITS
_POWERS = pl.Series([10.0**n for n in range(23)])  # those that a float holds exactly


def parted(cells: pl.DataFrame, test: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    passes = cells.select(test.fill_null(False)).to_series()
    if passes.all():
        return cells, cells.clear()
    return (cells.filter(passes), cells.filter(~passes)) if passes.any() else (cells.clear(), cells)


def _spelled(text: str, number: float) -> str:
    exact = Decimal(text if abs(number) >= 10**DIGITS else f"{number:.{DIGITS}g}")
    return f"{exact:f}" if -20 <= exact.adjusted() <= 20 else repr(number)


def plain(cells: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """`cells` have their `number`. Each step leaves fewer for the next, and slower, one."""
    usual = VALUE.str.contains(r"^(?:0|-?[1-9][0-9]*|-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9])$")
    done, cells = parted(cells, (VALUE.str.len_bytes() <= DIGITS) & usual)
    yield done
    if not cells.height:
        return
    places = (DIGITS - 1 - NUMBER.abs().log10().floor()).clip(0, _POWERS.len() - 1).cast(pl.UInt32)
    cells = cells.with_columns(scale=pl.lit(_POWERS).gather(places))
    scaled = NUMBER * pl.col("scale")
    # Multiplying rounds too, which could tip a number that lies near halfway.
    safe = scaled.abs().is_between(1e14, 1e15, "left") & ((scaled - scaled.round()).abs() < 0.4) & (NUMBER.abs() > 1e-4)
    done, cells = parted(cells, safe)
    yield done.with_columns(text=(scaled.round() / pl.col("scale")).cast(pl.String).str.strip_suffix(".0")).drop(
        "scale"
    )
    zeros, cells = parted(cells.drop("scale"), NUMBER == 0)
    yield zeros.with_columns(text=pl.lit("0"))
    yield cells.with_columns(text=pl.Series(list(map(_spelled, cells["text"], cells["number"])), dtype=pl.String))


def as_shown(cells: pl.DataFrame, columns: Collection[int], formats: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Plain numbers as their formats show them, but for those in `columns`."""
    typed, cells = parted(cells, COL.is_in(list(columns)))
    yield typed
    if "shown" in cells.columns:
        shown = pl.col("shown")
        same, cells = parted(cells, shown == VALUE)
        digits = VALUE.str.replace_all("[-.]", "").str.strip_chars("0")
        whole = shown.str.replace_all("[^0-9]", "").str.contains(digits, literal=True) & shown.str.contains("[0-9]")
        signed = ~VALUE.str.starts_with("-") | shown.str.contains("[-(−]")
        sound = whole & signed & ~shown.str.contains("[0-9][Ee][-+]?[0-9]")
        yield from (same, cells.with_columns(text=pl.when(sound).then(shown.str.strip_chars()).otherwise(VALUE)))
        return
    codes = {style: formats[style] for style in cells["style"].unique() if shown_by(formats[style]) is not None}
    drawn, cells = parted(cells, pl.col("style").is_in(list(codes)))
    yield cells
    if codes:
        drawn = drawn.with_columns(code=pl.col("style").replace_strict(codes, return_dtype=pl.String))
        for (code,), own in drawn.partition_by("code", as_dict=True, include_key=False).items():
            yield own.lazy().with_columns(text=pl.coalesce(shown_by(code), VALUE)).collect()
