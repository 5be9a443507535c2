"""The quick way through XML. One pattern proves that a block is regular, and Polars then splits it at its tags."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from feedgate.buffers import patched
from feedgate.read.sheets.book import damaged

_ENTITY = r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});"
_NAMED = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
CHARACTERS = rf"(?:[^<>&\x00-\x08\x0b-\x1f]|{_ENTITY})*"
ATTRIBUTES = rf'(?: [A-Za-z][A-Za-z0-9:-]*="(?:[^<>&"\x00-\x1f]|{_ENTITY})*")* ?'
GAP = r"[ \t\n]*"
TAG, MARK = pl.col("tag"), pl.col("mark")
_BREAK = "\x01"  # stands for a line break, since XML can't hold it


def element(name: str, content: str, attributes: str = ATTRIBUTES) -> str:
    return f"<{name}{attributes}(?:/>|>{content}</{name}>)"


def tokens(data: bytes, telling: int = 0) -> pl.DataFrame:
    """Each opening `tag` of a regular block, with the text after it, and its byte at `telling` as `mark`."""
    # The empty first line keeps Polars from taking the block's first bytes for a compressed file.
    lines = data[max(0, data.find(b"<")) :].replace(b"\n", _BREAK.encode()).replace(b"<", b"\n")
    tags = pl.read_lines(lines, name="tag").with_columns(mark=byte(TAG, 0)).filter(MARK.ne(ord("/"))).rechunk()
    return tags.with_columns(mark=byte(TAG, telling)) if telling else tags


def texts_after(tags: pl.Series, data: bytes, usual: Sequence[str]) -> pl.Series:
    """`tags` are from the tokens of `data`, and most are one of `usual`."""
    texts = tags
    for tag in usual:  # a regular block's text holds no `>`, so none of it can be taken for a tag
        texts = texts.str.strip_prefix(tag)
    if (odd := texts.str.len_bytes() == tags.str.len_bytes()).any():
        # White space after an element that is empty is not its text, though what follows `<text:s/>` is.
        texts = patched(
            texts, odd.arg_true(), tags.filter(odd).str.replace("^(?:(?:[vt]|text:p)(?: [^>]*)?/>.*|[^>]*>)", "")
        )
    return unescaped(texts.str.replace_all(_BREAK, "\n", literal=True) if b"\n" in data else texts, data)


def byte(text: pl.Expr, index: int) -> pl.Expr:
    return text.cast(pl.Binary).bin.get(index, null_on_oob=True)


def attributes_of(tag: str) -> dict[str, str]:
    pairs = re.findall(r' ([^ =]+)="([^"]*)"', tag.partition(">")[0])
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


def replaced(texts: pl.Series, start: str, pattern: str, meaning: Callable[[str], str]) -> pl.Series:
    """Every match of `pattern` begins with `start`."""
    some = texts.filter(where := texts.str.contains(start, literal=True))
    codes = some.unique().str.extract_all(pattern).explode().drop_nulls().unique() if some.len() else some
    return (
        patched(texts, where.arg_true(), some.str.replace_many({code: meaning(code) for code in codes}))
        if codes.len()
        else texts
    )


def unescaped(texts: pl.Series, data: bytes) -> pl.Series:
    """`texts` are from the tokens of `data`."""
    return replaced(texts, "&", _ENTITY, _character) if b"&" in data else texts


def _character(entity: str) -> str:
    if entity in _NAMED:
        return _NAMED[entity]
    code = int(entity[3:-1], 16) if entity[2] == "x" else int(entity[2:-1])
    if 0xD800 <= code < 0xE000 or code > 0x10FFFF or (code < 32 and chr(code) not in "\t\n\r"):
        raise damaged()
    return chr(code)
