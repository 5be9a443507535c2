"""What most of a block's records look like, as a regular expression that proves it of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from json import JSONDecodeError, dumps
from typing import Any, NamedTuple

import polars as pl

from feedgate.read.json.faults import BadRecord
from feedgate.read.json.values import DECODER, SPACE, Flattener, Members, Number

FEW = 300  # records that are read sooner than a shape is learnt
_SAMPLE = 48
_MOST_SHAPES = 5
_MOST_KEYS = 300  # a larger expression outgrows the regex engine's cache

STRING = r'"(?:[^"\\]|\\.)*"'
_HEX = "[0-9a-fA-F]"
_ESCAPE = rf"\\(?:[\\/bfnrt]|u(?:[0-9a-cefA-CEF]{_HEX}|[dD][0-7]|[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]){_HEX}{{2}})"
_PLAIN, _FIRST = r'[^"\\\x00-\x1f]', r'[^"\\\x00-\x20:]'
# No colon follows a quote mark within text, so a quote mark and a colon always end a key.
_STRETCH = rf" *(?:(?:{_FIRST}|{_ESCAPE})(?:{_PLAIN}|{_ESCAPE})*)?"
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_GAP = r"[ \t\r\n]*"
_ITEM = rf'(?:" *(?:{_FIRST}{_PLAIN}*)?"|{_NUMBER}|true|false|null){_GAP}'
_VALUES = {
    "string": rf'"(?:{_STRETCH}\\")*{_STRETCH}"',
    "number": _NUMBER,
    "power": rf"{_NUMBER}[eE][-+]?[0-9]+",
    "boolean": "true|false",
    "list": rf"\[{_GAP}(?:{_ITEM}(?:,{_GAP}{_ITEM})*)?\]",
}
_KEY = re.compile(r'(?! *:)[^"\\{}\x00-\x1f]+')
_TOKEN = re.compile(
    rf"{STRING}|[{SPACE}]*[:,][{SPACE}]*|(?:^[{SPACE}]+)?\{{[{SPACE}]*|[{SPACE}]*\}}(?:[{SPACE}]+$)?|[][]"
)


class Member(NamedTuple):
    name: str  # its dotted path
    key: str  # as written
    optional: bool
    kinds: frozenset[str]  # besides null
    members: Sequence["Member"]


class Shape(NamedTuple):
    members: Sequence[Member]
    marks: dict[tuple[str, int], str]  # each of `{,}:` with the white space around it, by depth

    def mark(self, sign: str, depth: int = 0) -> str:
        return self.marks.get((sign, depth), sign)

    def pattern(self, members: Sequence[Member], depth: int) -> str:
        """Of an object. One of its members is sure to be there, so each of the others can own a comma."""
        comma, colon = re.escape(self.mark(",", depth)), re.escape(self.mark(":"))
        sure = next(n for n, member in enumerate(members) if not member.optional)
        parts = []
        for n, member in enumerate(members):
            values = [_VALUES[kind] for kind in sorted(member.kinds)]
            values += [self.pattern(member.members, depth + 1), r"\{\}"] if member.members else []
            own = f'"{pl.escape_regex(member.key)}"{colon}(?:{"|".join([*values, "null"])})'
            parts.append(f"(?:{comma * (n > sure)}{own}{comma * (n < sure)}){'?' * member.optional}")
        return re.escape(self.mark("{", depth)) + "".join(parts) + re.escape(self.mark("}", depth))


def prove(raws: pl.Series, flatten: Flattener) -> tuple[list[Shape], pl.Series]:
    """The shapes found, and which of them each record has, if any."""
    shapes: list[Shape] = []
    which = pl.Series("shape", dtype=pl.UInt8).clear(raws.len())
    left = pl.int_range(raws.len(), dtype=pl.UInt32, eager=True)
    while flatten.header is None and raws.len() > FEW and len(shapes) < _MOST_SHAPES:
        shape = _learn(raws.sample(min(_SAMPLE, raws.len()), seed=0).drop_nulls().to_list(), flatten)
        if shape is None:
            break
        fits = raws.str.contains(f"^{shape.pattern(shape.members, 0)}$").fill_null(False)
        if fits.sum() * 20 < raws.len():
            break
        which.scatter(left.filter(fits), len(shapes))
        shapes.append(shape)
        raws, left = raws.filter(~fits), left.filter(~fits)
    return shapes, which


def _learn(raws: Sequence[str], flatten: Flattener) -> Shape | None:
    sound = {}
    for raw in raws:
        with suppress(JSONDecodeError, BadRecord, RecursionError):
            flatten.read(raw)
            sound[raw] = DECODER.decode(raw)
    if not sound:
        return None
    fullest = max(sound, key=lambda raw: (raw.count("{"), raw.count(":")))
    members = _members(list(sound.values()), "", (), "".join(sound), flatten)
    names = list(_names(members))
    return Shape(members, _marks(fullest)) if 0 < len(set(names)) == len(names) <= _MOST_KEYS else None


def _members(
    objects: Sequence[Members], prefix: str, outer: Collection[str], text: str, flatten: Flattener
) -> list[Member]:
    values = defaultdict(list)
    for members in objects:
        for key, value in members:
            values[key].append(value)
    keys = [key for key in _order(objects) if _KEY.fullmatch(key)] if 0 < len(values) <= _MOST_KEYS else []
    commonest = max(keys, key=lambda key: len(values[key]), default=None)
    found = []
    for key in keys:
        name = prefix + key
        inner = [value for value in values[key] if type(value) is tuple and value and not flatten.is_named(name)]
        nested = _members(inner, name + ".", {*outer, *keys}, text, flatten)
        kinds = frozenset(() if nested else filter(None, map(_kind, values[key])))
        # Were a key that an outer object shares left out, the outer one could be taken for it.
        optional = len(values[key]) < len(objects) and key != commonest and key not in outer
        found.append(Member(name, key if f'"{key}"' in text else dumps(key)[1:-1], optional, kinds, nested))
    return found


def _order(objects: Sequence[Members]) -> Sequence[str]:
    """An order of keys that suits every object, or else the commonest."""
    orders = Counter(tuple(key for key, _ in members) for members in objects)
    sorter: TopologicalSorter[str] = TopologicalSorter({key: () for order in orders for key in order})
    for before, after in dict.fromkeys(pair for order in orders for pair in pairwise(order)):
        sorter.add(after, before)
    try:
        return list(sorter.static_order())
    except CycleError:
        return orders.most_common(1)[0][0]


def _kind(value: Any) -> str | None:
    if type(value) is Number:
        return "power" if "e" in value.lower() else "number"
    return {str: "string", bool: "boolean", list: "list"}.get(type(value))


def _names(members: Sequence[Member]) -> Iterator[str]:
    for member in members:
        yield member.name
        yield from _names(member.members)


def _marks(raw: str) -> dict[tuple[str, int], str]:
    marks: dict[tuple[str, int], str] = {}
    depth, lists = -1, 0
    for token in _TOKEN.findall(raw):
        sign = token.strip(SPACE)
        depth += sign == "{"
        lists += (sign == "[") - (sign == "]")
        if sign in ("{", ",", "}", ":") and not lists:
            own = (sign, 0 if sign == ":" else depth)
            marks[own] = max(marks.get(own, ""), token, key=len)  # an empty object has no spaces
        depth -= sign == "}"
    return marks
