"""What a JSON Schema says of one value, as a column."""

from collections.abc import Sequence

from feedgate.contract.standards import dates, patterns
from feedgate.contract.standards.draft import sql_name
from feedgate.contract.standards.field import Field
from feedgate.contract.standards.part import Part
from feedgate.contract.standards.table_schema import describe

_MOMENTS = {"date": ("date", dates.ISO_DATE), "date-time": ("datetime", f"{dates.ISO_DATE}T{dates.ISO_TIME}%z")}


def fill(field: Field, parts: Sequence[Part], allowed: set[str], place: Part) -> None:
    """`parts` are all the schemas that the value must meet, and `allowed` the types that they leave it."""
    types = allowed - {"null"} - ({"integer"} if "number" in allowed else set())
    for part in reversed(parts):
        describe(field.keys, part)
    if not types:
        field.draft.rule(f"{field.name}_empty", f"{sql_name(field.name)} IS NULL", place)
    elif types in ({"integer"}, {"number"}, {"boolean"}):
        field.keys["type"] = "decimal" if types == {"number"} else min(types)
        if field.type == "boolean":
            field.keys |= {"true_values": ["true"], "false_values": ["false"]}
        else:
            field.draft.file["decimal_mark"] = "."
    elif types != {"string"} and (stated := [part["type"] for part in parts if part["type"]]):
        field.keep_as_text(stated[0])
    for form in filter(None, (part["format"] for part in parts)):
        _format(field, form)
    for part in parts:
        field.constrain(part, patterns.from_ecma)
        if "const" in part:
            field.enum([part["const"]], part["const"])
        if enum := part["enum"]:
            field.enum(enum.items(), enum)


def _format(field: Field, part: Part) -> None:
    form = part.text()
    if field.type == "decimal" and form in ("float", "double"):
        field.keys["type"] = "number"
    elif field.type == "integer" and form in ("int32", "int64"):
        field.bits(int(form[3:]), True, part)
    elif field.opaque or field.type != "string":
        field.lose(part)
    elif form in _MOMENTS:
        field.keys["type"] = _MOMENTS[form][0]
        field.date_format(_MOMENTS[form][1], part)
    elif form == "time":
        field.pattern(r"([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)", part)
    else:
        field.string_format(part)
