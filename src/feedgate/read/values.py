"""Columns of typed values, as frames and Parquet have them, to cells of text."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from functools import cache
from numbers import Number
from typing import Any

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read import limits
from feedgate.read.cells import as_csv
from feedgate.read.table import KIND, Flaw, Refused, Rows
from feedgate.results import rejection
from feedgate.words import loose

Values = pl.Series | list[Any]  # Python's own objects can differ in kind from one cell to the next


def flattened(name: str, values: Values, contract: Contract, depth: int = 0) -> Iterator[tuple[str, Values]]:
    """Nested fields as columns with dotted names. One that the contract itself names stays whole."""
    if depth > limits.NESTING:
        problem = f"Fields are nested more than {limits.NESTING} deep, which is the limit."
        raise Refused(rejection("unreadable", problem, "Send a flatter table."))
    fields: Mapping[Any, Values] = {}
    if isinstance(values, pl.Series):
        fields = {own.name: own for own in values.struct.unnest()} if values.dtype == pl.Struct else {}
    elif all(value is None or isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for value in values for key in value or ())
        fields = {key: [value.get(key) if value else None for value in values] for key in keys}
    spellings = (text for own, column in contract.columns.items() for text in (own, *column.aliases))
    if not fields or loose(name) in map(loose, spellings):
        yield name, values
        return
    for key, own in fields.items():
        yield from flattened(f"{name}.{key}", own, contract, depth + 1)


def not_text(position: int) -> Flaw:
    return Flaw(position, "encoding", "holds bytes that are not UTF-8 text", "Send it as text.")


def as_rows(line: pl.Series, columns: Sequence[Values]) -> Rows:
    cells = [line.alias("line")]
    typed: dict[int, pl.Series | str] = {}
    flaws: dict[Flaw, pl.Series] = {}
    for position, values in enumerate(columns):
        kinds: pl.Series | str | None
        if isinstance(values, pl.Series) and values.dtype == pl.Binary and _are_uuids(values):
            values = values.bin.encode("hex").str.replace("^(.{8})(.{4})(.{4})(.{4})", "${1}-${2}-${3}-${4}-")
        if isinstance(values, pl.Series) and not (values.dtype.is_nested() or values.dtype in _BY_PYTHON):
            text, kinds = _text(values), _kind_of(values.dtype)
        else:
            objects = values.to_list() if isinstance(values, pl.Series) else values
            text, kinds, wrong = _of_objects(objects)
            flaws |= {not_text(position): line.gather(wrong)} if wrong else {}
        cells.append(text.alias(str(position)))
        typed |= {} if kinds is None else {position: kinds}
    return Rows(pl.DataFrame(cells), line.len(), typed=typed, raw=as_csv(len(columns)), flaws=flaws)


_BY_PYTHON = (pl.Object, pl.Duration, pl.Binary)


def _are_uuids(values: pl.Series) -> bool:
    """Polars gives Parquet's UUIDs as bare bytes. Text of just their length has only printable characters."""
    if not (values.bin.size() == 16).all():
        return False
    texts = (own.decode(errors="surrogateescape") for own in values.drop_nulls().head(100))
    return not all(text.isprintable() for text in texts)


def _kind_of(dtype: pl.DataType) -> str | None:
    kinds = {"number": dtype.is_numeric(), "moment": dtype.is_temporal(), "boolean": dtype == pl.Boolean}
    return next((kind for kind, fits in kinds.items() if fits), None)


def _text(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        # pandas turns a column of whole numbers into floats as soon as one cell is empty.
        return values.cast(pl.String).str.strip_suffix(".0")
    if values.dtype == pl.Date and values.len() > 1000 and (days := values.unique()).len() * 4 < values.len():
        return values.replace_strict(days, days.cast(pl.String))  # writing a date costs far more than looking it up
    return values.dt.to_string("iso") if values.dtype in (pl.Datetime, pl.Time) else values.cast(pl.String)


def _of_objects(values: list[Any]) -> tuple[pl.Series, pl.Series | None, list[int]]:
    """The texts, their kinds, and the rows whose bytes are not text."""
    wrong = []
    try:
        spelled = [value if value is None or type(value) is str else _spelled(value) for value in values]
        texts = pl.Series(spelled, dtype=pl.String)
    except UnicodeError:
        data = [own if own is None or isinstance(own, bytes) else _bytes(own) for own in values]
        spelled = [None if own is None else own.decode(errors="backslashreplace") for own in data]
        wrong = [
            row for row, (own, text) in enumerate(zip(data, spelled, strict=True)) if text and own != text.encode()
        ]
        texts = pl.Series(spelled, dtype=pl.String)
    kinds = pl.Series([_kind(value.__class__) for value in values], dtype=KIND)
    return texts, kinds if kinds.count() else None, wrong


def _bytes(value: Any) -> bytes | None:
    text = _spelled(value)
    return None if text is None else text.encode(errors="surrogatepass")


@cache
def _kind(of: type) -> str | None:
    kinds: dict[str, tuple[type, ...]] = {"boolean": (bool,), "number": (Number,), "moment": (date, time)}
    return next((kind for kind, types in kinds.items() if issubclass(of, types)), None)


def _spelled(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value == value:
        return str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, list | dict):
        import json

        return json.dumps(value, ensure_ascii=False, default=str, separators=(",", ":"))
    # Records that come from pandas mark an empty cell in these ways.
    return None if str(value) in ("nan", "NaT", "<NA>") and not isinstance(value, str) else str(value)
