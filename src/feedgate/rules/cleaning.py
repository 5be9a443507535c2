"""The changes that every contract column gets unless it says otherwise."""

from collections.abc import Collection

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read.table import ASCII
from feedgate.steps import Change


def default_changes(contract: Contract) -> list[Change]:
    trimmed = tuple(name for name, column in contract.columns.items() if column.trim)
    composed = tuple(name for name, column in contract.columns.items() if column.normalise)
    return [
        Change("trim", trimmed, lambda text: text.str.strip_chars(), _may_be_padded),
        Change("normalise", composed, lambda text: text.str.normalize("NFC"), _may_be_decomposed),
    ]


def _may_be_padded(text: pl.Expr, traits: Collection[str]) -> pl.Expr:
    last = text.cast(pl.Binary).bin.get(-1, null_on_oob=True)
    if ASCII in traits:
        return (text < "!") | (last <= 0x20)
    # Taken as signed, the bytes of other characters are low too.
    return (text < "!") | (text >= "\x85") | (last.cast(pl.Int8, wrap_numerical=True) <= 0x20)


def _may_be_decomposed(text: pl.Expr, traits: Collection[str]) -> pl.Expr | None:
    return None if ASCII in traits else text.str.len_chars() != text.str.len_bytes()
