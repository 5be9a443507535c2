"""Dates and times in the strftime formats that a contract states."""

import re
from datetime import UTC, datetime

import polars as pl

from feedgate.contract.origin import Invalid

SAMPLE = datetime(2026, 12, 31, 14, 30, tzinfo=UTC)

_FRACTION = re.compile("([.,])%f")  # as Python writes it; Polars would take the digits for nanoseconds
_TOUCHING = re.compile("(?:%[YymdHIMSj]){2,}")


def refuse_unsafe(form: str) -> None:
    if "%Z" in form:
        raise Invalid("%Z would ignore the zone's name, and names such as CST are ambiguous. Use %z or `timezone`.")
    if "%f" in _FRACTION.sub("", form):
        raise Invalid("%f must follow a point or a comma. For a fixed number of digits, use %3f or %6f.")


def has_offset(form: str) -> bool:
    return bool(re.search(r"%[:#]?z|%[+s]|Z$|UTC|GMT", form.replace("%%", "")))


def example(form: str) -> str:
    return str(pl.select(pl.lit(SAMPLE).dt.to_string(_FRACTION.sub(r"\g<1>%3f", form).replace("%#z", "%z"))).item())


def parsed(text: pl.Expr, form: str, kind: str) -> pl.Expr:
    """A datetime with an offset comes back in UTC, and with no zone."""
    # Where codes touch, a lost zero would shift every digit: 10126 is not 010126.
    for run in _TOUCHING.findall(form):
        digits = len(run) + 2 * run.count("Y") + run.count("j")
        text = pl.when(
            text.str.contains(f"(?:^|[^0-9])[0-9]{{{digits}}}{'' if f'{run}%' in form else '(?:$|[^0-9])'}")
        ).then(text)
    if ",%f" in form:
        text = text.str.replace(",([0-9]+[^,]*)$", ".${1}")
    form = _FRACTION.sub("%.f", form).replace("%z", "%#z")  # the second also takes Z
    if kind == "time":
        return text.str.to_time(form, strict=False, cache=False)
    if kind == "date":
        moment = text.str.to_date(form, strict=False, cache=False)
    else:
        moment = text.str.to_datetime(form, time_unit="ns" if kind == "ns" else "us", strict=False, cache=False)
        moment = moment.dt.replace_time_zone(None)
    return pl.when(moment.dt.year().is_between(1000, 9999)).then(moment)  # %Y would take 24 for the year 24


def stated_parts(texts: pl.LazyFrame, forms: tuple[str, ...], kind: str) -> pl.LazyFrame:
    """Adds the columns that `calendar.moment` does."""
    text, nothing = pl.col("text"), pl.lit(None)
    tries = [f"try {index}" for index in range(len(forms))]
    frame = texts.with_columns(parsed(text, form, kind).alias(name) for name, form in zip(tries, forms, strict=True))
    found = pl.coalesce(tries)
    date, time, offset = found, nothing.cast(pl.Time), nothing.cast(pl.Int64)
    if kind == "time":
        time = found
    elif kind == "datetime":
        nanoseconds = pl.coalesce(parsed(text, form, "ns") for form in forms).dt.nanosecond() % 1000
        date, time = found.dt.date(), (found.dt.time().cast(pl.Int64) + nanoseconds.fill_null(0)).cast(pl.Time)
        zoned = [name for name, form in zip(tries, forms, strict=True) if has_offset(form)]
        offset = pl.when(pl.coalesce(zoned).is_not_null()).then(0) if zoned else offset
    differ = pl.any_horizontal(pl.col(name) != found for name in tries)
    fault = pl.when(found.is_null()).then(pl.lit("spelling")).when(differ).then(pl.lit("two formats"))
    return frame.with_columns(
        date=date, time=time, offset=offset, fault=fault, evidence=pl.when(found.is_not_null()).then(pl.lit(""))
    )
