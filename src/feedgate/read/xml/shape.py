"""The shape that records have had so far, and the pattern that only well-formed records of that shape match."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from feedgate.read.xml.names import Key, Names, is_field, local

DEPTH = 8
_SLOTS = 400  # a larger pattern is slower than the careful way

_S = r"[ \t\r\n]"
_NEVER = r"<>&\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}"
REFERENCE = r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});"
# A ">" must follow some character but "]", since "]]>" is not allowed.
_TEXT = rf"(?:[^{_NEVER}]|[^\]{_NEVER}]>|{REFERENCE})*|<!\[CDATA\[[^{_NEVER}]*\]\]>"


class Slot(NamedTuple):
    """An element that may stand once in its parent. So may each of its attributes and children, in this order."""

    tag: str
    given: str | None  # its first attribute is `name`, with this value
    key: Key
    attributes: tuple[tuple[str, Key | None], ...]
    children: tuple["Slot", ...]

    def opening(self, quote: str) -> str:
        return self.tag if self.given is None else f"{self.tag} name={quote}{self.given}{quote}"


def escaped(text: str) -> str:
    return text.replace(".", r"\.")


def pattern(slot: Slot, quote: str) -> str:
    """With the spaces that follow the element."""
    value = rf"{quote}(?:[^{quote}\t\r\n{_NEVER}]|{REFERENCE})*{quote}"
    attributes = "".join(f"(?:{_S}+{escaped(name)}={value})?" for name, _ in slot.attributes)
    children = "".join(f"(?:{pattern(child, quote)})?" for child in slot.children)
    content = f"{_TEXT}|{_S}*{children}" if children else _TEXT
    return f"<{escaped(slot.opening(quote))}{attributes}{_S}*(?:/>|>(?:{content})</{escaped(slot.tag)}>){_S}*"


class _Order:
    """Names in an order that suits most of the sequences seen."""

    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()

    def see(self, names: Iterable[str]) -> None:
        self._pairs.update(pairwise(["", *dict.fromkeys(names)]))

    def names(self) -> list[str]:
        pairs = dict(self._pairs)
        while True:
            sorter: TopologicalSorter[str] = TopologicalSorter({after: [""] for _, after in self._pairs})
            for before, after in pairs:
                sorter.add(after, before)
            try:
                return list(sorter.static_order())[1:]
            except CycleError as error:
                del pairs[min(pairwise(error.args[1]), key=pairs.__getitem__)]


class _Seen:
    def __init__(self, tag: str, given: str | None, key: Key) -> None:
        self.tag, self.given, self.key = tag, given, key
        self.attributes: dict[str, Key | None] = {}
        self.children: dict[str, _Seen] = {}
        self.attribute_order, self.child_order = _Order(), _Order()

    def slot(self) -> Slot:
        attributes = tuple((name, self.attributes[name]) for name in self.attribute_order.names())
        # A field with no name can't be told from those that have one by how its tag starts.
        named = {child.tag for child in self.children.values() if child.given}
        every = (self.children[step] for step in self.child_order.names())
        children = tuple(child.slot() for child in every if child.given or child.tag not in named)
        return Slot(self.tag, self.given, self.key, attributes, children)


class Shapes:
    """Learns only from records that were read the careful way, so the quick way never meets a new column."""

    def __init__(self, names: Names) -> None:
        self._names, self._room = names, _SLOTS
        self._record: _Seen | None = None

    def shape(self) -> Slot | None:
        return self._record.slot() if self._record and self._room > 0 else None

    def learn(self, record: Element) -> None:
        self._record = self._record or _Seen(record.tag, None, ())
        if record.tag == self._record.tag:
            self._learn(self._record, record, record.attrib)

    def _learn(self, seen: _Seen, element: Element, attributes: Mapping[str, str]) -> None:
        data = self._names.data(attributes)
        for name in attributes:
            key = (*seen.key, f"@{local(name)}") if name in data else None
            # A second attribute for one cell makes a list of it.
            if self._room > 0 and name not in seen.attributes and not (key and key in seen.attributes.values()):
                seen.attributes[name] = key
                self._room -= 1
        seen.attribute_order.see(name for name in attributes if name in seen.attributes)
        steps = []
        for child in element if len(seen.key) < DEPTH else ():
            step, held = self._names.step(child.tag, child.attrib)
            given = child.attrib["name"] if "name" in child.attrib and "name" not in held else None
            if self._room > 0 and step not in seen.children and (given is None or re.fullmatch(r"[\w .-]+", given)):
                seen.children[step] = _Seen(child.tag, given, (*seen.key, step))
                self._room -= 1
            own = seen.children.get(step)
            if own and (own.tag, own.given) == (child.tag, given) and not (is_field(child.tag) and "name" in held):
                steps.append(step)
                self._learn(own, child, {n: value for n, value in child.items() if n != "name" or given is None})
        seen.child_order.see(steps)
