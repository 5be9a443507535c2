"""A Polars, pandas or Arrow frame, or a list of dicts, as a document."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from feedgate.contract.model import Contract
from feedgate.errors import FeedgateError
from feedgate.read.sliced import Sliced
from feedgate.read.table import Header, Table
from feedgate.read.values import Values, flattened


class Frame:
    def __init__(self, source: Any) -> None:
        self._columns = _columns(source)

    def headers(self, contract: Contract) -> Sequence[Header]:
        return [Header(self.table(contract).heading.names)]

    def table(self, contract: Contract) -> Table:
        columns = [own for name, values in self._columns for own in flattened(name, values, contract)]
        height = len(columns[0][1]) if columns else 0
        return Sliced("frame", columns, height, lambda start, size: [own[start : start + size] for _, own in columns])


def _columns(source: Any) -> list[tuple[str, Values]]:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame):
        if levels := [name for name in source.index.names if name is not None and name not in source.columns]:
            source = source.reset_index(levels)
        return [(str(name), _of_pandas(values)) for name, values in source.items()]
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    elif hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        source = pl.DataFrame(source)
    if isinstance(source, pl.DataFrame):
        return [(series.name, series) for series in source]
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        keys = dict.fromkeys(key for row in source for key in row)
        return [(str(key), [row.get(key) for row in source]) for key in keys]
    kinds = "a path, a Polars, pandas or Arrow frame, or a list of dicts"
    raise FeedgateError(f"Can't check this {type(source).__name__}. Give {kinds}. `check_all` takes several.")


def _of_pandas(values: Any) -> Values:
    # Polars can't take periods, intervals, sparse columns or mixed categories.
    if not re.match(r"u?int\d|float\d|bool|str|datetime64", str(values.dtype), re.IGNORECASE):
        objects = values.astype(object)
        return list(objects.where(objects.notna(), None))
    return pl.Series(pl.from_pandas(values))
