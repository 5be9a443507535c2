"""ODCS quality rules. Those of its library that allow no bad row have equivalents, and so does a least row count."""

from collections.abc import Sequence
from math import ceil, floor

from feedgate.contract.standards import patterns
from feedgate.contract.standards.draft import Draft
from feedgate.contract.standards.field import Field
from feedgate.contract.standards.part import Part, number_in
from feedgate.results import Level
from feedgate.words import listed, quoted

# Version 3.0 left the names open, and these are the ones in its examples.
_OLDER = {
    "nullCheck": "nullValues",
    "nullCount": "nullValues",
    "duplicateCount": "duplicateValues",
    "validValues": "invalidValues",
}
_CHECKS = {"required", "unique", "min_length", "max_length", "minimum", "maximum", "pattern", "enum", "forbidden"}


class _Check:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.kind = part["type"].text("library")
        self.named = part["metric"] or part["rule"]
        self.metric = _OLDER.get(self.named.text(""), self.named.text("")) if self.kind == "library" else ""
        self.arguments = part["arguments"]
        self.limits = [part[key] for key in part.value or () if key.startswith("must")]
        self.unit = part["unit"].text("rows")
        lenient = part["severity"].text("").lower() in ("warning", "warn", "info")
        self.level: Level = "warning" if lenient else "error"

    @property
    def allows_none(self) -> bool:
        zero = {"mustBe": 0, "mustBeLessOrEqualTo": 0} | ({"mustBeLessThan": 1} if self.unit == "rows" else {})
        return all(own.key in zero and own.is_text and number_in(own.text()) == zero[own.key] for own in self.limits)

    def close(self, draft: Draft, place: str, carried: bool) -> None:
        if carried:
            draft.leave(self.arguments, place, ())
            for own in self.part.unread():
                draft.note(place or "the object", f"quality.{own.key}")
            return
        limits = [f"{limit.key} {listed(limit.texts())}" for limit in self.limits]
        texts = (self.part[key].text("") for key in ("name", "description", "query", "engine", "id"))
        if self.metric:
            draft.lose(place, " ".join([self.named.text(), *limits, self.unit * bool(limits)]))
        elif text := next(filter(None, texts), ""):
            draft.lose(place, text if self.kind in ("text", "library") else f"the {self.kind} check {quoted(text)}")
        else:
            draft.lose(place, f"a {self.kind} check")


def of_column(field: Field, parts: Sequence[Part]) -> None:
    checks = sorted(map(_Check, parts), key=lambda check: check.level)
    for check in checks:
        # A column has one level. Where it has errors too, its warnings become rules.
        if check.level == "warning" and not _has_checks(field):
            field.keys["level"] = "warning"
        level: Level = "error" if field.keys.get("level") == "warning" else check.level
        check.close(field.draft, field.name, check.allows_none and _count_none(field, check, level))
    if not _has_checks(field):
        field.keys.pop("level", None)


def _has_checks(field: Field) -> bool:
    return any(field.keys.get(key, False) is not False for key in _CHECKS)


def _count_none(field: Field, check: _Check, level: Level) -> bool:
    """`level` is error for a check that the column's own keys can hold."""
    arguments = check.arguments
    if check.metric == "duplicateValues" and level == "error":
        field.keys["unique"] = True
    elif check.metric in ("nullValues", "missingValues"):
        items = arguments["missingValues"].items()
        field.forbid(items, check.named, level)
        if items and all(item.text("") for item in items):
            return True
        if level == "error":
            field.keys["required"] = True
        else:
            field.rule("IS NOT NULL", check.named, level)
    elif check.metric == "invalidValues":
        values, pattern = (arguments[key] or check.part[key] for key in ("validValues", "pattern"))
        if values:
            field.enum(values.items(), values, level)
        if pattern:
            field.pattern(patterns.from_ecma(pattern.text()), pattern, level)
        return bool(values or pattern)
    else:
        return False
    return True


def of_table(draft: Draft, part: Part) -> None:
    check, carried = _Check(part), False
    if check.level == "error" and check.metric == "rowCount" and check.unit == "rows":
        carried = all([_row_count(draft, limit) for limit in check.limits])  # noqa: C419 (each has an effect)
    elif check.level == "error" and check.metric == "duplicateValues" and check.allows_none:
        names = check.arguments["properties"]
        if carried := bool(names.items()):
            draft.add("unique", names.texts(), names)
    check.close(draft, "", carried)


def _row_count(draft: Draft, limit: Part) -> bool:
    """Whether that is all of the limit: feedgate has no greatest number of rows."""
    if limit.key in ("mustBeGreaterThan", "mustBeBetween") and limit.items():  # both leave their ends out
        draft.at_least(floor(limit.items()[0].number()) + 1, limit)
    elif limit.key in ("mustBeGreaterOrEqualTo", "mustBe"):
        draft.at_least(ceil(limit.number()), limit)
    elif limit.key == "mustNotBe" and limit.number() == 0:
        draft.at_least(1, limit)
        return True
    return limit.key.startswith("mustBeGreater")
