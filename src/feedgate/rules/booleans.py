"""True and false, as people and spreadsheets spell them."""

from typing import Any, NamedTuple

import polars as pl

from feedgate.contract.model import Column
from feedgate.steps import Evidence, Sample
from feedgate.words import listed

_TRUE = ("true", "t", "yes", "y", "1", "on", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "1.0")
_FALSE = ("false", "f", "no", "n", "0", "off", "falsch", "nein", "faux", "non", "falso", "0.0")


class BooleanReading(NamedTuple):
    true: tuple[str, ...]
    false: tuple[str, ...]

    @property
    def dtype(self) -> pl.DataType:
        return pl.Boolean()

    def quick(self, text: pl.Expr, sample: Sample | None = None) -> pl.Expr:
        true = text == self.true[0]
        return pl.when(true | (text == self.false[0])).then(true)

    def careful(self, texts: pl.LazyFrame) -> pl.LazyFrame:
        meanings = {text.lower(): text in self.true for text in (*self.true, *self.false)}
        value = pl.col("text").str.to_lowercase().replace_strict(meanings, default=None, return_dtype=pl.Boolean)
        return texts.with_columns(value=value).with_columns(
            fault=pl.when(pl.col("value").is_null()).then(pl.lit("spelling")), evidence=pl.lit("")
        )

    def publish(self, value: pl.Series) -> pl.Series:
        return value

    def settled(self) -> dict[str, Any]:
        return {}


def read_boolean(column: Column, _: Evidence, typed: bool) -> BooleanReading:
    if not column.true_values:
        return BooleanReading(_TRUE, _FALSE)
    return BooleanReading(column.true_values + ("true",) * typed, column.false_values + ("false",) * typed)


def boolean_faults(column: Column) -> dict[str, tuple[str, str]]:
    spellings = (*column.true_values, *column.false_values) or ("true", "false", "yes", "no", "1", "0")
    return {"spelling": ("is neither true nor false", f"Write {listed(spellings, 'or')}.")}
