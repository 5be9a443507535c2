"""A column's cells, from some of a block's records."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import polars as pl

from feedgate.read.table import KIND

TEXT = ""
_MOST_POWER = 3  # digits


class Cells(NamedTuple):
    first: tuple[int, int]  # the first record that has the key, and the key's place in it
    rows: pl.Series
    text: pl.Series
    kind: pl.Series | str  # of each cell, or of them all
    powers: bool  # a number may have an exponent

    @property
    def filled(self) -> bool:
        return self.text.null_count() < self.text.len()


def column(parts: Sequence[Cells], start: int, stop: int, height: int) -> tuple[pl.Series, pl.Series | str]:
    """The text and the kinds of some consecutive records, out of `height`. `parts` is not empty."""
    kinds = [part.kind for part in parts]
    alike = all(isinstance(kind, str) for kind in kinds) and len(set(kinds)) == 1
    text = pl.concat([part.text for part in parts])
    kind = kinds[0] if alike else pl.concat([_each_kind(part) for part in parts])
    if len(parts) == 1 and text.len() == height:
        return text[start:stop], kind if isinstance(kind, str) else kind[start:stop]
    rows = pl.concat([part.rows for part in parts])
    inside = rows.is_between(start, stop, closed="left").arg_true()
    places = inside.clear(stop - start).scatter(rows.gather(inside) - start, inside)
    return text.gather(places), kind if isinstance(kind, str) else kind.gather(places)


def _each_kind(part: Cells) -> pl.Series:
    if isinstance(part.kind, str):
        return pl.repeat(part.kind or None, part.text.len(), dtype=KIND, eager=True)
    return part.kind


def in_full(text: pl.Series, kind: pl.Series | str) -> pl.Series:
    """Numbers without their exponents. In other files one is a sign of lost digits, but JSON's numbers are exact."""
    rows = (text.str.contains(f"[eE][-+]?[0-9]{{1,{_MOST_POWER}}}$") & (kind == "number")).arg_true()
    return text.clone().scatter(rows, [f"{Decimal(own):f}" for own in text.gather(rows)]) if rows.len() else text
