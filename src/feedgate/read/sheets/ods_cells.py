"""Blocks of an ods sheet's rows to cells."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import polars as pl

from feedgate.read import limits
from feedgate.read.packing import refuse_expansion
from feedgate.read.sheets import book
from feedgate.read.sheets.book import CELLS, COL, ROW, TYPE, VALUE, Block, damaged, refuse_repeats
from feedgate.read.sheets.markup import elements, holds, local
from feedgate.read.sheets.tokens import (
    AFTER,
    ATTRIBUTES,
    CHARACTERS,
    GAP,
    TAG,
    attributes_of,
    byte,
    described,
    element,
    tokens,
    unescaped,
)

_NUMBER = (book.NUMBER, "value")
_TYPES = dict.fromkeys(["float", "percentage", "currency"], _NUMBER) | {
    "date": (book.ISO, "date-value"),
    "time": (book.DURATION, "time-value"),
    "boolean": (book.BOOLEAN, "boolean-value"),
}
_MARKS = {"tab": "\t", "line-break": "\n", "s": " "}
_APART = "\0"  # stands in a tag for the value that was cut out of it
# An entry is a row's tag or a cell's. `span` is how many rows a merged cell covers.
_FACTS = {"is_row": pl.Boolean, "count": pl.Int64, "type": pl.UInt8, "formula": pl.Boolean, "span": pl.Int64}
_DESCRIBED = pl.Schema({**_FACTS, "text": pl.String})
_ENTRIES = pl.Schema({**_DESCRIBED, "shown": pl.String})

_GROUPS = "table-(?:row-group|rows|header-rows|column-group|columns|header-columns)"
_INLINE = '<text:(?:s(?: text:c="[0-9]{1,2}")?|tab|line-break) ?/>'
_P = element("text:p", f"{CHARACTERS}(?:{_INLINE}{CHARACTERS})*")
_CELL = "|".join(element(f"table:{name}-cell", f"{GAP}(?:{_P}{GAP})*") for name in ("table", "covered-table"))
_ROW = element("table:table-row", f"{GAP}(?:(?:{_CELL}){GAP})*")
_ROWS = f"^{GAP}(?:(?:{_ROW}|<table:table-column{ATTRIBUTES}/>|</?table:{_GROUPS}{ATTRIBUTES}>){GAP})+$"


def read_rows(data: bytes) -> list[Block]:
    return [_expanded(_quickly(data) if holds(data, _ROWS) else _carefully(data))]


def _count(text: str) -> int:
    if not re.fullmatch("0*[1-9][0-9]{0,9}", text):
        raise damaged()
    return int(text)


def _described(name: str, attributes: Mapping[str, str]) -> tuple[object, ...]:
    own = {local(key): text for key, text in attributes.items()}
    if name == "table-row":
        return True, _count(own.get("number-rows-repeated", "1")), book.TEXT, False, 0, None
    if name not in ("table-cell", "covered-table-cell"):
        return False, 0, book.TEXT, False, 0, None
    kinds = [text for key, text in attributes.items() if local(key) == "value-type"]
    kind, key = _TYPES.get(kinds[0] if kinds else "", (book.TEXT, "string-value"))
    value = own.get(key) or None
    if "error" in kinds:
        kind, value = book.ERROR, None
    elif value is None:
        kind = book.UNCALCULATED if "formula" in own and "string" not in kinds else book.TEXT
    down, across = (_count(own.get(f"number-{way}-spanned", "1")) for way in ("rows", "columns"))
    return (
        False,
        _count(own.get("number-columns-repeated", "1")),
        kind,
        "formula" in own,
        down * (down * across > 1),
        value,
    )


def _quickly(data: bytes) -> pl.DataFrame:
    tags = tokens(data).with_columns(inline=byte(TAG, 1) == ord("e"))
    inline, head, rest = pl.col("inline"), pl.col("field_0"), pl.col("field_1")
    pieces = tags.with_columns(owner=(~inline).cum_sum() - 1, more=inline.shift(fill_value=False)).filter(inline)
    entries = tags.select(TAG).filter(~tags["inline"])
    if holds(data, " table:formula="):
        entries = entries.select(TAG.str.replace(' table:formula="[^"]*"', ' table:formula=""'))
    entries = entries.select(TAG.str.splitn('value="', 2).struct.unnest())
    entries = entries.select(head.alias("head"), rest.str.splitn('"', 2).struct.unnest())
    keys = entries.select(pl.concat_str("head", rest, separator=_APART, ignore_nulls=True)).to_series()

    def describe(key: str) -> tuple[object, ...]:
        tag = key.replace(_APART, f'value="{_APART}"')
        return _described(local(re.split("[ /]", tag)[0]), attributes_of(tag))

    facts = described(keys, describe, _DESCRIBED)
    value = facts.select(pl.when(VALUE == _APART).then(entries["field_0"]).otherwise(VALUE).replace("", None))
    shown = _joined(pieces, facts.height)
    return facts.with_columns(text=unescaped(value.to_series(), data), shown=unescaped(shown, data))


def _joined(pieces: pl.DataFrame, entries: int) -> pl.Series:
    """The text of each entry: null if it has no paragraph."""
    owner, more = pl.col("owner"), pl.col("more")
    pieces = pieces.with_columns(AFTER.fill_null(""))
    if pieces["more"].any():
        several = pieces.select(more | more.shift(-1, fill_value=False)).to_series()
        name = TAG.str.extract("^text:([a-z-]+)")
        count = TAG.str.extract('^text:s text:c="([0-9]+)"').cast(pl.Int64).fill_null(1)
        mark = name.replace_strict(_MARKS | {"p": "\n"}).repeat_by(count * more).list.join("")
        long = pieces.filter(several).with_columns(after=mark + AFTER).group_by(owner).agg(AFTER.str.join(""))
        pieces = pl.concat([pieces.filter(~several).select(owner, AFTER), long])
    where = pl.Series(dtype=pl.UInt32).clear(entries)
    return pieces["after"].gather(
        where.scatter(pieces["owner"], pl.int_range(pieces.height, dtype=pl.UInt32, eager=True))
    )


def _pieces(parent: Element, depth: int = 0) -> Iterator[tuple[str, int]]:
    if depth > limits.NESTING:
        raise damaged()
    yield parent.text or "", 1
    for child in parent:
        if (name := local(child.tag)) in _MARKS:
            yield _MARKS[name], next((_count(n) for key, n in child.items() if local(key) == "c" and n != "0"), 1)
        elif name not in ("annotation", "note", "ruby-text", "frame"):
            yield from _pieces(child, depth + 1)
        yield child.tail or "", 1


def _carefully(data: bytes) -> pl.DataFrame:
    # A group of rows may open in one block and close in another.
    rows = elements(re.sub(rf"</?(?:[\w.-]+:)?{_GROUPS}(?:\s[^<>]*)?/?>".encode(), b"", data))
    entries, size = [], 0
    for row in rows:
        if local(row.tag) == "table-cell":
            raise damaged()
        if local(row.tag) != "table-row":
            continue
        entries.append((*_described("table-row", row.attrib), None))
        for cell in row:
            if not (name := local(cell.tag)).endswith("table-cell"):
                raise damaged()
            parts = (own for part in cell for own in (part.iter() if local(part.tag) == "list" else [part]))
            lines = [list(_pieces(part)) for part in parts if local(part.tag) in ("p", "h")]
            size += sum(count for line in lines for _, count in line)
            refuse_expansion(size, 0)
            shown = "\n".join("".join(text * count for text, count in line) for line in lines) if lines else None
            entries.append((*_described(name, cell.attrib), shown))
    return pl.DataFrame(entries, _ENTRIES, orient="row")


def _expanded(entries: pl.DataFrame) -> Block:
    is_row, count, shown, span = pl.col("is_row"), pl.col("count"), pl.col("shown"), pl.col("span")
    down, across = (count * is_row).cum_sum(), (count * ~is_row).cum_sum()
    height = pl.when(is_row).then(count).forward_fill()
    entries = entries.with_columns(
        row=down - height + 1, height=height, col=across - count - pl.when(is_row).then(across).forward_fill()
    )
    merged = entries.filter(span > 0).select(ROW, COL, last=ROW + span - 1)
    end = entries.select((count * is_row).sum()).item()
    if entries["formula"].any():
        # Some programs mark an error only by showing it. A formula that gives empty text has an empty paragraph.
        error = pl.col("formula") & shown.str.contains("^(?:#[A-Z/0]+[!?]|#N/A|Err:[0-9]+)$")
        kind = pl.when(error).then(book.ERROR).when((TYPE == book.UNCALCULATED) & shown.is_not_null()).then(book.TEXT)
        entries = entries.with_columns(type=kind.otherwise(TYPE), text=pl.when(~error.fill_null(False)).then(VALUE))
    cells = entries.with_columns(VALUE.fill_null(shown), style=pl.lit(0, pl.UInt32))
    cells = cells.select(*CELLS, shown, count, "height").filter((VALUE != "") | (TYPE == book.UNCALCULATED))
    refuse_repeats(repeats := cells.select((count.cast(pl.Float64) * pl.col("height") - 1).sum()).item())
    for name, times in (("col", "count"), ("row", "height")):
        if (cells[times] > 1).any():
            cells = cells.with_columns(pl.int_ranges(name, pl.col(name) + pl.col(times)).alias(name)).explode(name)
    return Block(_in_days(cells.drop("count", "height")), merged, end, True, int(repeats))


def _in_days(cells: pl.DataFrame) -> pl.DataFrame:
    timed = cells["type"] == book.DURATION
    if not timed.any():
        return cells
    number = r"([0-9]+(?:\.[0-9]+)?)"
    pattern = f"^(-)?P(?:{number}D)?(?:T(?:{number}H)?(?:{number}M)?(?:{number}S)?)?$"
    texts = cells["text"].filter(timed)
    distinct = texts.unique()
    parts = distinct.str.extract_groups(pattern).struct.unnest()
    days = pl.sum_horizontal(pl.nth(n).cast(pl.Float64) / size for n, size in enumerate([1, 24, 1440, 86400], 1))
    days = pl.when(distinct.str.contains(pattern)).then(pl.nth(0).fill_null("") + days.cast(pl.String))
    texts = texts.replace_strict(distinct, parts.select(days.otherwise(distinct)).to_series())
    brief = timed & pl.col("shown").str.contains("^-?[0-9]+:[0-9]+$")
    kind = pl.when(brief).then(book.MINUTES).otherwise(TYPE)
    return cells.with_columns(type=kind, text=cells["text"].clone().scatter(timed.arg_true(), texts))
