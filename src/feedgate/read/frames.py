"""A Polars, pandas or Arrow frame, or a list of dicts, as a table. A row's line is its position, from 1."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from functools import cache, partial
from numbers import Number
from typing import Any, NamedTuple

import polars as pl

from feedgate.errors import FeedgateError
from feedgate.read.cells import as_csv, positions
from feedgate.read.table import KIND, Heading, Place, Rows
from feedgate.results import Cause
from feedgate.words import quoted

CHUNK_CELLS = 2_000_000
_READ_AS = {"format": "frame", "numbered_by": "row"}


class _Column(NamedTuple):
    name: str
    values: pl.Series
    typed: pl.Series | str | None  # the kind of its values; of each, where they are Python's objects


class Frame:
    causes: Sequence[Cause] = ()

    def __init__(self, source: Any) -> None:
        self._columns = _columns(source)
        self._height = self._columns[0].values.len() if self._columns else 0
        self.heading = Heading([column.name.strip() for column in self._columns], None, _READ_AS)
        self._raw = as_csv(len(self._columns))

    def sha256(self) -> None:
        return None

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        step = max(1, CHUNK_CELLS // max(1, len(self._columns)))
        for start in range(0, self._height, step):
            size = min(step, self._height - start)
            place = Place(start, size, start + 1, size)
            yield place, (start + size) / self._height, partial(self.reread, place)

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        def part(series: pl.Series) -> pl.Series:
            return series.slice(place.offset, place.size) if lines is None else series.gather(lines - 1)

        line = pl.int_range(place.line, place.line + place.lines, eager=True) if lines is None else lines
        names = positions(len(self._columns))
        texts = [_text(part(column.values)).alias(name) for name, column in zip(names, self._columns, strict=True)]
        kinds = {position: column.typed for position, column in enumerate(self._columns) if column.typed is not None}
        typed = {position: kind if isinstance(kind, str) else part(kind) for position, kind in kinds.items()}
        return Rows(pl.DataFrame([line.alias("line"), *texts]), line.len(), typed=typed, raw=self._raw)


def _columns(source: Any) -> list[_Column]:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame):
        if levels := [name for name in source.index.names if name is not None and name not in source.columns]:
            source = source.reset_index(levels)
        return [_of_pandas(str(name), values) for name, values in source.items()]
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        source = pl.DataFrame(source)
    if isinstance(source, pl.DataFrame):
        return [_of_series(series) for series in source]
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        keys = dict.fromkeys(key for row in source for key in row)
        return [_of_objects(str(key), [row.get(key) for row in source]) for key in keys]
    kinds = "a path, a Polars, pandas or Arrow frame, or a list of dicts"
    raise FeedgateError(f"Can't check this {type(source).__name__}. Give {kinds}.")


def _of_pandas(name: str, values: Any) -> _Column:
    # Polars can't take periods, intervals, sparse columns or mixed categories.
    if not re.match(r"u?int\d|float\d|bool|str|datetime64", str(values.dtype), re.IGNORECASE):
        objects = values.astype(object)
        return _of_objects(name, objects.where(objects.notna(), None).tolist())
    return _of_series(pl.Series(name, pl.from_pandas(values)))


def _of_series(series: pl.Series) -> _Column:
    dtype = series.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Duration, pl.Binary):
        return _of_objects(series.name, series.to_list())
    kinds = {"number": dtype.is_numeric(), "moment": dtype.is_temporal(), "boolean": dtype == pl.Boolean}
    return _Column(series.name, series, next((kind for kind, fits in kinds.items() if fits), None))


def _of_objects(name: str, values: list[Any]) -> _Column:
    try:
        texts = pl.Series(
            [value if value is None or type(value) is str else _spelled(value) for value in values], dtype=pl.String
        )
    except UnicodeError:
        raise FeedgateError(f"The column {quoted(name)} holds bytes or text that are not valid UTF-8.") from None
    kinds = pl.Series([_kind(value.__class__) for value in values], dtype=KIND)
    return _Column(name, texts, kinds if kinds.count() else None)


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

        return json.dumps(value, ensure_ascii=False, default=str)
    # Records that come from pandas mark an empty cell in these ways.
    return None if str(value) in ("nan", "NaT", "<NA>") and not isinstance(value, str) else str(value)


def _text(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        # pandas turns a column of whole numbers into floats as soon as one cell is empty.
        return values.cast(pl.String).str.strip_suffix(".0")
    return values.dt.to_string("iso") if values.dtype in (pl.Datetime, pl.Time) else values.cast(pl.String)
