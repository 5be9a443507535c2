"""The cells of records that are proved to have one shape, cut out by position."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from feedgate.buffers import patched
from feedgate.read.json.cells import TEXT, Cells
from feedgate.read.json.shape import STRING, Member, Shape
from feedgate.read.table import KIND

_KINDS = {"string": TEXT, "list": TEXT, "number": "number", "power": "number", "boolean": "boolean"}


class _Found(NamedTuple):
    member: Member
    depth: int
    present: pl.Series | None  # None when every record has the key
    shown: pl.Series | None  # the records in which it makes a column: an object with members makes none
    piece: pl.Series  # its value, and what follows up to the end of the next key


class _Walk:
    """Records are split after each key, and each has a finger that moves on a piece for each key that it has."""

    def __init__(self, raws: pl.Series, shape: Shape) -> None:
        self._shape = shape
        split = raws.str.split('"' + shape.mark(":"))
        sizes = split.list.len()
        self._pieces = split.explode(empty_as_null=False, keep_nulls=False).rechunk()
        self._finger = sizes.cum_sum() - sizes
        self._piece = self._pieces.gather(self._finger)

    def over(self, members: Sequence[Member], depth: int, inside: pl.Series | None) -> Iterator[_Found]:
        for member in members:
            present = _both(self._piece.str.ends_with('"' + member.key), inside) if member.optional else inside
            self._finger = self._finger + (1 if present is None else present.cast(pl.UInt32))
            self._piece = piece = self._pieces.gather(self._finger)
            if not member.members:
                yield _Found(member, depth, present, present, piece)
                continue
            opens = _both(piece.str.starts_with(self._shape.mark("{", depth + 1) + '"'), present)
            yield _Found(member, depth, present, _both(~opens, present), piece)
            yield from self.over(member.members, depth + 1, None if opens.all() else opens)


def _both(test: pl.Series, other: pl.Series | None) -> pl.Series:
    return test if other is None else test & other


def cut(raws: pl.Series, rows: pl.Series, shape: Shape) -> Iterator[tuple[str, Cells]]:
    found = list(_Walk(raws, shape).over(shape.members, 0, None))
    given = [own.piece.alias(f"piece{n}") for n, own in enumerate(found)]
    given += [own.present.alias(f"present{n}") for n, own in enumerate(found) if own.present is not None]
    values = pl.DataFrame(given).select(_values(found, shape))
    escaped = raws.str.contains("\\", literal=True).arg_true()
    for n, (member, _, _, shown, _) in enumerate(found):
        if shown is not None and not shown.any():
            continue
        text, kinds = values[f"text{n}"], {_KINDS[kind] for kind in member.kinds} or {TEXT}
        text = _unescaped(text, escaped) if "string" in member.kinds and escaped.len() else text
        first = rows[0 if shown is None else shown.arg_max() or 0]
        kind = values[f"kind{n}"] if len(kinds) > 1 else kinds.pop()
        yield member.name, Cells((first, n), rows, text, kind, "power" in member.kinds)


def _values(found: Sequence[_Found], shape: Shape) -> Iterator[pl.Expr]:
    """Between a value and the end of its piece stand the objects that close, a comma and the next key."""
    ahead: pl.Series | int = 0
    for n, (member, depth, present, _, _) in reversed(list(enumerate(found))):
        closing = sum(len(shape.mark("}", level)) for level in range(depth + 1))
        piece = pl.col(f"piece{n}")
        start = piece.cast(pl.Binary).bin.get(0, null_on_oob=True)
        # Of all values, only `true` sorts after `null`, and comparing is quicker than fetching a byte.
        filled = start != ord("n") if "boolean" in member.kinds else piece < "n"
        filled = filled if present is None else pl.col(f"present{n}") & filled
        yield pl.when(filled).then(_text(piece, start, -closing - ahead, member.kinds)).alias(f"text{n}")
        if len(member.kinds) > 1:
            number = pl.when(start.is_between(ord("-"), ord("9"))).then(pl.lit("number", KIND))
            yield number.when(start >= ord("f")).then(pl.lit("boolean", KIND)).alias(f"kind{n}")
        own = len(shape.mark(",", depth)) + 1 + len(member.key) - closing
        ahead = own if present is None else pl.select(pl.when(present).then(own).otherwise(ahead)).to_series()


def _text(piece: pl.Expr, start: pl.Expr, end: pl.Series | int, kinds: frozenset[str]) -> pl.Expr:
    if not kinds:
        return pl.lit(None, pl.String)
    inner, text = piece.str.head(pl.lit(end - 1)).str.slice(1), piece.str.head(pl.lit(end))
    if kinds == {"string"}:
        return inner
    text = text.str.replace_all(rf"({STRING})|[ \t\r\n]+", "${1}") if "list" in kinds else text
    return pl.when(start == ord('"')).then(inner).otherwise(text) if "string" in kinds else text


def _unescaped(text: pl.Series, suspects: pl.Series) -> pl.Series:
    some = text.gather(suspects)
    escaped = some.str.contains("\\", literal=True)
    if not escaped.any():
        return text
    distinct = (some := some.filter(escaped)).unique()
    meant = some.replace_strict(distinct, ('"' + distinct + '"').str.json_decode(pl.String))
    return patched(text, suspects.filter(escaped), meant)
