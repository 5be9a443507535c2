"""The quick way through a block: a pattern proves which records have a known shape, and Polars cuts those up."""

from typing import NamedTuple

import polars as pl

from feedgate.read import limits
from feedgate.read.xml.names import SPACE, Key
from feedgate.read.xml.shape import REFERENCE, Slot, escaped, pattern

_NAMED = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_LINE_ENDS = {"\r\n": "\n", "\r": "\n"}
_CHARACTERS = (range(9, 11), range(13, 14), range(0x20, 0xD800), range(0xE000, 0xFFFE), range(0x10000, 0x110000))


class Proved(NamedTuple):
    """Text that is a whole record wherever a record may start. Only the walker knows if one may: not in a comment."""

    tag: str
    # start and end in the block, with the spaces after the record; how many lines end before it and in it
    places: pl.DataFrame
    cells: dict[Key, pl.Series]


def prove(data: bytes, shape: Slot) -> Proved | None:
    first, last = data.find(b"<"), data.rfind(b"<")
    try:
        whole = pl.Series([data[first:last]]).cast(pl.String)
    except pl.exceptions.PolarsError:
        return None  # bad UTF-8
    openings = [f"<{shape.tag}{after}" for after in f">/{SPACE}"]
    texts = whole.str.replace_many(openings, [f"\0{own}" for own in openings], leftmost=True).str.split("\0")[0]
    if texts.len() < 3 or b"\0" in data:
        return None
    ends = texts.str.len_bytes().cast(pl.Int64).cum_sum() + first
    # The first started in the block before, and the last may go on in the next.
    texts, starts, ends = texts[1:-1], ends[:-2], ends[1:-1]
    quote = "'" if data.count(b"='", 0, 4096) > data.count(b'="', 0, 4096) else '"'
    fits = texts.str.contains(f"^{pattern(shape, quote)}$") & (ends - starts <= limits.RECORD_BYTES)
    has_returns = b"\r" in data
    lone_returns = has_returns and whole.str.contains(r"\r(?:[^\n]|$)").item()
    lines = texts.str.count_matches(r"\r\n?|\n" if lone_returns else "\n").cast(pl.Int64)
    places = pl.DataFrame({"start": starts, "end": ends, "above": lines.cum_sum() - lines, "lines": lines})
    if not fits.all():
        texts, places = texts.filter(fits), places.filter(fits)
    spellings = _spellings(texts) if b"&" in data else {}
    if spellings is None or not texts.len():
        return None
    if whole.str.contains("<![CDATA[", literal=True).item():
        texts = texts.str.replace_many(["<![CDATA[", "]]>"], ["", ""])
    cutter = _Cutter(texts, quote, spellings | _LINE_ENDS if has_returns else spellings)
    cutter.cut(shape, pl.repeat(True, texts.len(), eager=True))
    return Proved(shape.tag, places, cutter.cells)


def _spellings(texts: pl.Series) -> dict[str, str] | None:
    """What each reference stands for. None if one is to a character that XML does not allow."""
    numbered = texts.filter(texts.str.contains("&#", literal=True))
    found = set(numbered.str.extract_all(REFERENCE).explode(empty_as_null=False).unique()) - _NAMED.keys()
    codes = {text: int(text[3:-1], 16) if text[2] == "x" else int(text[2:-1]) for text in found}
    if not all(any(code in allowed for allowed in _CHARACTERS) for code in codes.values()):
        return None
    return _NAMED | {text: chr(code) for text, code in codes.items()}


class _Pieces:
    """Texts split at a mark, and how far through each one's pieces the reading has come."""

    def __init__(self, texts: pl.Series, mark: str) -> None:
        lists = texts.str.split(mark)
        counts = lists.list.len()
        self._pieces = lists.explode(empty_as_null=False).rechunk()
        self.at = counts.cum_sum() - counts

    def next(self, where: pl.Series | None = None) -> pl.Series:
        return self._pieces.gather(self.at if where is None else _where(where, self.at))

    def advance(self, where: pl.Series) -> None:
        self.at = self.at + where.cast(self.at.dtype)


class _Cutter:
    """Reads all records in step, a slot at a time. Each piece is a tag, and the text that follows it."""

    def __init__(self, texts: pl.Series, quote: str, spellings: dict[str, str]) -> None:
        self.cells: dict[Key, pl.Series] = {}
        self._quote, self._spellings = quote, spellings
        self._tags = _Pieces(texts, "<")
        self._tags.at += 1

    def cut(self, slot: Slot, inside: pl.Series) -> None:
        """`inside` are the records in which the slot's parent is open."""
        tags, opening = self._tags, slot.opening(self._quote)
        piece = tags.next(inside)
        here = opened = piece.str.starts_with(f"{opening}>").fill_null(False)
        others = piece.clear() if here.all() else piece.filter(~here)
        name = f"^{escaped(opening)}[{SPACE}/]"
        if others.str.contains(name).any():
            here = here | piece.str.contains(name).fill_null(False)
            head, text = _where(here, piece).str.splitn(">", 2).struct.unnest()
            opened = (~head.str.ends_with("/")).fill_null(False)
            self._cut_attributes(slot, head.str.strip_prefix(opening).fill_null(""))
        else:
            text = piece.str.strip_prefix(f"{opening}>")
        tags.advance(here)
        has_text = opened
        if slot.children and opened.any():
            before = tags.at
            for child in slot.children:
                self.cut(child, opened)
            has_text = opened & (tags.at == before)
        self._keep(slot.key, text, has_text)
        tags.advance(opened)

    def _cut_attributes(self, slot: Slot, heads: pl.Series) -> None:
        if not any(key for _, key in slot.attributes):
            return
        pieces = _Pieces(heads, self._quote)
        for name, key in slot.attributes:
            label = pieces.next()
            here = label == f" {name}="
            if not here.all():
                here = label.str.strip_chars_start(SPACE) == f"{name}="
            pieces.advance(here)
            if key:
                self._keep(key, pieces.next(), here)
            pieces.advance(here)

    def _keep(self, key: Key, text: pl.Series, where: pl.Series) -> None:
        if not where.any():
            return
        text = _where(where & (text != ""), text)
        if any(text.str.contains(mark, literal=True).any() for mark in {own[0] for own in self._spellings}):
            text = text.str.replace_many(self._spellings, leftmost=True)
        self.cells[key] = text


def _where(kept: pl.Series, values: pl.Series) -> pl.Series:
    return values if kept.all(ignore_nulls=False) else values.zip_with(kept.fill_null(False), values.clear(1))
