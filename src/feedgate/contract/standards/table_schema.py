"""A Frictionless Table Schema, version 1 or 2, to a draft."""

from collections.abc import Collection

from feedgate.contract.standards import dates, patterns
from feedgate.contract.standards.draft import Draft, spoken
from feedgate.contract.standards.field import Field
from feedgate.contract.standards.part import Part
from feedgate.contract.standards.values import MOMENTS, NUMBERS
from feedgate.words import listed

TRUE, FALSE = ("true", "1"), ("false", "0")

_TYPES = {"number": "decimal", "year": "integer"} | {kind: kind for kind in ("integer", "boolean", *MOMENTS)}
_PATTERNS = {"year": patterns.YEAR, "yearmonth": patterns.YEAR_MONTH, "duration": patterns.DURATION}
_OPAQUE = ("object", "array", "list", "geopoint", "geojson")
_METADATA = (
    *("$schema", "name", "title", "description", "homepage", "path", "version", "created", "lastModified", "keywords"),
    *("contributors", "sources", "licenses", "examples", "example", "rdfType", "categoriesOrdered", "unit", "units"),
)


def read(root: Part) -> list[Draft]:
    draft = Draft(root.origin, root["name"].text(""))
    fill(draft, root, None)
    return [draft]


def fill(draft: Draft, schema: Part, feeds: Collection[str] | None) -> None:
    """`feeds` are those that a foreign key may name, if they are known."""
    draft.mark(schema, "columns")
    if "description" not in draft.keys:
        describe(draft.keys, schema)
    match = schema["fieldsMatch"]
    manner = next((item.choice(("exact", "equal", "subset", "superset", "partial")) for item in match.items()), None)
    draft.keys["extra_columns"] = "keep" if manner in ("subset", "partial") else "reject"
    if manner in ("exact", "partial"):
        draft.lose(
            "", f"{spoken(match)} ({'the order of the columns' if manner == 'exact' else 'at least one column'})"
        )
    draft.note("", "columns are matched by name in any order, cells are trimmed, and numbers may be grouped (1,000)")
    if missing := schema["missingValues"]:
        draft.keys["missing"] = _missing(draft, missing, "")
    if key := schema["primaryKey"]:
        draft.state("key", key.texts(), key)
    for part in schema["fields"].items():
        field = _field(draft, part)
        if manner in ("superset", "partial") and field.name not in key.texts():
            field.keys["optional"] = True
    for names in schema["uniqueKeys"].items():
        draft.add("unique", names.texts(), names)
    for part in schema["foreignKeys"].items():
        _foreign_key(draft, part, feeds)
    draft.leave(schema, "", _METADATA)


def describe(keys: dict[str, object], part: Part) -> None:
    if text := part["description"].text("") or part["title"].text(""):
        keys["description"] = text


def _labelled(draft: Draft, part: Part, place: str) -> list[Part]:
    """The values of a list whose items may have labels."""
    if any(isinstance(item.value, dict) for item in part.items()):
        draft.note(place, f"the labels of {part.key}")
    return [item["value"] if isinstance(item.value, dict) else item for item in part.items()]


def _missing(draft: Draft, part: Part, place: str) -> list[str]:
    texts = [item.text("").strip() for item in _labelled(draft, part, place)]
    if "" not in texts:
        draft.lose(place, "missingValues without the empty text (an empty cell is always null)")
    return texts


def _field(draft: Draft, part: Part) -> Field:
    field = Field(draft, part["name"].text(), part)
    describe(field.keys, part)
    _type(field, part)
    if missing := part["missingValues"]:
        field.keys["missing"] = _missing(draft, missing, field.name)
    if categories := part["categories"]:
        field.enum(_labelled(draft, categories, field.name), categories)
    constraints = part["constraints"]
    field.keys |= {key: True for key in ("required", "unique") if constraints[key].flag()}
    field.constrain(constraints, patterns.from_xml_schema)
    if enum := constraints["enum"]:
        field.enum(enum.items(), enum)
    draft.leave(constraints, field.name, ())
    draft.leave(part, field.name, _METADATA)
    return field


def _type(field: Field, part: Part) -> None:
    kind = part["type"].choice(("string", "any", *_TYPES, *_PATTERNS, *_OPAQUE), "any")
    given = part["format"]
    form = given.text("").removeprefix("fmt:").replace("%-", "%") or "default"
    if kind in _TYPES:
        field.keys["type"] = _TYPES[kind]
    if kind in _PATTERNS:
        field.pattern(_PATTERNS[kind], part["type"])
    if kind in _OPAQUE:
        field.keep_as_text(part["type"])
    elif kind in MOMENTS:
        if form == "default" and kind == "datetime":
            field.pattern(patterns.DATETIME, given)
        elif form != "any":
            field.date_format(
                form if form != "default" else dates.ISO_DATE if kind == "date" else dates.ISO_TIME, given
            )
    elif form == "binary":
        field.pattern(patterns.FORMATS["base64"], given)
    elif form not in ("default", "any"):
        field.string_format(given)
    if field.type in NUMBERS:
        _number(field, part)
    elif kind == "boolean":
        _boolean(field, part)


def _number(field: Field, part: Part) -> None:
    if part["floatNumber"].flag() and field.type == "decimal":
        field.keys["type"] = "number"
    point, group, bare = part["decimalChar"], part["groupChar"], part["bareNumber"]
    mark = point.text("," if field.type == "integer" and group.text("") == "." else ".")
    field.draft.file["decimal_mark"] = "."
    if mark not in (".", ","):
        field.keep_as_text(point)
    elif group.text("") == mark or group.text("") not in ("", *".,' \u00a0\u202f\u2009’"):
        field.keep_as_text(group)
    elif not bare.flag(True):
        field.keep_as_text(bare)
    elif mark == ",":
        field.keys["decimal_mark"] = mark


def _boolean(field: Field, part: Part) -> None:
    given = part["trueValues"], part["falseValues"]
    true, false = (
        list(dict.fromkeys(text.strip().lower() for text in (own.texts() if own else usual)))
        for own, usual in zip(given, (TRUE, FALSE), strict=True)
    )
    if true and false and "" not in true + false and not set(true) & set(false):
        field.keys |= {
            "true_values": _first_spellings(given[0], true),
            "false_values": _first_spellings(given[1], false),
        }
    else:
        field.keep_as_text(given[0] or given[1])


def _first_spellings(part: Part, lowered: list[str]) -> list[str]:
    spellings = {text.strip().lower(): text.strip() for text in reversed(part.texts())}
    return [spellings.get(text, text) for text in lowered]


def _foreign_key(draft: Draft, part: Part, feeds: Collection[str] | None) -> None:
    target = part["reference"]
    columns, to, feed = part["fields"].texts(), target["fields"].texts(), target["resource"].text("")
    if not columns or len(to) != len(columns):
        part.fail("A foreign key needs `fields`, and as many under `reference`.")
    if feed == "self" and feed not in (feeds or ()):
        feed = ""
    if "package" in target or "datapackage" in target or (feed and feeds is not None and feed not in feeds):
        draft.lose(listed(columns), f"the foreign key to {feed}, which has no file or no schema here")
    else:
        draft.refer(columns, feed or None, to, part)
        draft.leave(target, listed(columns), _METADATA)
        draft.leave(part, listed(columns), _METADATA)
