"""What a sheet stores in its cells, to the text that the gate reads."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import polars as pl

from feedgate.read.sheets import book
from feedgate.read.sheets.book import COL, TYPE, VALUE, Book, damaged
from feedgate.read.sheets.numbers import DIGITS, NUMBER, TOO_LONG, as_shown, parted, plain
from feedgate.read.table import KIND

FLAWS = {
    "error": ("holds a spreadsheet error in place of a value", "Correct the formula, or type the value in."),
    "uncalculated": (
        "holds a formula whose result was not saved",
        "Open the workbook in a spreadsheet program, have it calculate every formula, and save it again.",
    ),
    "digits": (
        f"is a number of more than {DIGITS} digits, and a spreadsheet keeps only the first {DIGITS}",
        "Format the column as Text, and then enter the value again from its source.",
    ),
    "leap": ("is 29 February 1900, a day that exists only in spreadsheets", "Enter the right date."),
    "range": (
        "is formatted as a date, but is not a day from 1900 to 9999",
        "Enter the right date, or type it as text, such as 1850-12-31.",
    ),
}
_FLAW = pl.Enum(list(FLAWS))
_DAY = 86_400_000  # milliseconds: a serial number of this century is not much finer
_LAST_DAY = 2_932_896  # 9999-12-31, from 1970
_MS = pl.col("ms")


class Uses(NamedTuple):
    """The sheet's columns that the contract types. The others are text."""

    typed: Collection[int] = ()
    floats: Collection[int] = ()
    integers: Collection[int] = ()


def values(cells: pl.DataFrame, source: Book, uses: Uses) -> pl.DataFrame:
    """Each cell's `row`, `col`, `text`, `kind` and `flaw`, in no order."""
    parts = [_as(cells.clear())]
    for (kind,), own in cells.partition_by("type", as_dict=True).items():
        parts += _read(kind, own, source, uses)
    return pl.concat([part for part in parts if part.height] or parts, rechunk=True)


def _as(cells: pl.DataFrame, kind: str | None = None, text: pl.Expr = VALUE, flaw: str | None = None) -> pl.DataFrame:
    if not cells.height:
        text = VALUE
    return cells.select("row", "col", text=text, kind=pl.lit(kind, KIND), flaw=pl.lit(flaw, _FLAW))


def _read(kind: int, cells: pl.DataFrame, source: Book, uses: Uses) -> Iterator[pl.DataFrame]:
    if kind == book.TEXT:
        yield _as(cells)
    elif kind == book.ERROR:
        yield _as(cells, flaw="error")
    elif kind == book.UNCALCULATED:
        yield _as(cells, text=pl.lit(None, pl.String), flaw="uncalculated")
    elif kind == book.BOOLEAN:
        true, cells = parted(cells, VALUE.is_in(["1", "true", "TRUE", "True"]))
        false, cells = parted(cells, VALUE.is_in(["0", "false", "FALSE", "False"]))
        yield from (_as(true, "boolean", pl.lit("true")), _as(false, "boolean", pl.lit("false")), _as(cells))
    elif kind == book.ISO:
        days, cells = parted(cells, VALUE.str.len_bytes() == len("2026-12-31"))
        text = VALUE.str.replace(r"\.0+(Z?)$", "${1}").str.strip_prefix("T").str.replace("T", " ", literal=True)
        yield from (_as(days, "moment"), _as(cells, "moment", text.str.strip_suffix(" 00:00:00")))
    else:
        cells, others = parted(cells.with_columns(number=VALUE.cast(pl.Float64, strict=False)), NUMBER.is_finite())
        if others.height:
            others = others.with_columns(text=VALUE.str.strip_chars())
            spaced, others = parted(others, VALUE.cast(pl.Float64, strict=False).is_finite())
            if not others["text"].str.contains("(?i)^[-+]?(?:nan|inf|infinity|)$|^[0-9.]+e").all():
                raise damaged()
            cells = pl.concat([cells, spaced.with_columns(number=VALUE.cast(pl.Float64))])
            yield _as(others.filter(VALUE != ""), flaw="error")
        yield from _numbers(cells, source, uses) if kind == book.NUMBER else _moments(cells, source.from_1904)


def _numbers(cells: pl.DataFrame, source: Book, uses: Uses) -> Iterator[pl.DataFrame]:
    floats, cells = parted(cells, COL.is_in(list(uses.floats)))
    yield _as(floats, "number")
    cells = pl.concat(plain(cells))
    long, cells = parted(cells, TOO_LONG & (COL.is_in(list(uses.integers)) | ~COL.is_in(list(uses.typed))))
    yield _as(long, "number", flaw="digits")
    yield from (_as(part, "number") for part in as_shown(cells, uses.typed, source.formats))


def _clock(ms: pl.Expr, brief: pl.Expr) -> pl.Expr:
    def digits(number: pl.Expr, width: int = 2) -> pl.Expr:
        return number.cast(pl.String).str.zfill(width)

    seconds = pl.when(~brief | (ms % 60_000 > 0)).then(":" + digits(ms // 1000 % 60))
    fraction = pl.when(ms % 1000 > 0).then("." + digits(ms % 1000, 3))
    return pl.concat_str(digits(ms // 3_600_000), ":" + digits(ms // 60_000 % 60), seconds, fraction, ignore_nulls=True)


def _moments(cells: pl.DataFrame, from_1904: bool) -> Iterator[pl.DataFrame]:
    cells = cells.with_columns(ms=(NUMBER.clip(-1e9, 1e9) * _DAY).round().cast(pl.Int64))
    clock = _clock(_MS % _DAY, pl.lit(False))
    # Day 0 of the 1900 system is no date, so what falls in it is a time.
    dated = (TYPE == book.DATE) & (pl.lit(from_1904) | (_MS == 0))
    times, cells = parted(cells, _MS.is_between(0, _DAY - 1) & ~dated)
    yield _as(times, "moment", clock)
    spans, cells = parted(cells, TYPE.is_in([book.DURATION, book.MINUTES]))
    sign = pl.when(_MS < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    yield _as(spans, text=sign + _clock(_MS.abs(), TYPE == book.MINUTES))

    serial = _MS // _DAY
    day = serial - 24_107 if from_1904 else serial - 25_569 + (serial < 60)
    cells, wrong = parted(cells, (serial >= int(not from_1904)) & (day <= _LAST_DAY))
    yield _as(wrong, flaw="range")
    if not from_1904:
        leap, cells = parted(cells, serial == 60)
        yield _as(leap, text=("1900-02-29 " + clock).str.strip_suffix(" 00:00:00"), flaw="leap")
    date = day.cast(pl.Date).cast(pl.String)
    days, cells = parted(cells, _MS % _DAY == 0)
    yield from (_as(days, "moment", date), _as(cells, "moment", date + " " + clock))
