"""Dates, datetimes and times: in a stated format, or in whichever spelling can be read only one way."""

from typing import Any, Literal, NamedTuple

import polars as pl

from feedgate.contract.model import Column
from feedgate.contract.origin import Invalid
from feedgate.rules import calendar, formats
from feedgate.steps import Evidence, Sample
from feedgate.words import listed, quoted, suggestion

_ISO = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%dT%H:%M:%S%.f", "time": "%H:%M:%S%.f"}
_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-5][0-9](?:\.[0-9]{1,6})?"


class MomentReading(NamedTuple):
    """Datetimes are held with no zone. Where they have one, they are in UTC, and get it back when published."""

    type: str
    formats: tuple[str, ...]
    timezone: str | None
    order: str | None  # day-first or month-first; None while the evidence is for both or for neither
    zoned: bool
    unit: Literal["us", "ns"]

    @property
    def dtype(self) -> pl.DataType:
        return {"date": pl.Date(), "time": pl.Time()}.get(self.type) or pl.Datetime(self.unit)

    def quick(self, text: pl.Expr, sample: Sample | None = None) -> pl.Expr:
        if sample and (days := (some := sample().drop_nulls()).unique()).len() * 6 < some.len():
            # Looking a day up is quicker than parsing it again.
            values = pl.select(self.quick(pl.lit(days))).to_series()
            return pl.lit(values).gather(text.cast(pl.Enum(days), strict=False).to_physical())
        if self.formats:
            simple = len(self.formats) == 1 and self.type != "datetime"
            return formats.parsed(text, self.formats[0], self.type) if simple else _nothing(text, self.dtype)
        if self.type == "date":
            # %Y would take 24 for the year 24, and passes over spaces and signs.
            plain = (text.str.len_bytes() == 10) & (text >= "1")
            return pl.when(plain).then(text.str.to_date(_ISO["date"], strict=False, cache=False))
        if self.type == "time":
            return pl.when(text.str.contains(f"^{_CLOCK}$")).then(
                text.str.to_time(_ISO["time"], strict=False, cache=False)
            )
        if self.unit == "ns":
            return _nothing(text, self.dtype)
        spelled = text.str.replace(" ", "T", literal=True)
        shape = f"^[1-9][0-9]{{3}}-[0-9]{{2}}-[0-9]{{2}}[T ]{_CLOCK}"
        local = pl.when(text.str.contains(f"{shape}$")).then(_parsed(spelled, _ISO["datetime"]))
        if not self.zoned:
            return local
        offset = text.str.contains(shape + "(?:Z|[-+](?:0[0-9]|1[0-4]):[0-5][0-9])$")
        instant = pl.when(offset).then(_parsed(spelled, _ISO["datetime"] + "%#z"))
        return pl.coalesce(instant, self._from_zone(local)) if self.timezone else instant

    def _from_zone(self, local: pl.Expr) -> pl.Expr:
        zoned = local.dt.replace_time_zone(self.timezone, ambiguous="null", non_existent="null")
        return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)

    def careful(self, texts: pl.LazyFrame) -> pl.LazyFrame:
        c = pl.col
        if self.formats:
            parts = formats.stated_parts(texts, self.formats, self.type)
        else:
            parts = calendar.clock(texts, c("text")) if self.type == "time" else calendar.moment(texts, self.order)
        if self.type == "time":
            fault: pl.Expr = pl.when(c("time").is_null() | c("offset").is_not_null()).then(pl.lit("spelling"))
            fault = pl.coalesce("fault", fault) if self.formats else fault
            return parts.select("text", value="time", fault=fault, evidence=pl.lit(""))
        if self.type == "date":
            fault = pl.when(c("time") != pl.time(0)).then(pl.lit("clock"))
            return parts.select("text", value="date", fault=pl.coalesce("fault", fault), evidence="evidence")

        time = c("time").fill_null(pl.time(0))
        storable = c("date").dt.year().is_between(1678, 2261) if self.unit == "ns" else pl.lit(True)
        local = pl.when(storable).then("date").cast(self.dtype) + time.cast(pl.Duration("ns")).cast(
            pl.Duration(self.unit)
        )
        shifted = local - pl.duration(minutes=c("offset"), time_unit=self.unit)
        bare = self._from_zone(local) if self.timezone else pl.lit(None, self.dtype) if self.zoned else local
        real = c("evidence").is_not_null()
        evidence = [
            c("evidence"),
            pl.when(real & c("offset").is_not_null()).then(pl.lit("zoned")),
            pl.when(real & (time.dt.nanosecond() % 1000 != 0)).then(pl.lit("nanoseconds")),
        ]
        fault = pl.when(~storable).then(pl.lit("size")).when(c("value").is_null()).then(pl.lit("zone"))
        return parts.with_columns(value=pl.coalesce(shifted, bare)).select(
            "text",
            "value",
            fault=pl.coalesce("fault", fault),
            evidence=pl.concat_str(evidence, separator=" ", ignore_nulls=True),
        )

    def publish(self, value: pl.Series) -> pl.Series:
        return value.dt.replace_time_zone("UTC") if self.zoned else value

    def settled(self) -> dict[str, Any]:
        return {"date_order": self.order} if self.order else {}


