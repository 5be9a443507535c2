"""Dates, datetimes and times: in a stated format, or in whichever spelling can be read only one way."""

from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import polars as pl

from feedgate.contract.model import Column
from feedgate.contract.origin import Invalid
from feedgate.rules import calendar
from feedgate.steps import Evidence
from feedgate.words import listed, quoted, suggestion

_ISO = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%dT%H:%M:%S%.f", "time": "%H:%M:%S%.f"}
_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-5][0-9](?:\.[0-9]{1,6})?"
_SAMPLE = datetime(2026, 12, 31, 14, 30, tzinfo=UTC)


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

    def quick(self, text: pl.Expr) -> pl.Expr:
        if self.formats:
            if self.type == "datetime":
                return _nothing(text, self.dtype)
            return _in_formats(text, self.formats, self.type)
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
            parts = self._stated_parts(texts)
        else:
            parts = calendar.clock(texts, c("text")) if self.type == "time" else calendar.moment(texts, self.order)
        if self.type == "time":
            fault: pl.Expr = pl.when(c("time").is_null() | c("offset").is_not_null()).then(pl.lit("spelling"))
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

    def _stated_parts(self, texts: pl.LazyFrame) -> pl.LazyFrame:
        """The same columns that `calendar` gives."""
        text, found = pl.col("text"), pl.col("found")
        if self.type != "datetime":
            nothing = pl.lit(None)
            found = _in_formats(text, self.formats, self.type)
            date, time = (found, nothing.cast(pl.Time)) if self.type == "date" else (nothing, found)
            parts = texts.with_columns(date=date, time=time, offset=nothing)
        else:
            tries = []
            for form in self.formats:
                moment = _full_year(_parsed(text, form))
                nanoseconds = text.str.to_datetime(form, time_unit="ns", strict=False).dt.nanosecond() % 1000
                time = (moment.dt.time().cast(pl.Int64) + nanoseconds.fill_null(0)).cast(pl.Time)
                offset = pl.lit(0 if _has_offset(form) else None, pl.Int64)
                tries.append(
                    pl.when(moment.is_not_null()).then(pl.struct(date=moment.dt.date(), time=time, offset=offset))
                )
            parts = texts.with_columns(found=pl.coalesce(tries)).with_columns(found.struct.unnest())
        read = pl.col("date").is_not_null()
        return parts.with_columns(
            fault=pl.when(~read).then(pl.lit("spelling")), evidence=pl.when(read).then(pl.lit(""))
        )

    def publish(self, value: pl.Series) -> pl.Series:
        return value.dt.replace_time_zone("UTC") if self.zoned else value

    def settled(self) -> dict[str, Any]:
        return {"date_order": self.order} if self.order else {}


def _nothing(text: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    return pl.when(False).then(text.str.len_bytes()).cast(dtype)


def _has_offset(form: str) -> bool:
    return any(code in form.replace("%%", "") for code in ("%z", "%:z", "%#z", "%+", "%s")) or form.endswith("Z")


def _parsed(text: pl.Expr, form: str) -> pl.Expr:
    return text.str.to_datetime(form, time_unit="us", strict=False, cache=False).dt.replace_time_zone(None)


def _full_year(moment: pl.Expr) -> pl.Expr:
    return pl.when(moment.dt.year().is_between(1000, 9999)).then(moment)


def _in_formats(text: pl.Expr, formats: tuple[str, ...], kind: str) -> pl.Expr:
    if kind == "time":
        return pl.coalesce(text.str.to_time(form, strict=False, cache=False) for form in formats)
    return pl.coalesce(_full_year(text.str.to_date(form, strict=False, cache=False)) for form in formats)


def _formats(column: Column) -> tuple[str, ...]:
    # Python writes a fraction as .%f, and lets %z match Z.
    return tuple(form.replace(".%f", "%.f").replace("%z", "%#z") for form in column.format)


def read_moment(column: Column, evidence: Evidence, typed: bool) -> MomentReading:
    orders = [order for order in calendar.ORDERS if order in evidence]
    formats = () if typed else _formats(column)
    zoned = (
        bool(column.timezone)
        or "zoned" in evidence
        or (column.type == "datetime" and any(map(_has_offset, column.format)))
    )
    unit: Literal["us", "ns"] = "ns" if "nanoseconds" in evidence else "us"
    return MomentReading(column.type, formats, column.timezone, orders[0] if len(orders) == 1 else None, zoned, unit)


def check_timezone(name: str) -> None:
    try:
        pl.select(pl.lit(_SAMPLE).dt.convert_time_zone(name))
    except pl.exceptions.PolarsError:
        from zoneinfo import available_timezones

        raise Invalid(f"Unknown time zone {quoted(name)}. {suggestion(name, sorted(available_timezones()))}") from None


def _written(form: str) -> str:
    return str(pl.select(pl.lit(_SAMPLE).dt.to_string(form.replace(".%f", "%.6f").replace("%#z", "%z"))).item())


def check_formats(column: Column) -> None:
    """A format must read back what it writes."""
    example = {"date": "%d/%m/%Y", "datetime": "%d/%m/%Y %H:%M", "time": "%H:%M"}[column.type]
    reading = read_moment(column, frozenset(), False)._replace(timezone=None)
    for given, form in zip(column.format, reading.formats, strict=True):
        try:
            one = reading._replace(formats=(form,), zoned=_has_offset(form))
            back = one.careful(pl.LazyFrame({"text": [_written(given)]})).collect()["value"].cast(pl.String).item()
        except pl.exceptions.PolarsError:
            back = None
        if not back or not back.startswith("14:" if column.type == "time" else "2026-12-31"):
            raise Invalid(f"{quoted(given)} can't be used to read a {column.type}. Use codes such as '{example}'.")


def moment_faults(column: Column) -> dict[str, tuple[str, str]]:
    noun = {"datetime": "date and time"}.get(column.type, column.type)
    usual = {"date": "2026-12-31", "datetime": "2026-12-31 14:30:00", "time": "14:30:00"}[column.type]
    example = listed([_written(form) for form in column.format], "or") or usual
    restate = f"Write it like {example}, or have the contract state its `format`"
    if column.timezone:
        zone = f"is a time that the clocks in {column.timezone} skip or show twice", "Add its offset, such as +01:00."
    else:
        problem = "has no time zone, while other values in the column have one"
        zone = problem, "Add its offset, such as +01:00 or Z, or have the contract state its `timezone`."
    return {
        "spelling": (f"is not a {noun}{' in the agreed format' if column.format else ''}", f"Write it like {example}."),
        "impossible": ("is not a day of the calendar", "Correct the day or the month."),
        "ambiguous": ("can be read two ways: its day and month can't be told apart", f"{restate}, such as '%d/%m/%Y'."),
        "year": ("has a year of two digits, so its century is unknown", f"{restate}, such as '%d/%m/%y'."),
        "serial": ("looks like a spreadsheet's day number, not a date", f"Format the cell as a date, like {example}."),
        "clock": ("has a time of day, but must be a date alone", f"Write it like {example}."),
        "zone": zone,
        "size": ("is outside the years 1678 to 2261, in a column with nanoseconds", "Send six decimal places at most."),
    }
