"""Type a chunk's columns: the usual spelling of each at once, and only what that leaves with care."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import polars as pl

from feedgate import steps
from feedgate.gate.job import Known
from feedgate.steps import Cast, Reading

SAMPLED_FROM = 80_000  # rows
_SAMPLE = 10_000
_FEW = 20


class Typed(NamedTuple):
    columns: dict[str, pl.Series]  # each column's text and value, under the names that steps use
    faults: list[tuple[Cast, str, pl.Series]]  # the rows with each fault
    known: Known


class Usual(NamedTuple):
    """A quick reading of some text."""

    reading: Reading
    text: pl.Series
    value: pl.Series
    left: pl.Series  # the rows that it could not read


class _Cells(NamedTuple):
    """Those of a column's cells that one reading applies to. The others are null."""

    cast: Cast
    text: pl.Series
    typed: bool

    def reading(self, known: Known) -> Reading:
        assert self.cast.read
        return self.cast.read(known[self.cast.column], self.typed)


class _Careful(NamedTuple):
    value: pl.Series
    evidence: Sequence[str] = ()
    faults: Sequence[tuple[str, pl.Series]] = ()


def read_usual(texts: Sequence[tuple[Reading, pl.Series]]) -> list[Usual]:
    if not texts:
        return []
    frame = pl.DataFrame([text.alias(str(index)) for index, (_, text) in enumerate(texts)])
    if frame.height >= SAMPLED_FROM:
        step = 1 + frame.height // _SAMPLE
        quick = [
            reading.quick(pl.col(str(index)), partial(text.gather_every, step)).alias(str(index))
            for index, (reading, text) in enumerate(texts)
        ]
    else:
        names: dict[Reading, list[str]] = defaultdict(list)
        for index, (reading, _) in enumerate(texts):
            names[reading].append(str(index))
        quick = [reading.quick(pl.col(own)).name.keep() for reading, own in names.items()]
    values = frame.lazy().with_columns(quick).collect(engine="in-memory")
    none = pl.Series(dtype=pl.get_index_type())
    return [
        Usual(
            reading,
            text,
            value,
            (value.is_null() & text.is_not_null()).arg_true() if value.null_count() > text.null_count() else none,
        )
        for (reading, text), value in zip(texts, values, strict=True)
    ]


def emptied(texts: Mapping[str, pl.Series], casts: Sequence[Cast]) -> dict[str, pl.Series]:
    """The columns of these casts that hold a text that means an empty cell, with null in its place."""
    if not casts:
        return {}

    def filled(text: pl.Expr, cast: Cast) -> pl.Expr:
        return pl.when(~text.is_in(["", *cast.missing]) if cast.missing else text != "").then(text)

    frame = pl.DataFrame([texts[cast.column].alias(str(index)) for index, cast in enumerate(casts)])
    frame = frame.select(filled(pl.col(str(index)), cast) for index, cast in enumerate(casts))
    pairs = zip(casts, frame, strict=True)
    return {cast.column: text for cast, text in pairs if text.null_count() > texts[cast.column].null_count()}


def cast_all(
    texts: Mapping[str, pl.Series],
    casts: Sequence[Cast],
    typed: Mapping[str, pl.Series | None],
    known: Known,
    done: Mapping[str, Usual],
    learn: bool = True,
) -> Typed:
    """`typed` marks the cells that the source typed, or is None for a whole column of them.

    `done` are quick readings made earlier, which serve where the text and the reading are still the same.
    """
    columns = {}
    pending = []
    for cast in casts:
        text = texts[cast.column]
        for form in (steps.text, steps.value):
            columns[form(cast.column)] = text.alias(form(cast.column))
        if cast.read and (native := typed.get(cast.column)) is not None:
            nothing = text.clear(1)
            pending += [_Cells(cast, text.zip_with(native == own, nothing), own) for own in (True, False)]
        elif cast.read:
            pending.append(_Cells(cast, text, cast.column in typed))

    known = dict(known)
    faults = {}
    while pending:
        usual = _usual(pending, known, done)
        for cells, (value, evidence, found) in zip(pending, _read_carefully(usual), strict=True):
            name = cells.cast.column
            if (native := typed.get(name)) is not None and not cells.typed:
                value = columns[steps.value(name)].zip_with(native, value)
            columns[steps.value(name)] = value.alias(steps.value(name))
            faults[name, cells.typed] = [(cells.cast, fault, rows) for fault, rows in found]
            known[name] = known[name].union(evidence if learn else ())
        # New evidence can change how a column is read, and then it is read again.
        again = {
            cells.cast.column for cells, own in zip(pending, usual, strict=True) if cells.reading(known) != own.reading
        }
        pending = [cells for cells in pending if cells.cast.column in again]
    return Typed(columns, [fault for found in faults.values() for fault in found], known)


def _usual(pending: Sequence[_Cells], known: Known, done: Mapping[str, Usual]) -> list[Usual]:
    wanted = [(cells.reading(known), cells.text) for cells in pending]
    ready = {
        index: usual
        for index, (cells, (reading, text)) in enumerate(zip(pending, wanted, strict=True))
        if (usual := done.get(cells.cast.column)) and usual.text is text and usual.reading == reading
    }
    fresh = iter(read_usual([pair for index, pair in enumerate(wanted) if index not in ready]))
    return [ready.get(index) or next(fresh) for index in range(len(wanted))]


def _read_carefully(columns: Sequence[Usual]) -> list[_Careful]:
    # Columns that are read alike share one pass, which matters when there are hundreds.
    alike = defaultdict(list)
    for index, usual in enumerate(columns):
        if usual.left.len():
            alike[usual.reading].append(index)
    results = [_Careful(usual.value) for usual in columns]
    for reading, indexes in alike.items():
        texts = pl.concat([columns[n].text.gather(columns[n].left).alias("text") for n in indexes]).to_frame()
        distinct = texts["text"].unique()
        if distinct.len() <= _FEW and distinct.str.len_bytes().sum() <= 50 * _FEW:
            meanings = _remembered(reading, frozenset(distinct)).lazy()
        else:
            meanings = _meanings(reading, distinct)
        read = texts.lazy().join(meanings, "text", "left", maintain_order="left").collect(engine="in-memory")
        start = 0
        for index in indexes:
            _, _, value, rows = columns[index]
            own = read.slice(start, rows.len())
            start += rows.len()
            if own["value"].null_count() < own.height:
                value = value.clone().scatter(rows, own["value"])
            words = [word for text in own["evidence"].unique().to_list() if text for word in text.split()]
            names = own["fault"].unique().to_list()
            faults = [(name, rows if len(names) == 1 else rows.filter(own["fault"] == name)) for name in names if name]
            results[index] = _Careful(value, words, faults)
    return results


def _meanings(reading: Reading, texts: pl.Series) -> pl.LazyFrame:
    return reading.careful(texts.to_frame("text").lazy()).with_columns(pl.when(pl.col("fault").is_null()).then("value"))


@lru_cache(maxsize=64)
def _remembered(reading: Reading, texts: frozenset[str]) -> pl.DataFrame:
    """The same few odd texts, such as N/A, tend to stand in every chunk."""
    return _meanings(reading, pl.Series(list(texts), dtype=pl.String)).collect(engine="in-memory")