def _nothing(text: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    return pl.when(False).then(text.str.len_bytes()).cast(dtype)


def _parsed(text: pl.Expr, form: str) -> pl.Expr:
    return text.str.to_datetime(form, time_unit="us", strict=False, cache=False).dt.replace_time_zone(None)


def read_moment(column: Column, evidence: Evidence, typed: bool) -> MomentReading:
    orders = [order for order in calendar.ORDERS if order in evidence]
    stated = () if typed else column.format
    zoned = (
        bool(column.timezone)
        or "zoned" in evidence
        or (column.type == "datetime" and any(map(formats.has_offset, column.format)))
    )
    unit: Literal["us", "ns"] = "ns" if "nanoseconds" in evidence else "us"
    return MomentReading(column.type, stated, column.timezone, orders[0] if len(orders) == 1 else None, zoned, unit)


def check_timezone(name: str) -> None:
    try:
        pl.select(pl.lit(formats.SAMPLE).dt.convert_time_zone(name))
    except pl.exceptions.PolarsError:
        from zoneinfo import available_timezones

        raise Invalid(f"Unknown time zone {quoted(name)}. {suggestion(name, sorted(available_timezones()))}") from None


def check_formats(column: Column) -> None:
    """A format must read back what it writes."""
    example = {"date": "%d/%m/%Y", "datetime": "%d/%m/%Y %H:%M", "time": "%H:%M"}[column.type]
    reading = read_moment(column, frozenset(), False)._replace(timezone=None)
    for form in column.format:
        formats.refuse_unsafe(form)
        try:
            one = reading._replace(formats=(form,), zoned=formats.has_offset(form))
            back = (
                one.careful(pl.LazyFrame({"text": [formats.example(form)]})).collect()["value"].cast(pl.String).item()
            )
        except pl.exceptions.PolarsError:
            back = None
        if not back or not back.startswith("14:" if column.type == "time" else "2026-12-31"):
            raise Invalid(f"{quoted(form)} can't be used to read a {column.type}. Use codes such as '{example}'.")


def moment_faults(column: Column) -> dict[str, tuple[str, str]]:
    noun = {"datetime": "date and time"}.get(column.type, column.type)
    usual = {"date": "2026-12-31", "datetime": "2026-12-31 14:30:00", "time": "14:30:00"}[column.type]
    example = listed([formats.example(form) for form in column.format], "or") or usual
    restate = f"Write it like {example}, or have the contract state its `format`"
    if column.timezone:
        zone = f"is a time that the clocks in {column.timezone} skip or show twice", "Add its offset, such as +01:00."
    else:
        problem = "has no time zone, while other values in the column have one"
        zone = problem, "Add its offset, such as +01:00 or Z, or have the contract state its `timezone`."
    return {
        "spelling": (f"is not a {noun}{' in the agreed format' if column.format else ''}", f"Write it like {example}."),
        "two formats": (
            "can be read two ways: more than one agreed format fits it",
            "Have the contract keep just one of them.",
        ),
        "impossible": ("is not a day of the calendar", "Correct the day or the month."),
        "ambiguous": ("can be read two ways: its day and month can't be told apart", f"{restate}, such as '%d/%m/%Y'."),
        "year": ("has a year of two digits, so its century is unknown", f"{restate}, such as '%d/%m/%y'."),
        "serial": ("looks like a spreadsheet's day number, not a date", f"Format the cell as a date, like {example}."),
        "clock": ("has a time of day, but must be a date alone", f"Write it like {example}."),
        "zone": zone,
        "size": ("is outside the years 1678 to 2261, in a column with nanoseconds", "Send six decimal places at most."),
    }
