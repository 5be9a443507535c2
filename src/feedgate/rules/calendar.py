"""The spellings of dates and clock times that feedgate reads when no format is stated."""

import polars as pl

ORDERS = ("day-first", "month-first")

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: str(n) for n, name in enumerate(_NAMES.split(), 1) for size in (3, 9)} | {"sept": "9"}
_PART = r"[0-9]{1,4}|[a-z]{3,9}"
_GAP = r"(?:st|nd|rd|th)?(?:[-/]|\. ?|,? +(?:of )?)"
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    f"(?P<a>{_PART}){_GAP}(?P<b>{_PART}){_GAP}(?P<c>[0-9]{{1,4}})"
    r"(?:(?:t|,? +(?:at )?)(?P<clock>.+))?$"
)
_CLOCK = (
    r"^(?P<hour>[0-9]{1,2})(?::(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])(?:[.,](?P<part>[0-9]{1,9}))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>0[0-9]|1[0-4])(?::?(?P<minutes>[0-5][0-9]))?)?$"
)


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_many(["\u202f", "\u00a0"], [" "])


def _number(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64).fill_null(0)


def clock(texts: pl.LazyFrame, text: pl.Expr) -> pl.LazyFrame:
    """Adds `time`, and `offset` in minutes. Each is null where the text doesn't give it."""
    c = pl.col
    hour, twelve = _number("hour"), c("half").is_not_null()
    real = pl.when(twelve).then(hour.is_between(1, 12)).otherwise((hour < 24) & c("minute").is_not_null())
    hour = pl.when(twelve).then(hour % 12 + 12 * (c("half") == "p").cast(pl.Int64)).otherwise(hour)
    seconds = hour * 3600 + _number("minute") * 60 + _number("second")
    nanoseconds = seconds * 10**9 + c("part").str.pad_end(9, "0").cast(pl.Int64).fill_null(0)
    offset = (_number("hours") * 60 + _number("minutes")) * pl.when(c("sign") == "-").then(-1).otherwise(1)
    return texts.with_columns(_plain(text).str.extract_groups(_CLOCK).struct.unnest()).with_columns(
        time=pl.when(real).then(nanoseconds).cast(pl.Time),
        offset=pl.when(c("utc").is_not_null() | c("sign").is_not_null()).then(offset),
    )


def _day(year: str, month: str, day: str) -> pl.Expr:
    spelled = pl.concat_str(year, pl.col(month).replace(_MONTHS), day, separator="-")
    return pl.when(pl.col(year).str.len_bytes() == 4).then(spelled.str.to_date("%Y-%m-%d", strict=False, cache=False))


def moment(texts: pl.LazyFrame, order: str | None) -> pl.LazyFrame:
    """Adds what `clock` does, and `date`, `fault` and `evidence`. Evidence is null for what is no date in any order."""
    c = pl.col
    spread = _plain(c("text")).str.replace("^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})($|[t ])", "${1}-${2}-${3}${4}")
    parts = texts.with_columns(spread.str.extract_groups(_DATE).struct.unnest())
    day_first, month_first = (c(name) for name in ORDERS)
    two_ways = day_first != month_first
    numeric = ~pl.concat_str("a", "b").str.contains("[a-z]")
    spoken = c("a").is_not_null() & (c("clock").is_null() | c("time").is_not_null())
    fault = (
        pl.when(c("text").str.contains(r"^[1-6][0-9]{4}(?:\.[0-9]+)?$"))
        .then(pl.lit("serial"))
        .when(~spoken | (c("date").is_null() & ~numeric & ~(c("a").is_in(list(_MONTHS)) | c("b").is_in(list(_MONTHS)))))
        .then(pl.lit("spelling"))
        .when((c("a").str.len_bytes() != 4) & (c("c").str.len_bytes() == 2) & c("date").is_null())
        .then(pl.lit("year"))
        .when(c("date").is_null())
        .then(pl.lit("impossible"))
        .when(two_ways & pl.lit(order is None))
        .then(pl.lit("ambiguous"))
    )
    telling = numeric & (day_first.is_null() != month_first.is_null())
    evidence = pl.when(telling).then(
        pl.when(month_first.is_null()).then(pl.lit(ORDERS[0])).otherwise(pl.lit(ORDERS[1]))
    )
    return (
        clock(parts, c("clock"))
        .with_columns(_day("c", "b", "a").alias(ORDERS[0]), _day("c", "a", "b").alias(ORDERS[1]))
        .with_columns(date=pl.coalesce(_day("a", "b", "c"), order or ORDERS[0], *ORDERS))
        .with_columns(
            fault=fault, evidence=pl.when(spoken & c("date").is_not_null()).then(evidence.otherwise(pl.lit("")))
        )
    )
