"""Notes and totals below a sheet's table, which have no label to be known by."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from math import isclose
from statistics import median_high
from typing import NamedTuple

import polars as pl

from feedgate.read import strays
from feedgate.read.sheets.top import Layout
from feedgate.read.stage import Batch, Staged
from feedgate.read.table import Place, Rows, Stray

TOTAL = tuple(
    cause._replace(problem=f"{cause.problem} It holds the sum of the rows above.", fix="Remove it from the sheet.")
    for cause in strays.TOTAL
)
_ROWS = 30


class _Line(NamedTuple):
    number: int
    texts: dict[int, str]  # the filled cells, by position
    kinds: dict[int, str | None]


def _rows(table: Staged, index: int) -> Rows:
    return table.reread(Place(index, 1, 0, 0))


def _last_lines(table: Staged, batches: int) -> list[_Line]:
    found: list[_Line] = []
    for index in reversed(range(batches)):
        rows = _rows(table, index)
        cells, own = rows.cells.tail(2 * _ROWS - len(found)), []
        kinds = {
            position: [kind] * cells.height if isinstance(kind, str) else kind.tail(cells.height).to_list()
            for position, kind in rows.typed.items()
        }
        for n, (line, *values) in enumerate(cells.rows()):
            texts = {position: text for position, text in enumerate(values) if text and text.strip()}
            own.append(_Line(line, texts, {at: kinds[at][n] if at in kinds else None for at in texts}))
        if len(found := own + found) == 2 * _ROWS:
            break
    return found


def _amount(text: pl.Expr) -> pl.Expr:
    """A number in a column of text is as it was shown."""
    digits = text.str.replace(r"^\(", "-").str.replace_all("[^-0-9.eE]", "")
    return text.cast(pl.Float64, strict=False).fill_null(digits.cast(pl.Float64, strict=False))


def _is_sum(line: _Line, table: Staged, batches: int, known: pl.Series) -> bool:
    amounts = []
    for index in range(batches):
        cells = _rows(table, index).cells.filter(pl.col("line") <= line.number, ~pl.col("line").is_in(known.implode()))
        amounts.append(cells.select(_amount(pl.col([str(position) for position in line.texts])).name.keep()))
    return any(
        own[-1] and (own.head(-1) != 0).sum() > 1 and isclose(own.head(-1).sum(), own[-1], rel_tol=1e-9)
        for own in pl.concat(amounts)
    )


def _notes(last: Sequence[_Line], body: Sequence[_Line], steady: set[int]) -> list[_Line]:
    """Nearly empty rows of words, if something shows that they are not just rows with little in them."""
    words = [line for line in last if line.texts and not any(line.kinds.values())]
    notes = list(takewhile(lambda line: line in words, reversed(last)))[::-1]
    typed = {position for line in body for position, kind in line.kinds.items() if kind}
    typed -= {position for line in body for position, kind in line.kinds.items() if not kind}
    before = [line.number for line in (*body, *last) if notes and line.number < notes[0].number]
    apart = bool(before) and max(before) + len(notes) < notes[-1].number
    odd = any(line.texts.keys() & typed or (steady and min(steady) not in line.texts) for line in notes)
    return notes if apart or (odd and len(notes) > 1) else []


def marked(batches: Sequence[Batch], table: Staged, layout: Layout) -> tuple[list[Batch], int | None]:
    """With such rows among their strays, and the line of the first."""
    lines = _last_lines(table, len(batches))
    sizes = [len(own) for line, own in layout.top.rows.items() if line > (layout.line or 0)]
    usual = median_high(sizes or [0])
    last = list(takewhile(lambda line: 2 * len(line.texts) <= usual, reversed(lines[-_ROWS:])))[::-1]
    body = lines[: len(lines) - len(last)]
    filled = Counter(position for line in body[:-1] for position in line.texts)
    steady = {position for position, count in filled.items() if count == len(body) - 1}
    looks = [stray.rows["line"] for batch in batches for stray in batch.rest.strays]
    known = pl.concat([pl.Series(dtype=pl.Int64), *looks])
    bare = [line for line in (*body[-1:], *last) if set(line.kinds.values()) == {"number"} and steady - set(line.texts)]
    totals = [line for line in bare[:3] if _is_sum(line, table, len(batches), known)]
    notes = _notes(last, body, steady)

    def among(batch: Batch) -> Batch:
        own = list(batch.rest.strays)
        for causes, found in ((TOTAL, totals), (strays.NOTE, notes)):
            labels = [(line.number, line.texts[min(line.texts)].strip('" \t')) for line in found]
            rows = pl.DataFrame(labels, {"line": pl.Int64, "label": pl.String}, orient="row")
            rows = rows.filter(
                pl.col("line").is_between(batch.first, batch.last), ~pl.col("line").is_in(known.implode())
            )
            own += [Stray(causes[0], causes[1], rows)] if rows.height else []
        return batch._replace(rest=batch.rest._replace(strays=own))

    ends = [line.number for line in (*totals, *notes)] + [line.number for line in last if line.number in known]
    return [among(batch) for batch in batches] if totals or notes else list(batches), min(ends, default=None)
