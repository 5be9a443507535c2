"""A contract as the keys that it states. A writer takes those that it carries over, and the rest are named."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from msgspec import NODEFAULT, Struct
from msgspec.structs import fields

from feedgate.contract.model import Contract
from feedgate.contract.standards import patterns
from feedgate.contract.standards.part import number_in
from feedgate.contract.standards.values import MOMENTS, NUMBERS, spelled
from feedgate.contract.standards.writing import flow
from feedgate.words import folded, shortened

Stated = dict[str, Any]

_SIMPLE_RULE = re.compile(
    r"""(?:"(?P<quoted>[^"]+)"|(?P<bare>\w+)) *"""
    r"(?:(?P<sign>[<>]) *(?:(?P<limit>-?[0-9.]+)|(?:DATE |TIME )?'(?P<moment>[-0-9:]+)')|% *(?P<step>[0-9.]+) *= *0)"
)


def stated(given: Any) -> Any:
    if isinstance(given, Struct):
        pairs = ((field, getattr(given, field.name)) for field in fields(given))
        return {
            field.name: stated(value)
            for field, value in pairs
            if value != (field.default if field.default_factory is NODEFAULT else field.default_factory())
        }
    if isinstance(given, dict):
        return {key: stated(item) for key, item in given.items()}
    return [stated(item) for item in given] if isinstance(given, tuple) else given


def filled(keys: Stated) -> Stated:
    return {key: value for key, value in keys.items() if value is not None and value not in ([], {})}


def left_over(keys: Stated, place: str = "") -> Iterator[str]:
    for key, value in keys.items():
        if isinstance(value, dict):
            yield from left_over(value, f"{place}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for index, item in enumerate(value, 1):
                yield from left_over(item, f"{place}{key}.{index}.")
        elif key == "unchecked":
            yield from (f"unchecked: {text}" for text in value)
        else:
            yield f"{place}{key}: {shortened(flow(value))}"


def typed(text: str, kind: str, column: Stated) -> Any:
    """A contract's value as JSON has it. None if other standards have no such value, as for `today`."""
    if kind in NUMBERS:
        return number_in(text)
    value = spelled(text, {key: own for key, own in column.items() if key.endswith("_values")} | {"type": kind})
    return value == "true" if value and kind == "boolean" else value


def take_bounds(column: Stated, kind: str) -> Stated:
    bounds = {}
    for side in ("minimum", "maximum"):
        text = column.get(side, "")
        if side == "maximum" and kind == "datetime" and ":" not in text:
            text += " 23:59:59.999999"  # a day stands for the whole of it
        if kind in NUMBERS + MOMENTS and (value := typed(text, kind, column)) is not None:
            bounds[side] = value
            del column[side]
    return bounds


def take_values(column: Stated, key: str, kind: str) -> list[Any] | None:
    values = [typed(text, kind, column) for text in column[key]] if isinstance(column.get(key), list) else [None]
    if None in values:
        return None
    del column[key]
    return list(dict.fromkeys(values))


def take_pattern(column: Stated) -> str | None:
    """In brackets where anchors around it would bind to one branch only."""
    if "pattern" not in column or not patterns.is_portable(column["pattern"]):
        return None
    pattern = str(column.pop("pattern"))
    return f"({pattern})" if patterns.has_branches(pattern) else pattern


def take_string_format(column: Stated, names: Sequence[str]) -> str | None:
    name = next((name for name in names if patterns.FORMATS[name] == column.get("pattern")), None)
    if name:
        del column["pattern"]
    return name


def take_lengths(column: Stated) -> Stated:
    return filled({"minLength": column.pop("min_length", None), "maxLength": column.pop("max_length", None)})


def take_simple_rules(keys: Stated, contract: Contract, name: str) -> Stated:
    """The rules that are no more than a column's exclusive bound or step."""
    found: Stated = {}
    kind = contract.columns[name].type
    for rule in keys.get("rules", ()):
        simple = rule.keys() == {"name", "check"} and _SIMPLE_RULE.fullmatch(rule["check"].strip())
        if not simple or folded(simple["quoted"] or simple["bare"]) != folded(name):
            continue
        key = {">": "exclusiveMinimum", "<": "exclusiveMaximum", None: "multipleOf"}[simple["sign"]]
        value = typed(simple["limit"] or simple["moment"] or simple["step"], kind, {})
        sound = key != "multipleOf" or (isinstance(value, Decimal) and value > 0)
        if sound and kind in (*NUMBERS, "date", "time") and value is not None and key not in found:
            found[key] = value
            del rule["check"]
            if rule["name"] == f"{name}_{key}":  # the name that it gets when read back
                del rule["name"]
    return found


def slugs(contracts: Sequence[Contract]) -> dict[str, str]:
    """For each feed, and each that they refer to, a distinct name that suits a file and a Data Resource."""
    found: dict[str, str] = {}
    names = [contract.name or "" for contract in contracts]
    for name in names + [own.feed for contract in contracts for own in contract.references if own.feed]:
        slug = re.sub(r"[^a-z0-9._-]+", "-", name.lower())[:100].strip("-.") or "feed"
        while name not in found and slug in found.values():
            slug += "_"
        found.setdefault(name, slug)
    return found
