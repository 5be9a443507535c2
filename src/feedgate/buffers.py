"""Make columns of text without copying their bytes."""

import polars as pl


def sliced(data: bytes, starts: pl.Series, sizes: pl.Series) -> pl.Series:
    """Null where the start is."""
    pieces = pl.lit(data).bin.slice(pl.col("start"), pl.col("size")).cast(pl.String)
    return pl.DataFrame({"start": starts, "size": sizes}).with_columns(piece=pieces)["piece"]


def patched(texts: pl.Series, rows: pl.Series, new: pl.Series) -> pl.Series:
    """`scatter` would copy every text."""
    order = pl.int_range(texts.len() + new.len(), dtype=pl.UInt32, eager=True)
    return pl.concat([texts, new]).gather(order.head(texts.len()).scatter(rows, order.slice(texts.len())))
