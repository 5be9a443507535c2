"""One record's elements to its cells."""

import json
from typing import Any
from xml.etree.ElementTree import Element

from feedgate.read import limits
from feedgate.read.naming import refuse_too_wide
from feedgate.read.xml import faults
from feedgate.read.xml.names import SPACE, Key, Names, local

_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def refuse_wide(columns: int) -> None:
    refuse_too_wide(columns, "Give every record's elements the same few names, and keep values out of the names.")


def cells_of(record: Element, names: Names, depth: int, line: int) -> dict[Key, str | None]:
    """Every element has a cell, even one that only holds others. `depth` counts the record and all around it."""

    def gather(element: Element, key: Key, data: list[str], cells: dict[Key, Any]) -> None:
        if depth + len(key) > limits.NESTING:
            raise faults.too_deep(line)
        cells[key] = _text(element, whole=bool(key)) if len(element) else element.text or None
        for name in data:
            own, value = (*key, f"@{local(name)}"), element.get(name) or None
            cells[own] = [cells[own], value] if own in cells else value
        alike: dict[str, list[tuple[Element, list[str]]]] = {}
        for child in element:
            step, held = names.step(child.tag, child.attrib)
            alike.setdefault(step, []).append((child, held))
        for step, children in alike.items():
            if len(children) == 1:
                gather(children[0][0], (*key, step), children[0][1], cells)
            else:
                cells |= repeated((*key, step), children)

    def repeated(key: Key, children: list[tuple[Element, list[str]]]) -> dict[Key, Any]:
        """A list for each key, with a place for each child, so that what stood together can be told."""
        each: list[dict[Key, Any]] = [{} for _ in children]
        for (child, data), own in zip(children, each, strict=True):
            gather(child, key, data, own)
        keys = dict.fromkeys(inner for own in each for inner in own)
        if len(keys) * len(each) > limits.RECORD_BYTES:
            raise faults.too_large(line)
        lists = {inner: [own.get(inner) for own in each] for inner in keys}
        return {inner: values if any(values) else None for inner, values in lists.items()}

    cells: dict[Key, Any] = {}
    gather(record, (), names.data(record.attrib), cells)
    return {key: _as_json(value) if type(value) is list else value for key, value in cells.items()}


def _text(element: Element, whole: bool) -> str | None:
    """Text mixed with elements is prose, and what they hold is part of it. In a record, they are its other cells."""
    own = "".join([element.text or "", *[child.tail or "" for child in element]]).strip(SPACE)
    return "".join(element.itertext()) if own and whole else own or None
