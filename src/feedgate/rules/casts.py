"""A column's type to its cast."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl

from feedgate.contract.model import Column, Contract
from feedgate.contract.origin import Invalid, Origin
from feedgate.results import Cause
from feedgate.rules import booleans, moments, numbers
from feedgate.steps import Cast, Evidence, Reading
from feedgate.words import quoted

_KINDS = {"integer": "number", "decimal": "number", "date": "moment", "datetime": "moment", "time": "moment"}


def cast_of(name: str, column: Column, contract: Contract, origin: Origin, detail: pl.Expr | None) -> Cast:
    read: Callable[[Evidence, bool], Reading] | None = None
    faults = {}
    if column.type in ("integer", "decimal", "number"):
        mark = column.decimal_mark or contract.file.decimal_mark
        read, faults = partial(numbers.read_number, column, mark), numbers.number_faults(column, mark)
    elif column.type == "boolean":
        read, faults = partial(booleans.read_boolean, column), booleans.boolean_faults(column)
    elif column.type != "string":
        with origin.at("columns", name, "timezone"):
            if column.timezone is not None:
                moments.check_timezone(column.timezone)
        with origin.at("columns", name, "format"):
            moments.check_formats(column)
            faults = moments.moment_faults(column)
        read = partial(moments.read_moment, column)
    # Whatever the column's level, a failed cast is an error: a warning would let the row pass with its value gone.
    causes = {
        fault: Cause("type", f"{name} {problem}.", fix, name, custom=detail is not None)
        for fault, (problem, fix) in faults.items()
    }
    missing = contract.missing if column.missing is None else column.missing
    strict = read is not None and not column.format and not column.true_values
    return Cast(
        name,
        _KINDS.get(column.type, column.type),
        tuple(text for text in missing if text),
        read,
        causes,
        detail,
        strict,
    )


def typed_values(texts: Sequence[str], column: Column) -> pl.Series:
    """Values that the contract gives for a column. They are written with a decimal point, and dates year first."""
    given = pl.DataFrame({"text": texts}, schema={"text": pl.String})
    reading: Reading
    if column.type == "string":
        return given["text"].str.normalize("NFC") if column.normalise else given["text"]
    if column.type == "boolean":
        reading = booleans.read_boolean(column, frozenset(), True)
    elif column.type in ("integer", "decimal", "number"):
        places = max((len(text.partition(".")[2]) for text in texts), default=0)
        reading = numbers.NumberReading(column.type, ".", True, min(places, 37) if column.type == "decimal" else 0)
    else:
        reading = moments.read_moment(column, frozenset(), True)._replace(zoned=bool(column.timezone))
    values = given.select(reading.quick(pl.col("text"))).to_series()
    if values.len() == given.height and not values.has_nulls():
        return values
    read = reading.careful(given.lazy()).collect()
    if (wrong := read.filter(pl.col("fault").is_not_null())).height:
        advice = {"date": " Write it like 2026-12-31.", "datetime": " Write it like 2026-12-31 14:30."}
        raise Invalid(
            f"{quoted(wrong['text'][0])} is not a value of the type {column.type}.{advice.get(column.type, '')}"
        )
    return read["value"]
