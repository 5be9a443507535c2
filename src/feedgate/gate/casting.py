"""Type a chunk's columns: the usual spelling of each at once, and only what that leaves with care."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from feedgate import steps
from feedgate.gate.job import Known
from feedgate.steps import Cast, Reading


class Typed(NamedTuple):
    columns: dict[str, pl.Series]  # each column's text and value, under the names that steps use
    faults: list[tuple[Cast, str, pl.Series]]  # the rows with each fault
    known: Known


class _Cells(NamedTuple):
    """Those of a column's cells that one reading applies to. The others are null."""

    cast: Cast
    text: pl.Series
    typed: bool


def cast_all(
    texts: Mapping[str, pl.Series],
    casts: Sequence[Cast],
    typed: Mapping[str, pl.Series],
    known: Known,
    learn: bool = True,
) -> Typed:
    frame = pl.DataFrame([texts[cast.column].alias(steps.text(cast.column)) for cast in casts])
    frame = frame.select(_emptied(cast) for cast in casts)
    columns = {series.name: series for series in frame}
    pending = []
    for cast, text in zip(casts, frame, strict=True):
        columns[steps.value(cast.column)] = text.alias(steps.value(cast.column))
        if cast.read and (native := typed.get(cast.column)) is not None:
            nothing = pl.Series([None], dtype=pl.String)
            pending += [
                _Cells(cast, text.zip_with(native, nothing), True),
                _Cells(cast, text.zip_with(~native, nothing), False),
            ]
        elif cast.read:
            pending.append(_Cells(cast, text, False))

    known, faults = dict(known), {}
    while pending:
        readings = [_reading(cells, known) for cells in pending]
        values, found = _read(pending, readings)
        for index, (cells, value) in enumerate(zip(pending, values, strict=True)):
            name = steps.value(cells.cast.column)
            after_typed = index and pending[index - 1].cast is cells.cast
            columns[name] = (columns[name].fill_null(value) if after_typed else value).alias(name)
            words, faults[cells.cast.column, cells.typed] = found.get(index, ((), []))
            if learn:
                known[cells.cast.column] = known[cells.cast.column].union(words)
        # New evidence can change how a column is read, and then it is read again.
        again = {c.cast.column for c, reading in zip(pending, readings, strict=True) if _reading(c, known) != reading}
        pending = [cells for cells in pending if cells.cast.column in again]
    by_name = {cast.column: cast for cast in casts}
    return Typed(columns, [(by_name[name], *fault) for (name, _), found in faults.items() for fault in found], known)


def _emptied(cast: Cast) -> pl.Expr:
    text = pl.col(steps.text(cast.column))
    filled = text != ""
    return pl.when(filled & ~text.is_in(cast.missing) if cast.missing else filled).then(text)


def _reading(cells: _Cells, known: Known) -> Reading:
    assert cells.cast.read
    return cells.cast.read(known[cells.cast.column], cells.typed)


_Found = tuple[Sequence[str], list[tuple[str, pl.Series]]]


def _read(pending: Sequence[_Cells], readings: Sequence[Reading]) -> tuple[list[pl.Series], dict[int, _Found]]:
    """Each one's values and, by its index, its evidence and faults."""
    frame = pl.DataFrame([cells.text.alias(str(index)) for index, cells in enumerate(pending)])
    quick = (reading.quick(pl.col(str(index))).alias(str(index)) for index, reading in enumerate(readings))
    values = frame.lazy().with_columns(quick).collect(engine="in-memory").get_columns()
    # Columns that are read alike share one careful pass, which matters when there are hundreds.
    left: dict[Reading, dict[int, pl.Series]] = defaultdict(dict)
    for index, (cells, value) in enumerate(zip(pending, values, strict=True)):
        if value.null_count() > cells.text.null_count():
            left[readings[index]][index] = (value.is_null() & cells.text.is_not_null()).arg_true()

    found: dict[int, _Found] = {}
    for reading, columns in left.items():
        texts = pl.concat(
            [pending[index].text.gather(rows).alias("text") for index, rows in columns.items()]
        ).to_frame()
        distinct = reading.careful(texts.unique().lazy()).collect(engine="in-memory")
        distinct = distinct.with_columns(pl.when(pl.col("fault").is_null()).then("value"))
        read, start = texts.join(distinct, "text", "left", maintain_order="left"), 0
        for index, rows in columns.items():
            _, value, fault, evidence = (
                read[name].slice(start, rows.len()) for name in ("text", "value", "fault", "evidence")
            )
            start += rows.len()
            if value.null_count() < value.len():
                values[index] = values[index].scatter(rows, value)
            words = [word for text in evidence.unique() if text for word in text.split()]
            found[index] = words, [(name, rows.filter(fault == name)) for name in fault.unique() if name]
    return values, found
