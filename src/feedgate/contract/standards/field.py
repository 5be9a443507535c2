"""One column of a draft, and the constraints that the standards share."""

from collections.abc import Callable, Sequence
from math import ceil, floor
from typing import Any

from feedgate.contract.standards import dates, patterns
from feedgate.contract.standards.draft import MOST, Draft, spoken, sql_name
from feedgate.contract.standards.part import Part, number_in
from feedgate.contract.standards.values import MOMENTS, NUMBERS, fits, spelled, sql_value
from feedgate.results import Level
from feedgate.words import quoted

_SIDES = {"minimum": ">", "maximum": "<"}


class Field:
    def __init__(self, draft: Draft, name: str, part: Part) -> None:
        if name in draft.columns:
            part.fail(f"{quoted(name)} names two columns.")
        self.draft = draft
        self.name = name
        self.keys: dict[str, Any] = draft.columns.setdefault(name, {})
        self.opaque = False  # the cell is kept as text, but its constraints speak of some other kind of value
        draft.mark(part, "columns", name)

    @property
    def type(self) -> str:
        return str(self.keys.get("type", "string"))

    def state(self, key: str, value: Any, part: Part) -> None:
        self.keys[key] = value
        self.draft.mark(part, "columns", self.name, key)

    def lose(self, part: Part, reason: str = "") -> None:
        self.draft.lose(self.name, f"{spoken(part)} ({reason})" if reason else spoken(part))

    def rule(self, test: str, part: Part, level: Level = "error") -> None:
        self.draft.rule(f"{self.name}_{part.key}", f"{sql_name(self.name)} {test}", part, level)

    def keep_as_text(self, part: Part | None = None) -> None:
        """`part` is what could not be carried over."""
        for key in ("type", "format", "decimal_mark"):
            self.keys.pop(key, None)
        self.opaque = True
        if part is not None:
            self.lose(part, "kept as text")

    def date_format(self, form: str | None, part: Part) -> None:
        if form and dates.is_readable(form, self.type):
            self.state("format", [form], part)
        elif form and (pattern := dates.as_pattern(form)):
            self.pattern(pattern, part)
            self.keep_as_text()
            self.draft.note(self.name, "part of a date is kept as text, and checked by a pattern")
        else:
            self.keep_as_text(part)

    def string_format(self, part: Part) -> None:
        if pattern := patterns.FORMATS.get(part.text()):
            self.pattern(pattern, part)
        else:
            self.lose(part)

    def pattern(self, pattern: str, part: Part, level: Level = "error") -> None:
        if reason := patterns.obstacle(pattern):
            self.lose(part, reason)
        elif level == "error" and self.keys.get("pattern", pattern) == pattern:
            self.state("pattern", pattern, part)
        elif self.type == "string":
            self.rule("~ " + sql_value(f"^(?:{pattern})$".replace(r"\d", "[0-9]"), {}), part, level)
        else:
            self.lose(part)

    def constrain(self, part: Part, translate: Callable[[str], str]) -> None:
        """Read the keywords that have one name in every standard. `translate` is for its patterns."""
        if self.opaque:
            return
        for key, own, tighter in (("minLength", "min_length", max), ("maxLength", "max_length", min)):
            if (given := part[key]) and (length := given.count()) <= MOST:
                self.state(own, tighter(length, self.keys.get(own, length)), given)
        if given := part["pattern"]:
            self.pattern(translate(given.text()), given)
        for side in _SIDES:
            bound, strict = part[side], part[f"exclusive{side.title()}"]
            # Older versions make a bound exclusive with a flag beside it.
            flagged = strict.text("").lower() in ("true", "false")
            if bound:
                self.bound(side, bound, flagged and strict.flag())
            if strict and not flagged:
                self.bound(side, strict, True)
        if given := part["multipleOf"]:
            self._multiple(given)

    def bound(self, side: str, part: Part, exclusive: bool = False) -> None:
        text, least = part.text(), side == "minimum"
        if self.type in NUMBERS and (number := number_in(text)) is not None:
            if self.type == "integer" and number != int(number):
                text, exclusive = str(ceil(number) if least else floor(number)), False
            if self.type == "integer" and not fits(number, "integer") and least == (number < 0):
                return self.draft.note(self.name, f"{spoken(part)} lies beyond the 64 bits of an integer")
        value = spelled(text, self.keys) if self.type in NUMBERS + MOMENTS else None
        if value is None:
            self.lose(part)
        elif exclusive or side in self.keys:
            self.rule(f"{_SIDES[side]}{'' if exclusive else '='} {sql_value(value, self.keys)}", part)
        else:
            self.state(side, value, part)
        return None

    def bits(self, bits: int, signed: bool, part: Part) -> None:
        """The range of an integer of this size."""
        least = -(2 ** (bits - 1)) if signed else 0
        if bits + (not signed) > 64:
            self.draft.note(self.name, f"{spoken(part)} reaches beyond the 64 bits of an integer")
        if bits < 64:
            self.rule(f"BETWEEN {least} AND {least + 2**bits - 1}", part)
        elif not signed:
            self.rule(">= 0", part)

    def _multiple(self, part: Part) -> None:
        if (step := part.number()) <= 0:
            part.fail("This must be above 0.")
        # The remainder of a float is exact only for whole steps.
        if self.type in NUMBERS and fits(step, "decimal") and (self.type != "number" or step == int(step)):
            self.rule(f"% {step:f} = 0", part)
        else:
            self.lose(part)

    def values(self, items: Sequence[Part]) -> list[str]:
        """Those of the column's type. No cell can equal any other."""
        found = {item.text(): spelled(item.text(), self.keys) for item in items if item and item.text()}
        for text, value in found.items():
            if value is None:
                self.draft.note(self.name, f"the listed value {quoted(text)} can't be stored as its column's type")
            elif value != value.strip():
                self.keys["trim"] = False
        return list(dict.fromkeys(value for value in found.values() if value is not None))

    def enum(self, items: Sequence[Part], part: Part, level: Level = "error") -> None:
        if self.opaque or any(item and not item.is_text for item in items):
            return self.lose(part)
        values = self.values(items)
        if level == "error" and (earlier := set(self.keys.get("enum", ()))):
            values = [value for value in values if value in earlier]
        if not values:
            self.rule("IS NULL", part, level)
        elif level == "error":
            self.state("enum", values, part)
        else:
            self.rule(f"IN ({', '.join(sql_value(value, self.keys) for value in values)})", part, level)
        return None

    def forbid(self, items: Sequence[Part], part: Part, level: Level = "error") -> None:
        values = self.values(items)
        if values and level == "error":
            self.state("forbidden", [*self.keys.get("forbidden", ()), *values], part)
        elif values:
            self.rule(f"NOT IN ({', '.join(sql_value(value, self.keys) for value in values)})", part, level)


def require_within(draft: Draft, parent: str, names: Sequence[str], part: Part) -> None:
    """An object that may be absent needs its required members only in the rows that have it."""
    members = [name for name in draft.columns if name.startswith(f"{parent}.")]
    for name in names:
        own = [member for member in members if member == name or member.startswith(f"{name}.")]
        if own and (others := [member for member in members if member not in own]):
            draft.rule(f"{name}_required", any_filled(own), part, when=any_filled(others))


def any_filled(names: Sequence[str]) -> str:
    return " OR ".join(f"{sql_name(name)} IS NOT NULL" for name in names)
