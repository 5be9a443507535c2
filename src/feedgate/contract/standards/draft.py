"""A contract as it is put together from another standard's document, with what had to be left out."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from feedgate.contract.origin import Keys, Origin
from feedgate.contract.standards.part import Part
from feedgate.results import Level
from feedgate.words import listed, quoted, shortened

MOST = 2**31 - 1  # of any count in a contract

_DECIMALS = (
    "numbers become exact decimals, which refuse NaN, INF, more than 20 places and shortened ones like 1.2E+11; "
    "`type: number` takes exponents, but keeps only about 16 digits"
)


def sql_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def spoken(part: Part) -> str:
    return f"{part.key} {quoted(part.text())}" if part.is_text else part.key


class Draft:
    def __init__(self, source: Origin, name: str | None) -> None:
        self._source = source
        self.origin = Origin(source.path, source.content)
        self.name = name or (source.path.stem.removesuffix(".schema") if source.path else None)
        self.columns: dict[str, dict[str, Any]] = {}
        self.file: dict[str, Any] = {}
        self.keys: dict[str, Any] = {"name": self.name, "columns": self.columns, "file": self.file}
        self._notes: dict[str, list[str]] = defaultdict(list)

    def mark(self, part: Part, *keys: str | int) -> None:
        """Have a later mistake at these keys reported on the part's line."""
        if part.origin is self._source and (line := part.origin.line(part.keys)):
            self.origin.lines[keys] = line

    def state(self, key: str, value: Any, part: Part) -> None:
        self.keys[key] = value
        self.mark(part, key)

    def add(self, key: str, item: Any, part: Part) -> None:
        items = self.keys.setdefault(key, [])
        if item not in items:
            place: Keys = (key, len(items))
            self.mark(part, *place)
            items.append(item)

    def rule(self, name: str, check: str, part: Part, level: Level = "error", when: str | None = None) -> None:
        taken = {rule["name"] for rule in self.keys.get("rules", ())}
        while name in taken:
            name += "_"
        self.add("rules", {"name": name, "check": check, "when": when, "level": level}, part)

    def refer(self, columns: Sequence[str], feed: str | None, to: Sequence[str], part: Part) -> None:
        feed = None if feed == self.name else feed
        if feed or columns != to:  # every value stands in its own row
            self.add("references", {"columns": columns, "feed": feed, "to": to}, part)

    def at_least(self, rows: int, part: Part) -> None:
        if rows > MOST:
            self.lose("", spoken(part))
        else:
            self.state("limits", {"min_rows": max(rows, self.keys.get("limits", {}).get("min_rows", 0))}, part)

    def lose(self, place: str, rule: str) -> None:
        phrase = shortened(" ".join(rule.split()), 160)
        self.keys.setdefault("unchecked", []).append(f"{place}: {phrase}" if place else phrase)

    def note(self, place: str, text: str) -> None:
        self._notes[text] += [place] if place and place not in self._notes[text] else []

    def leave(self, part: Part, place: str, metadata: Collection[str] | None = None) -> None:
        """Name the keys that were not read. Any but `metadata`, if that is given, may be a rule."""
        for own in part.unread():
            if metadata is None or own.key in metadata or re.match(r"x-|_|\w+:", own.key):
                self.note(place, own.key)
            else:
                self.lose(place, spoken(own))

    def document(self) -> dict[str, Any]:
        if any(column.get("type") == "decimal" for column in self.columns.values()):
            self.note("", _DECIMALS)
        keys = defaultdict(list)  # bare keys that were left out of the same places share a note
        for text, places in self._notes.items():
            keys[f" ({listed(places, most=3)})" if places else "", text * (" " in text)].append(text)
        self.origin.notes = [", ".join(texts) + where for (where, _), texts in keys.items()]
        return self.keys | {"unchecked": list(dict.fromkeys(self.keys.get("unchecked", ())))}
