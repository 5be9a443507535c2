"""The changes that every contract column gets unless it says otherwise."""

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read.table import ASCII, TRIMMED
from feedgate.steps import Change


def default_changes(contract: Contract) -> list[Change]:
    columns = contract.columns.items()
    trim = Change(
        "trim",
        tuple(name for name, column in columns if column.trim),
        new=lambda text: text.str.strip_chars(),
        suspect=lambda text: text.str.strip_chars().str.len_bytes() != text.str.len_bytes(),
        needless=TRIMMED,
    )
    normalise = Change(
        "normalise",
        tuple(name for name, column in columns if column.normalise),
        new=lambda text: text.str.normalize("NFC"),
        suspect=_beyond_ascii,
        needless=ASCII,
    )
    return [trim, normalise]


def _beyond_ascii(text: pl.Expr) -> pl.Expr:
    return text.str.len_chars() != text.str.len_bytes()
