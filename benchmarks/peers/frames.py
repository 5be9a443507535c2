"""The file as Polars reads it for a peer. LEAN=1 leaves out the trimming and the test of decimal places."""

import os

import polars as pl

LEAN = bool(os.environ.get("LEAN"))


def scan(path: str) -> pl.LazyFrame:
    rows = pl.scan_csv(path, infer_schema=False, schema_overrides={"gift": pl.Boolean})
    if not LEAN:
        # A cast would round 1.999 to 2.00 in silence, so such a price is made one that fails.
        exact = pl.col("price").str.contains(r"^-?[0-9]+(?:\.[0-9]{1,2})?$")
        rows = rows.with_columns(pl.selectors.string().str.strip_chars())
        rows = rows.with_columns(price=pl.when(~exact).then(pl.lit("inexact")).otherwise("price"))
    return rows


def cast_date(*names: str) -> pl.Expr:
    return pl.col(names).str.to_date("%Y-%m-%d", strict=False, cache=False)
