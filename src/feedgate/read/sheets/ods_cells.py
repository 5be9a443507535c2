"""Blocks of an ods sheet's rows to cells."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import polars as pl

from feedgate.buffers import patched
from feedgate.read import limits
from feedgate.read.packing import refuse_expansion
from feedgate.read.sheets import book
from feedgate.read.sheets.book import CELLS, COL, ROW, TYPE, VALUE, Block, damaged, placing, refuse_repeats
from feedgate.read.sheets.markup import elements, holds, local
from feedgate.read.sheets.tokens import (
    ATTRIBUTES,
    CHARACTERS,
    GAP,
    MARK,
    TAG,
    attributes_of,
    described,
    element,
    texts_after,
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
_VALUE = 'value="'
_APART = "\0"  # stands in a tag for the value that was cut out of it
# An entry is a row's tag or a cell's. `span` is how many rows a merged cell covers.
_DESCRIBED = pl.Schema(
    {
        "is_row": pl.Boolean,
        "count": pl.Int64,
        "type": pl.UInt8,
        "formula": pl.Boolean,
        "span": pl.Int64,
        "text": pl.String,
    }
)
_ENTRIES = pl.Schema([*_DESCRIBED.items(), ("shown", pl.String())])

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
    inline = MARK.eq(ord("e"))  # of `text:`, as against `table:`
    tags = tokens(data, 1)
    pieces = tags.select(TAG, MARK, owner=(~inline).cum_sum() - 1, more=inline.shift(fill_value=False)).filter(inline)
    entries = tags.filter(~inline).select(TAG)
    formula = ' table:formula="[^"]*"'
    if entries["tag"].gather_every(37).str.extract(formula, 0).n_unique() > 5:
        entries = entries.select(TAG.str.replace(formula, ' table:formula=""'))
    # Less its value, a cell's tag is like many others.
    whole, at, end, rest = TAG.cast(pl.Binary), pl.col("at"), pl.col("end"), pl.col("rest")
    entries = entries.with_columns(at=TAG.str.find(_VALUE, literal=True) + len(_VALUE))
    entries = entries.with_columns(rest=whole.bin.slice(at).cast(pl.String))
    entries = entries.with_columns(end=rest.str.find('"', literal=True), rest=rest.cast(pl.Binary))
    head, value, tail = (own.cast(pl.String) for own in (whole.bin.head(at), rest.bin.head(end), rest.bin.slice(end)))
    entries = entries.select(pl.concat_str(head, tail, separator=_APART).fill_null(TAG), value=value)
    facts = described(
        entries["tag"], lambda tag: _described(local(re.split("[ />]", tag)[0]), attributes_of(tag)), _DESCRIBED
    )
    own = pl.when(VALUE == _APART).then(pl.when(entries["value"] != "").then(entries["value"])).otherwise(VALUE)
    texts = unescaped(facts.select(own).to_series(), data)
    return facts.with_columns(text=texts, shown=_joined(pieces, data, facts.height))


def _joined(pieces: pl.DataFrame, data: bytes, entries: int) -> pl.Series:
    """The text of each entry: null if it has no paragraph."""
    owner, more = pl.col("owner"), pl.col("more")
    pieces = pieces.with_columns(text=texts_after(pieces["tag"], data, ("text:p>",)))
    if pieces["more"].any():
        several = pieces.select(more | more.shift(-1, fill_value=False)).to_series()
        name = TAG.str.extract("^text:([a-z-]+)")
        count = TAG.str.extract('^text:s text:c="([0-9]+)"').cast(pl.Int64).fill_null(1)
        mark = name.replace_strict(_MARKS | {"p": "\n"}).repeat_by(count * more).list.join("")
        long = pieces.filter(several).with_columns(text=mark + VALUE).group_by(owner).agg(VALUE.str.join(""))
        pieces = pl.concat([pieces.filter(~several).select(owner, VALUE), long])
    return pieces["text"].gather(placing(pieces["owner"], entries))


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


def _interpreted(entries: pl.DataFrame) -> pl.DataFrame:
    """Some programs mark a formula's error, or its truth, only by showing it."""
    shown = pl.when("formula").then("shown")
    error = shown.str.contains("^(?:#[A-Z/0]+[!?]|#N/A|Err:[0-9]+)$").fill_null(False)
    truth = ((shown == "TRUE") & (VALUE == "1")) | ((shown == "FALSE") & (VALUE == "0"))
    kind = pl.when(error).then(book.ERROR).when(truth).then(book.BOOLEAN)
    kind = kind.when((TYPE == book.UNCALCULATED) & shown.is_not_null()).then(book.TEXT)  # its result is empty text
    return entries.lazy().with_columns(type=kind.otherwise(TYPE), text=pl.when(~error).then(VALUE)).collect()


def _expanded(entries: pl.DataFrame) -> Block:
    is_row, count, shown, span = pl.col("is_row"), pl.col("count"), pl.col("shown"), pl.col("span")
    entries = entries.with_columns(across=(count * ~is_row).cum_sum())
    rows = entries.select(is_row, count, "across").filter(is_row)
    end = int(rows["count"].sum())
    rows = rows.select(row=count.cum_sum() - count + 1, height=count, start="across")
    if not end:
        return Block(CELLS.to_frame(), follows=True)
    entries = entries.hstack(rows[entries["is_row"].cum_sum().clip(1) - 1])
    entries = entries.with_columns(col=pl.col("across") - count - pl.col("start"))
    merged = entries.filter(span > 0).select(ROW, COL, last=ROW + span - 1)
    entries = _interpreted(entries) if entries["formula"].any() else entries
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
    return cells.with_columns(type=kind, text=patched(cells["text"], timed.arg_true(), texts))
