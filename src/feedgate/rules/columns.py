"""The checks on one column's cells. Each keyword has one function, with its test and its words."""

import re
from collections.abc import Callable
from datetime import date, time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from feedgate import steps
from feedgate.contract.model import Column, Texts, ValueFile
from feedgate.contract.origin import Invalid
from feedgate.masks import ASCII_CLASSES, mask, mask_of
from feedgate.read.dialect import literal
from feedgate.rules.casts import typed_values
from feedgate.rules.digits import is_valid
from feedgate.rules.lists import listed_values
from feedgate.words import counted, listed, quoted, shortened


class Cell(NamedTuple):
    name: str
    column: Column
    folder: Path

    @property
    def text(self) -> pl.Expr:
        return pl.col(steps.text(self.name))

    @property
    def value(self) -> pl.Expr:
        return pl.col(steps.value(self.name))


class Test(NamedTuple):
    fails: pl.Expr
    problem: str  # follows the column's name
    fix: str
    confirm: pl.Expr | None = None
    detail: pl.Expr | None = None  # about the value, so never given for a sensitive one
    strict: bool = False


def _required(cell: Cell, _: bool) -> Test:
    return Test(cell.text.is_null(), "is empty", "Fill it in: every row needs one.")


def _length(cell: Cell) -> pl.Expr:
    return pl.format("It has {}.", cell.text.str.len_chars())


def _min_length(cell: Cell, least: int) -> Test:
    problem = f"has fewer than {counted(least, 'character')}"
    return Test(cell.text.str.len_chars() < least, problem, "Give the whole value.", detail=_length(cell))


def _max_length(cell: Cell, most: int) -> Test:
    problem, exact = f"has more than {counted(most, 'character')}", cell.text.str.len_chars() > most
    return Test(cell.text.str.len_bytes() > most, problem, f"Shorten it to {most:,} or fewer.", exact, _length(cell))


def _bound(cell: Cell, given: str, end: time) -> pl.Series:
    if cell.column.type in ("date", "datetime") and given.lower() == "today":
        given = date.today().isoformat()
    if cell.column.type == "datetime" and ":" not in given:
        given += f" {end}"  # a day stands for the whole of it
    return typed_values([given], cell.column)


def _comparable(cell: Cell) -> pl.Expr:
    # A column may turn out to need nanoseconds, in which a far-off bound would overflow.
    return cell.value.dt.cast_time_unit("us") if cell.column.type == "datetime" else cell.value


def _minimum(cell: Cell, given: str) -> Test:
    least = _bound(cell, given, time.min)
    if cell.column.maximum is not None:
        try:
            most = _bound(cell, cell.column.maximum, time.max)
        except Invalid:
            most = least  # reported on the maximum's own line
        if least.item() > most.item():
            raise Invalid(f"{given} is above the maximum of {cell.column.maximum}.")
    side, fix = ("before", "later") if least.dtype.is_temporal() else ("below", "more")
    return Test(_comparable(cell) < pl.lit(least).first(), f"is {side} {given}", f"It must be {given} or {fix}.")


def _maximum(cell: Cell, given: str) -> Test:
    most = _bound(cell, given, time.max)
    side, fix = ("after", "earlier") if most.dtype.is_temporal() else ("above", "less")
    return Test(_comparable(cell) > pl.lit(most).first(), f"is {side} {given}", f"It must be {given} or {fix}.")


@cache
def _compiled(pattern: str, what: str) -> str:
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        reason = re.search(r"^error: (.*)|(size limit)", str(error), re.MULTILINE)
        raise Invalid(f"This is not a valid {what}: {reason[1] or 'it is too large' if reason else error}.") from None
    return pattern


def _ascii_digits(pattern: str) -> str:
    # Polars allows a class inside a class, so the same words serve in both places.
    return re.sub(r"\\.", lambda escape: {"\\d": "[0-9]", "\\D": "[^0-9]"}.get(escape[0], escape[0]), pattern)


def _pattern(cell: Cell, pattern: str) -> Test:
    # Alone first: the brackets around it would make `a)(b` valid.
    whole = _compiled(f"^(?:{_compiled(_ascii_digits(pattern), 'pattern')})$", "pattern")
    fix = f"Check it for typing mistakes. The form, as a regular expression, is `{pattern}`."
    return Test(~cell.text.str.contains(whole), "is not in the agreed form", fix)


