"""A value's shape: `A` for a capital, `a` for any other letter, `9` for a digit, and all else as it is."""

import string

import polars as pl

ASCII_CLASSES = {"A": string.ascii_uppercase, "a": string.ascii_lowercase, "9": string.digits}
_OTHER_CLASSES = {"A": r"\p{Lu}\p{Lt}", "a": r"\p{Ll}\p{Lm}\p{Lo}", "9": r"\p{N}"}


def mask(text: pl.Expr) -> pl.Expr:
    # One table look-up for ASCII leaves the slower patterns nothing to do in most values.
    text = text.str.replace_many({old: new for new, olds in ASCII_CLASSES.items() for old in olds})
    for symbol, members in _OTHER_CLASSES.items():
        text = text.str.replace_all(rf"[{members}--\x00-\x7f]", symbol)
    return text


def mask_of(text: str) -> str:
    return str(pl.select(mask(pl.lit(text))).item())
