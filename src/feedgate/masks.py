"""A value's shape: `A` for a capital, `a` for any other letter, `9` for a digit, and all else as it is."""

import string

import polars as pl

from feedgate.buffers import sliced

ASCII_CLASSES = {"A": string.ascii_uppercase, "a": string.ascii_lowercase, "9": string.digits}
_OTHER_CLASSES = {"A": r"\p{Lu}\p{Lt}", "a": r"\p{Ll}\p{Lm}\p{Lo}", "9": r"\p{N}"}
_TABLE = bytes.maketrans(
    "".join(ASCII_CLASSES.values()).encode(),
    "".join(symbol * len(members) for symbol, members in ASCII_CLASSES.items()).encode(),
)


def masked(texts: pl.Series) -> pl.Series:
    # Translating all the text as one block of bytes is ten times as fast as Polars' own replacing.
    data: bytes = texts.str.join("").cast(pl.Binary).item().translate(_TABLE)
    sizes = texts.str.len_bytes().cast(pl.Int64)
    shapes = sliced(data, sizes.cum_sum() - sizes, sizes).alias(texts.name)
    if not data.isascii():
        for symbol, members in _OTHER_CLASSES.items():
            shapes = shapes.str.replace_all(rf"[{members}--\x00-\x7f]", symbol)
    return shapes


def mask(text: pl.Expr) -> pl.Expr:
    return text.map_batches(masked, pl.String, is_elementwise=True)


def mask_of(text: str) -> str:
    return str(masked(pl.Series([text])).item())
