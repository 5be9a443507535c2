"""A JSON Schema of flat records to a draft. Nested objects become dotted paths."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from feedgate.contract.origin import Keys
from feedgate.contract.standards import json_values
from feedgate.contract.standards.draft import Draft, spoken
from feedgate.contract.standards.field import Field, any_filled, require_within
from feedgate.contract.standards.part import Part
from feedgate.contract.standards.table_schema import describe
from feedgate.words import quoted

MAX_SCHEMAS = 20_000  # references can make a small schema stand for a vast one
MAX_DEPTH = 50

_TYPES = ("string", "integer", "number", "boolean", "null", "object", "array")
_METADATA = (
    *("$id", "id", "$comment", "$anchor", "title", "description", "default", "examples", "example", "deprecated"),
    *("readOnly", "writeOnly", "contentMediaType", "version"),
)


class _Schema(NamedTuple):
    """All that one value must meet, with `$ref` and `allOf` followed."""

    parts: list[Part]
    trail: tuple[Keys, ...]  # the targets of the references that lead here
    types: set[str]

    def every(self, key: str) -> list[Part]:
        return [own for part in self.parts if (own := part[key])]


def read(root: Part) -> list[Draft]:
    draft = Draft(root.origin, None if root.origin.path else root["title"].text(""))
    describe(draft.keys, root)
    draft.note("", "values are judged by their text, and null, an empty string and an absent key are all an empty cell")
    reader = _Reader(root, draft)
    record = reader.schema([root], "", ((),))
    if items := record.every("items"):
        for least in record.every("minItems"):
            draft.at_least(least.count(), least)
        for unique in record.every("uniqueItems"):
            if unique.flag():
                draft.lose("", unique.key)
        reader.leave(record, "")
        record = reader.schema(items, "", record.trail)
    reader.members(record, "", present=True)
    if not draft.columns:
        root.fail("A JSON Schema must list the `properties` of an object, or of the items of an array.")
    if all(reader.closed.values()):
        draft.keys["extra_columns"] = "reject"
    else:
        for place in (place for place, closed in reader.closed.items() if closed):
            draft.lose(place, "additionalProperties (other objects in the record allow them)")
    return [draft]


class _Reader:
    def __init__(self, root: Part, draft: Draft) -> None:
        self.root = root
        self.draft = draft
        self.closed: dict[str, bool] = {}  # for each object, whether it refuses unlisted keys
        self.count = 0

    def schema(self, given: Sequence[Part], place: str, trail: tuple[Keys, ...]) -> _Schema:
        parts, types, followed = [], set(_TYPES), list(trail)
        waiting = [(part, trail, False) for part in given]
        while waiting:
            part, path, nullable = waiting.pop(0)
            self.count += 1
            if self.count > MAX_SCHEMAS or len(path) > MAX_DEPTH:
                part.fail(f"The schema unfolds to more than {MAX_SCHEMAS:,} parts, or {MAX_DEPTH} references deep.")
            if part.is_text:
                types &= set(_TYPES) if part.flag() else set()
                continue
            parts.append(part)
            nullable = part["nullable"].flag() or nullable
            if kinds := {item.choice(_TYPES, "null") for item in part["type"].items()}:
                types &= kinds | ({"integer"} if "number" in kinds else set()) | ({"null"} if nullable else set())
            if _lists_no_null(part) and not nullable:
                types.discard("null")
            if (ref := part["$ref"]) and (target := self._target(ref, place, path)) is not None:
                followed.append(target.keys)
                waiting.append((target, (*path, target.keys), nullable))
            waiting += [(own, path, nullable) for own in part["allOf"].items()]
            waiting += [(own, path, True) for own in _or_null(part)]
        return _Schema(parts, tuple(followed), types)

    def _target(self, ref: Part, place: str, trail: tuple[Keys, ...]) -> Part | None:
        document, _, pointer = ref.text().partition("#")
        if document not in ("", self.root.value.get("$id")) or pointer[:1] not in ("", "/"):
            self.draft.lose(place, f"{spoken(ref)} (only a path within this file is followed)")
            return None
        target = Part(self.root.value, (), self.root.origin)
        for step in unquote(pointer).split("/")[1:]:
            inner = target.items() if isinstance(target.value, list) else target.entries()
            key = step.replace("~1", "/").replace("~0", "~")
            if not (found := [part for part in inner if str(part.keys[-1]) == key]):
                ref.fail(f"{quoted(ref.text())} leads nowhere.")
            target = found[0]
        if target.keys in trail:
            self.draft.lose(place, f"{spoken(ref)} (it holds itself)")
            return None
        return target

    def leave(self, schema: _Schema, place: str) -> None:
        for key in ("$schema", "$defs", "definitions"):
            schema.every(key)
        for part in schema.parts:
            self.draft.leave(part, place, _METADATA)

    def members(self, schema: _Schema, place: str, present: bool) -> None:
        """`present` says that every record has this object."""
        prefix = f"{place}." if place else ""
        members: dict[str, list[Part]] = {}
        for part in (own for properties in schema.every("properties") for own in properties.entries()):
            members.setdefault(prefix + part.key, []).append(part)
        required = [prefix + name for part in schema.every("required") for name in part.texts()]
        filled = []
        for name in dict.fromkeys([*members, *required]):
            given = members.get(name, [])
            own = self.schema(given, name, schema.trail)
            if name in required and "null" not in own.types:
                filled.append(name)
            elif name in required:
                self.draft.note(name, "a required key that may be null is needed in the file, not in each record")
            if "object" in own.types and own.every("properties"):
                self.members(own, name, present and name in filled)
                continue
            first = given[0] if given else schema.parts[0]
            field = Field(self.draft, name, first)
            if not (present and name in required):
                field.keys["optional"] = True
            elif name in filled:
                field.keys["required"] = True
            json_values.fill(field, own.parts, own.types, first)
            self.leave(own, name)
        if not present:
            require_within(self.draft, place, filled, schema.parts[0])
        self._others(schema, place, prefix)
        self.leave(schema, place)

    def _others(self, schema: _Schema, place: str, prefix: str) -> None:
        self.closed[place] = False
        for part in schema.every("additionalProperties") + schema.every("unevaluatedProperties"):
            if part.is_text and not any("patternProperties" in own for own in schema.parts):
                self.closed[place] |= not part.flag()
            elif part.value not in ({}, "true"):
                self.draft.lose(place, part.key)
        for group in schema.every("dependentRequired") + schema.every("dependencies"):
            for part in group.entries():
                names = [] if isinstance(part.value, dict) else [prefix + own for own in (part.key, *part.texts())]
                if not names or not all(name in self.draft.columns for name in names):
                    self.draft.lose(prefix + part.key, group.key)
                    continue
                for name in names[1:]:
                    self.draft.rule(f"{name}_required", any_filled([name]), part, when=any_filled(names[:1]))


def _lists_no_null(part: Part) -> bool:
    own = Part(part.value, part.keys, part.origin)  # the list stays unread: it is lost unless a column takes it
    listed = [own["const"]] if "const" in own else own["enum"].items()
    return bool(listed) and all(listed)


def _or_null(part: Part) -> Iterator[Part]:
    """The schema in a choice between it and null. Any other choice is left unread."""
    for key in ("anyOf", "oneOf"):
        options = part.value.get(key) if part else None
        if isinstance(options, list) and len(options) == 2 and {"type": "null"} in options:
            yield part[key].items()[1 - options.index({"type": "null"})]
