"""Blocks of bytes to columns of text."""

import polars as pl


def sliced(data: bytes, starts: pl.Series, sizes: pl.Series) -> pl.Series:
    """Null where the start is."""
    pieces = pl.lit(data).bin.slice(pl.col("start"), pl.col("size")).cast(pl.String)
    return pl.DataFrame({"start": starts, "size": sizes}).with_columns(piece=pieces)["piece"]
