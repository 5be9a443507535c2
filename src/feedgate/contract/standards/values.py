"""Bounds and listed values, as a feedgate contract and its SQL spell them."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from decimal import Decimal
from re import error as re_error
from typing import Any
from zoneinfo import ZoneInfo

from feedgate.contract.standards.dates import to_python
from feedgate.contract.standards.part import number_in

NUMBERS = ("integer", "decimal", "number")
MOMENTS = ("date", "datetime", "time")


def fits(number: Decimal, kind: str) -> bool:
    if kind == "integer":
        return -(2**63) <= number < 2**63
    whole, _, fraction = f"{number.copy_abs():f}".partition(".")
    return (
        len(whole) <= 309 and float(whole) < float("inf")
        if kind == "number"
        else len(whole) <= 18 and len(fraction) <= 20
    )


def spelled(text: str, column: Mapping[str, Any]) -> str | None:
    """None if the text is no value of the column's type."""
    kind = column.get("type", "string")
    if kind in NUMBERS:
        number = number_in(text.replace(",", ".") if column.get("decimal_mark") == "," else text)
        if number is None or not fits(number, kind):
            return None
        if kind == "integer":
            return str(int(number)) if number == int(number) else None
        return str(number) if kind == "number" and abs(number.adjusted()) > 20 else f"{number:f}"
    if kind == "boolean":
        sides = (
            side
            for side in ("true", "false")
            if text.lower() in (side, *map(str.lower, column.get(f"{side}_values", ())))
        )
        return next(sides, None)
    return _moment(text, kind, column) if kind in MOMENTS else text


def _moment(text: str, kind: str, column: Mapping[str, Any]) -> str | None:
    for form in (*map(to_python, column.get("format", ())), None):
        with suppress(ValueError, OverflowError, re_error):
            if kind == "time":
                clock = datetime.strptime(text, form).time() if form else time.fromisoformat(text)
                return None if clock.tzinfo else clock.isoformat()
            moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
            if kind == "date":
                return moment.date().isoformat() if moment.year >= 1000 and moment.time() == time.min else None
            return moment.isoformat() if moment.year >= 1000 and _in_utc(moment, column) else None
    return None


def _in_utc(moment: datetime, column: Mapping[str, Any]) -> datetime:
    zone = moment.tzinfo or (ZoneInfo(column["timezone"]) if "timezone" in column else UTC)
    return moment.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)


def sql_value(text: str, column: Mapping[str, Any]) -> str:
    kind = column.get("type", "string")
    if kind == "datetime":
        return f"TIMESTAMP '{_in_utc(datetime.fromisoformat(text), column)}'"
    if kind in MOMENTS:
        return f"{kind.upper()} '{text}'"
    return "'" + text.replace("'", "''") + "'" if kind == "string" else text