def _masks(cell: Cell, masks: Texts) -> Test:
    for given in masks:
        if (own := mask_of(given)) != given:
            raise Invalid(f"{quoted(given)} is not a mask. Did you mean {quoted(own)}?")
    if not masks:
        raise Invalid("List at least one mask.")
    shapes = ["".join(f"[{ASCII_CLASSES[s]}]" if s in ASCII_CLASSES else literal(s) for s in given) for given in masks]
    legend = "A is a capital, a is a small letter and 9 is a digit"
    fix = f"Write it like {listed([quoted(given) for given in masks], 'or')}, where {legend}."
    suspect = ~cell.text.str.contains(_compiled(f"^(?:{'|'.join(shapes)})$", "list of masks"))
    return Test(suspect, "does not have an agreed shape", fix, ~mask(cell.text).is_in(masks))


def _characters(cell: Cell, allowed: str) -> Test:
    def member(part: re.Match[str]) -> str:
        return f"{literal(part[1])}-{literal(part[2])}" if part[1] else literal(part[3]) if part[3] else part[0]

    # A hyphen makes a range only between letters or digits, so that `'-.` allows just those three.
    members = re.sub(r"\\[pPx]\{[^}]*\}|\\.|([^\W_])-([^\W_])|(.)", member, allowed, flags=re.DOTALL)
    other = _compiled(f"[^{_ascii_digits(members)}]", "list of characters")
    detail = pl.format('It holds "{}".', cell.text.str.extract(other, 0))
    fix = f"Use only these: `{allowed}`."
    return Test(cell.text.str.contains(other), "holds a character that is not allowed", fix, detail=detail)


def _among(cell: Cell, values: pl.Series) -> pl.Expr:
    if cell.column.type == "decimal":
        # Without their last zeros, decimals compare exactly whatever scale the column turns out to have.
        def bare(number: pl.Expr) -> pl.Expr:
            return number.cast(pl.String).str.replace(r"(?:\.0*|(\.[0-9]*[1-9])0*)$", "${1}")

        return bare(cell.value).is_in(pl.select(bare(pl.lit(values))).to_series().implode())
    return _comparable(cell).is_in(values.implode())


def _enum(cell: Cell, given: Texts | ValueFile) -> Test:
    texts = listed_values(given, cell.folder)
    if not texts:
        raise Invalid("List at least one value.")
    values = typed_values(texts, cell.column)
    fix = f"Use {listed([shortened(text, 40) for text in texts], 'or')}."
    if cell.column.sensitive or len(texts) > 30:
        fix = f"Use one of the {len(texts):,} agreed values."
    detail = None
    if cell.column.type == "string":

        def loose(text: pl.Expr) -> pl.Expr:
            return text.str.to_lowercase().str.replace_many(list(" .,;:-_'\"!?"), [""])

        near = pl.select(key=loose(pl.lit(values)), meant=values).unique().unique("key", keep="none")
        meant = loose(cell.text).replace_strict(near["key"], near["meant"], default=None, return_dtype=pl.String)
        detail = pl.format('Did you mean "{}"?', meant)
    strict = cell.column.type == "string" and (values == values.str.strip_chars()).all()
    return Test(~_among(cell, values), "is not one of the allowed values", fix, detail=detail, strict=strict)


def _forbidden(cell: Cell, given: Texts | ValueFile) -> Test:
    values = typed_values(listed_values(given, cell.folder), cell.column)
    return Test(_among(cell, values), "is a value that is not allowed", "Replace it with the real value.")


def _check_digit(cell: Cell, scheme: str) -> Test:
    problem = f"is not a valid {scheme.upper().replace('.', ' ')} number"
    fails = cell.text.is_not_null() & ~is_valid(scheme, cell.text)
    return Test(fails, problem, "Look for a mistyped, missing or swapped digit.")


KEYWORDS: dict[str, Callable[[Cell, Any], Test]] = {
    "required": _required,
    "min_length": _min_length,
    "max_length": _max_length,
    "minimum": _minimum,
    "maximum": _maximum,
    "pattern": _pattern,
    "masks": _masks,
    "characters": _characters,
    "enum": _enum,
    "forbidden": _forbidden,
    "check_digit": _check_digit,
}
