"""Blocks of an xlsx sheet's rows, and of its shared strings, to cells."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import polars as pl

from feedgate.buffers import patched
from feedgate.read.sheets import book
from feedgate.read.sheets.book import CELLS, TYPE, VALUE, Block, damaged, looked_up
from feedgate.read.sheets.markup import elements, holds, local
from feedgate.read.sheets.tokens import (
    ATTRIBUTES,
    CHARACTERS,
    GAP,
    MARK,
    TAG,
    attributes_of,
    byte,
    described,
    element,
    replaced,
    texts_after,
    tokens,
)

_SHARED, _FORMULA_TEXT = 100, 101
_TYPES = {"s": _SHARED, "str": _FORMULA_TEXT, "inlineStr": book.TEXT, "b": book.BOOLEAN, "e": book.ERROR, "d": book.ISO}
_DESCRIBED = pl.Schema({"type": pl.UInt8, "style": pl.UInt32})
_WRITTEN = pl.Schema([*CELLS.items(), ("formula", pl.Boolean())])

_T, _V, _F = (element(name, CHARACTERS) for name in "tvf")
_C = element(
    "c", f"{GAP}(?:{_F}{GAP})?(?:(?:{_V}|<is>{GAP}{_T}{GAP}</is>){GAP})?", ' r="[A-Z]{1,3}[0-9]{1,8}"' + ATTRIBUTES
)
_ROWS = f"^{GAP}(?:" + element("row", f"{GAP}(?:{_C}{GAP})*", ' r="[0-9]{1,8}"' + ATTRIBUTES) + f"{GAP})+$"
_STRINGS = f"^{GAP}(?:<si>{GAP}{_T}{GAP}(?:<phoneticPr{ATTRIBUTES}/>{GAP})?</si>{GAP})+$"
# A character outside the basic plane is written as two codes. Half of such a pair is no character, and stays as it is.
_CODE = "_x(?i:d[89ab][0-9a-f]{2})__x(?i:d[c-f][0-9a-f]{2})_|_x(?i:[0-9a-ce-f][0-9a-f]|d[0-7])[0-9A-Fa-f]{2}_"


def position(reference: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,8})", reference)):
        raise damaged()
    return int(match[2]), sum((ord(letter) - 64) * 26**n for n, letter in enumerate(match[1].upper()[::-1])) - 1


def _decoded(texts: pl.Series, data: bytes) -> pl.Series:
    if b"_" not in data:
        return texts
    return replaced(texts, "_x", _CODE, lambda code: bytes.fromhex(re.sub("[_x]", "", code)).decode("utf-16-be"))


def _text(string: Element) -> str:
    """Its runs together, without the phonetic guide that Japanese text has."""
    runs = (run for child in string for run in (child if local(child.tag) == "r" else [child]))
    return "".join(_content(run) for run in runs if local(run.tag) == "t")


def _content(leaf: Element) -> str:
    if len(leaf):
        raise damaged()
    return leaf.text or ""


def _named(parent: Element, name: str) -> Iterator[Element]:
    for child in parent:
        if local(child.tag) == name:
            yield child
        elif local(child.tag) != "extLst":
            raise damaged()


def shared_strings(data: bytes) -> pl.Series:
    if holds(data, _STRINGS):
        texts = texts_after(tokens(data).filter(MARK.eq(ord("t")))["tag"], data, ("t>", 't xml:space="preserve">'))
    else:
        texts = pl.Series([_text(string) for string in _named(elements(data), "si")], dtype=pl.String)
    return _decoded(texts, data).alias("text")


def _whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text := text.strip()):
        raise damaged()
    return int(text)


def _referenced(cells: pl.DataFrame) -> pl.DataFrame:
    """With `col`, and with only its other attributes left of each `tag`, which starts like `c r="AB12"`."""
    one, two, three = (pl.col(name) for name in "123")
    cells = cells.with_columns(byte(TAG, 4 + n).cast(pl.Int32).sub(64).alias(str(n)) for n in (1, 2, 3))
    col = pl.when(three > 0).then(one * 676 + two * 26 + three).when(two > 0).then(one * 26 + two).otherwise(one)
    rest = TAG.cast(pl.Binary).bin.slice(6 + (two > 0) + (three > 0)).cast(pl.String)
    cells = cells.select("row", "formula", "digits", col=col.cast(pl.Int64) - 1, rest=rest)
    cells = cells.with_columns(tag=pl.col("rest").str.strip_prefix(pl.col("digits")))
    return cells.with_columns(agrees=TAG.str.len_bytes() < pl.col("rest").str.len_bytes())


class Reader(NamedTuple):
    strings: pl.Series
    types: Sequence[int]  # what a number is, by its style
    stale: bool  # the workbook asks to be calculated when it is opened

    def blocks(self, data: bytes) -> list[Block]:
        blocks = (holds(data, _ROWS) and self._quickly(data)) or self._carefully(data)
        return [block._replace(cells=self._resolved(block.cells, data)) for block in blocks]

    def _described(self, attributes: dict[str, str]) -> tuple[int, int]:
        kind, style = attributes.get("t") or "n", _whole_number(attributes.get("s") or "0")
        style = style if style < len(self.types) else 0
        if kind != "n" and kind not in _TYPES:
            raise damaged()
        return _TYPES.get(kind, self.types[style]), style

    def _quickly(self, data: bytes) -> list[Block]:
        """Nothing, if a cell's reference is not to the row that holds it."""
        tags = tokens(data)
        row, cell, formula, inline = (MARK.eq(ord(mark)) for mark in "rcfi")
        rows = tags.filter(row)["tag"].str.extract('^row r="([0-9]+")')
        numbers = rows.str.strip_suffix('"').cast(pl.Int64)
        # A cell's value follows its tag at once, or after one of `f` and `is`, or after both.
        value = (MARK.eq(ord("v"))) | (MARK.eq(ord("t")))
        bare = formula & ~(value | inline).shift(-1, fill_value=False)
        found = tags.select(TAG, MARK, row=row.cum_sum() - 1, cell=cell.cum_sum() - 1, wanted=value | bare)
        found = found.filter("wanted")
        cells = tags.select(TAG, formula=formula.shift(-1, fill_value=False)).filter(tags["mark"] == ord("c"))
        cells = cells[found["cell"]].with_columns(digits=rows.gather(found["row"]), row=numbers.gather(found["row"]))
        cells = _referenced(cells)
        if not cells["agrees"].all():
            return []
        kinds = described(cells["tag"], lambda tag: self._described(attributes_of(tag)), _DESCRIBED)
        texts = texts_after(found["tag"], data, ("v>", "t>") if (found["mark"] == ord("t")).any() else ("v>",))
        text = pl.when(found["mark"] != ord("f")).then(texts)
        return [Block(cells.hstack(kinds).with_columns(text=text).select(_WRITTEN.names()), end=numbers[-1])]

    def _carefully(self, data: bytes) -> list[Block]:
        blocks: list[Block] = []
        cells: list[tuple[object, ...]] = []
        number, follows = 0, True

        def close() -> None:
            blocks.append(Block(pl.DataFrame(cells, _WRITTEN, orient="row"), end=number, follows=follows))
            cells.clear()

        for row in _named(elements(data), "row"):
            stated = [_whole_number(row.attrib["r"])] if "r" in row.attrib else []
            stated = stated or [position(cell.attrib["r"])[0] for cell in row if "r" in cell.attrib]
            if stated and follows:
                close()
                follows = False
            number, col = stated[0] if stated else number + 1, -1
            for cell in _named(row, "c"):
                own, col = position(cell.attrib["r"]) if "r" in cell.attrib else (number, col + 1)
                parts = {local(part.tag): part for part in cell}
                if len(parts) < len(cell) or parts.keys() - {"f", "v", "is", "extLst"}:
                    raise damaged()
                text = _text(parts["is"]) if "is" in parts else _content(parts["v"]) if "v" in parts else None
                if text or "f" in parts:
                    cells.append((own, col, *self._described(cell.attrib), text, "f" in parts))
        close()
        return blocks

    def _resolved(self, cells: pl.DataFrame, data: bytes) -> pl.DataFrame:
        if cells["formula"].any():
            # A library that can't calculate stores no result, or stores 0 and asks for it to be worked out again.
            unknown = VALUE.is_null() | ((VALUE == "") & (TYPE != _FORMULA_TEXT)) | (VALUE.eq_missing("0") & self.stale)
            unknown &= pl.col("formula") & ~((VALUE == "0").fill_null(False) & TYPE.is_in([_SHARED, book.BOOLEAN]))
            cells = cells.with_columns(type=pl.when(unknown).then(book.UNCALCULATED).otherwise(TYPE).cast(pl.UInt8))
        cells = cells.with_columns(_decoded(cells["text"], data))
        shared = (cells["type"] == _SHARED) & (cells["text"] != "").fill_null(False)
        if shared.any():
            indexes = cells["text"].filter(shared).cast(pl.UInt32, strict=False)
            cells = cells.with_columns(patched(cells["text"], shared.arg_true(), looked_up(self.strings, indexes)))
        cells = cells.with_columns(type=pl.when(TYPE < _SHARED).then(TYPE).otherwise(book.TEXT))
        return cells.select(CELLS.names()).filter((VALUE != "") | (TYPE == book.UNCALCULATED))
