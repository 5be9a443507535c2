"""The quick way through XML. One pattern proves that a block is regular, and Polars then splits it at its tags."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from feedgate.read.sheets.book import damaged

_ENTITY = r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});"
_NAMED = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
CHARACTERS = rf"(?:[^<>&\x00-\x08\x0b-\x1f]|{_ENTITY})*"
ATTRIBUTES = rf'(?: [A-Za-z][A-Za-z0-9:-]*="(?:[^<>&"\x00-\x1f]|{_ENTITY})*")* ?'
GAP = r"[ \t\n]*"
TAG, AFTER = pl.col("tag"), pl.col("after")


def element(name: str, content: str, attributes: str = ATTRIBUTES) -> str:
    return f"<{name}{attributes}(?:/>|>{content}</{name}>)"


def tokens(data: bytes) -> pl.DataFrame:
    """Each opening `tag` of a regular block, and the text `after` it."""
    # The first line keeps Polars from taking the block's first bytes for a compressed file.
    return pl.read_csv(
        b"tag>after<" + data[data.find(b"<") + 1 :] + b"<",
        separator=">",
        eol_char="<",
        comment_prefix="/",
        quote_char=None,
        schema={"tag": pl.String, "after": pl.String},
    ).rechunk()


def byte(text: pl.Expr, index: int) -> pl.Expr:
    return text.cast(pl.Binary).bin.get(index, null_on_oob=True)


def attributes_of(tag: str) -> dict[str, str]:
    pairs = re.findall(r' ([^ =]+)="([^"]*)"', tag)
    if len(found := dict(pairs)) < len(pairs):
        raise damaged()
    return found


def described(keys: pl.Series, describe: Callable[[str], Sequence[object]], schema: pl.Schema) -> pl.DataFrame:
    """A row for each key. A sheet's cells have few distinct sets of attributes, so Python can read those."""
    distinct = keys.head(1000).unique()
    if (codes := keys.cast(pl.Enum(distinct), strict=False)).has_nulls():
        distinct = pl.concat([distinct, keys.filter(codes.is_null()).unique()])
        codes = keys.cast(pl.Enum(distinct))
    return pl.DataFrame([describe(key) for key in distinct], schema, orient="row")[codes.to_physical()]


def replaced(texts: pl.Series, pattern: str, meaning: Callable[[str], str]) -> pl.Series:
    found = texts.filter(texts.str.contains(pattern)).str.extract_all(pattern)
    if not found.len():
        return texts
    return texts.str.replace_many({code: meaning(code) for code in found.explode().unique()})


def unescaped(texts: pl.Series, data: bytes) -> pl.Series:
    """`texts` are from the tokens of `data`."""
    return replaced(texts, _ENTITY, _character) if b"&" in data else texts


def _character(entity: str) -> str:
    if entity in _NAMED:
        return _NAMED[entity]
    code = int(entity[3:-1], 16) if entity[2] == "x" else int(entity[2:-1])
    if 0xD800 <= code < 0xE000 or code > 0x10FFFF or (code < 32 and chr(code) not in "\t\n\r"):
        raise damaged()
    return chr(code)
