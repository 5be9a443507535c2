"""Mistakes that lie between a contract's keys."""

import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

import webencodings

from feedgate.contract.model import Column, Contract, File
from feedgate.contract.origin import Invalid, Keys, Origin
from feedgate.words import folded, listed, loose, quoted, suggestion

_NUMBERS = ("integer", "decimal", "number")
_MOMENTS = ("date", "datetime", "time")
_TYPES_OF_KEY = {
    "format": _MOMENTS,
    "timezone": ("datetime",),
    "decimal_mark": _NUMBERS,
    "scale": ("decimal",),
    "true_values": ("boolean",),
    "false_values": ("boolean",),
    "minimum": _NUMBERS + _MOMENTS,
    "maximum": _NUMBERS + _MOMENTS,
}


def check_coherence(contract: Contract, origin: Origin) -> None:
    if not contract.columns:
        origin.mistake(("columns",), "List at least one column.")
    owners: dict[str, str] = {}
    for name, column in contract.columns.items():
        for spelling in (name, *column.aliases):
            if not spelling.strip():
                origin.mistake(("columns", name), "A name can't be empty.")
            elif (owner := owners.setdefault(folded(spelling), name)) != name:
                origin.mistake(("columns", name), f"{quoted(spelling)} already names the column {quoted(owner)}.")
        for key, text in _column_mistakes(column):
            origin.mistake(("columns", name, key), text)
    _check_names(contract, contract.key, ("key",), origin)
    for index, names in enumerate(contract.unique):
        _check_names(contract, names, ("unique", index), origin)
        if not names:
            origin.mistake(("unique", index), "List at least one column.")
    for name in contract.key:
        if name in contract.columns and contract.columns[name].optional:
            origin.mistake(("columns", name, "optional"), "A column of the key can't be optional.")
    for index, rule in enumerate(contract.rules):
        if any(rule.name == earlier.name for earlier in contract.rules[:index]):
            origin.mistake(("rules", index, "name"), f"{quoted(rule.name)} names two rules.")
    for index, reference in enumerate(contract.references):
        _check_names(contract, reference.columns, ("references", index, "columns"), origin)
        if not reference.columns:
            origin.mistake(("references", index, "columns"), "List at least one column.")
        if reference.feed and reference.file:
            origin.mistake(("references", index, "file"), "Give either a feed or a file.")
    _check_file(contract.file, origin)
    if not spans(contract, origin) and contract.file.format == "fixed-width":
        origin.mistake(("file", "format"), "Give each column its `width`.")
    with origin.at("limits", "max_quarantined"):
        most_quarantined(contract, rows=0)


def _column_mistakes(column: Column) -> Iterable[tuple[str, str]]:
    for key, types in _TYPES_OF_KEY.items():
        if getattr(column, key) not in (None, ()) and column.type not in types:
            yield key, f"This needs the type {listed(types, 'or')}, but the column's type is {column.type}."
    if column.max_length is not None and (column.min_length or 0) > column.max_length:
        yield "min_length", f"{column.min_length} is above the max_length of {column.max_length}."
    if bool(column.true_values) != bool(column.false_values):
        yield "true_values" if column.true_values else "false_values", "Give both true_values and false_values."
    for key in ("true_values", "false_values"):
        if "" in getattr(column, key):
            yield key, "An empty cell is always null, so it can't be listed here."
    if both := {text.lower() for text in column.true_values} & {text.lower() for text in column.false_values}:
        yield "false_values", f"{quoted(min(both))} can't be both true and false."


def _check_names(contract: Contract, names: tuple[str, ...], keys: Keys, origin: Origin) -> None:
    for index, name in enumerate(names):
        if name not in contract.columns:
            origin.mistake((*keys, index), f"Unknown column {quoted(name)}. {suggestion(name, contract.columns)}")
        elif name in names[:index]:
            origin.mistake((*keys, index), f"{quoted(name)} is listed twice.")


def _check_file(file: File, origin: Origin) -> None:
    with origin.at("file", "encoding"):
        if file.encoding is not None:
            encoding_named(file.encoding)
    with origin.at("file", "separator"):
        stated_separator(file)
    if not file.header and file.header_line:
        origin.mistake(("file", "header_line"), "A file with `header: false` has no header line.")
    for key in ("first_cell", "starting_with"):
        if not all(text.strip() for text in getattr(file.leave_out, key)):
            origin.mistake(("file", "leave_out", key), "Empty text would match every line.")


def spans(contract: Contract, origin: Origin | None = None) -> dict[str, tuple[int, int]]:
    """Each column's offset and width in a line of fixed-width text. Empty if the contract gives no widths."""
    found: dict[str, tuple[int, int]] = {}
    mistakes, end = {}, 0
    if not any(column.width or column.start for column in contract.columns.values()):
        return found
    for name, column in contract.columns.items():
        if column.width is None:
            mistakes[name] = "In a fixed-width file, every column needs its `width`."
            continue
        offset = column.start - 1 if column.start else end
        found[name], end = (offset, column.width), offset + column.width
    ordered = sorted(found, key=lambda name: found[name])
    for before, name in pairwise(ordered):
        if sum(found[before]) > found[name][0]:
            mistakes[name] = f"It overlaps {quoted(before)}, which ends at character {sum(found[before])}."
    for name, text in mistakes.items():
        if origin:
            origin.mistake(("columns", name), text)
    return {name: found[name] for name in ordered}


def encoding_named(label: str) -> str:
    labels = {loose(known): known for known in webencodings.LABELS}
    encoding = webencodings.lookup(labels.get(loose(label).removesuffix("sig"), label))
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        raise Invalid(f"Unknown encoding {quoted(label)}. Use a WHATWG label, such as utf-8 or windows-1252.")
    return str(encoding.name)


def stated_separator(file: File) -> str | None:
    if file.separator is None:
        return None
    names = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
    separator = names.get(file.separator.lower(), file.separator)
    if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\r\n\0':
        raise Invalid(f'{quoted(file.separator)} can\'t separate cells. Give one character, such as ";", or tab.')
    return separator


def most_quarantined(contract: Contract, rows: int) -> Fraction | None:
    """How many of `rows` may be quarantined before the file is rejected."""
    limit = contract.limits.max_quarantined
    if limit is None:
        return None
    if re.fullmatch(r"[0-9]{1,18}", limit):
        return Fraction(limit)
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,18})? ?%", limit) and (share := Fraction(limit.rstrip(" %"))) <= 100:
        return share * rows / 100
    raise Invalid(f"Expected a number of rows, or a share such as 5%, but found {quoted(limit)}.")
