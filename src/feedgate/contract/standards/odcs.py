"""An Open Data Contract Standard document, version 3, to a draft for each object of its schema."""

import re
from collections.abc import Sequence
from zoneinfo import available_timezones

from feedgate.contract.standards import dates, odcs_links, odcs_quality, patterns
from feedgate.contract.standards.draft import MOST, Draft, spoken
from feedgate.contract.standards.field import Field, require_within
from feedgate.contract.standards.part import Part
from feedgate.contract.standards.values import MOMENTS, NUMBERS
from feedgate.words import folded, quoted

_TYPES = {"number": "decimal", "timestamp": "datetime"} | {
    kind: kind for kind in ("string", "integer", "boolean", "date", "time", "object", "array")
}
_PHYSICAL = {
    "string": r"(n?(var)?char2?|character( varying)?|text|string)",
    "integer": r"((tiny|small|big)?int(eger|\d+)?|long)",
    "decimal": r"(decimal|numeric|number)",
    "number": r"(float\d*|double( precision)?|real)",
    "boolean": r"(bool(ean)?)",
    "datetime": r"(timestamp|datetime)[\w ]*",
    "date": "date",
    "time": "time",
}
_SECRET = re.compile(
    r"(highly |strictly |top )?(confidential|restricted|secret|sensitive|personal( data)?|pii|phi|pci)"
)
_METADATA = (
    *("id", "businessName", "authoritativeDefinitions", "tags", "customProperties", "dataGranularityDescription"),
    *("physicalType", "physicalName", "partitioned", "partitionKeyPosition", "encryptedName", "criticalDataElement"),
    *("transformSourceObjects", "transformLogic", "transformDescription", "examples", "description", "classification"),
)


def read(root: Part) -> list[Draft]:
    root["kind"].choice(["DataContract"], "DataContract")
    if not re.match(r"v?3\b", version := root["apiVersion"].text("v3")):
        root["apiVersion"].fail(f"feedgate reads version 3 of ODCS, not {quoted(version)}.")
    objects = root["schema"].items()
    tables = [table for table in objects if table["properties"].items()]
    if not tables:
        root["schema"].fail("No object in the `schema` has `properties`, so there is nothing to check by.")
    readers = [_Reader(table) for table in tables]
    addresses = {address: place for reader in readers for address, place in reader.addresses.items()}
    for reader in readers:
        for column, relationship in reader.relationships:
            odcs_links.read(reader.draft, column, relationship, addresses)
    for part in root.unread():
        for reader in readers:
            reader.draft.note("the document", part.key)
    for table in objects:
        if table not in tables:
            readers[0].draft.note("", f"the object {quoted(table['name'].text(''))}, which has no properties")
    return [reader.draft for reader in readers]


class _Reader:
    def __init__(self, table: Part) -> None:
        self.name = table["name"].text()
        self.draft = draft = Draft(table.origin, self.name)
        self.addresses: dict[str, tuple[str, str]] = {}  # each way to name a column in a relationship
        self.relationships: list[tuple[str | None, Part]] = [(None, own) for own in table["relationships"].items()]
        self._key: dict[str, float] = {}
        self._aliases: dict[str, str] = {}
        draft.mark(table, "name")
        draft.keys["description"] = table["description"].text("") or None
        table["logicalType"].choice(["object"], "object")
        if physical := table["physicalName"].text(""):
            draft.keys["file_names"] = [physical, f"{physical}.*"] if "." in physical else [f"{physical}.*"]
        self._members(table, "", f"schema/{table['id'].text(self.name)}", (), present=True)
        draft.keys["key"] = sorted(self._key, key=lambda name: self._key[name])
        for name, alias in self._aliases.items():
            taken = (*draft.columns, *(other for owner, other in self._aliases.items() if owner != name))
            if folded(alias) not in map(folded, taken):
                draft.columns[name]["aliases"] = [alias]
            elif folded(alias) != folded(name):
                draft.note(name, "a physicalName that names another column too")
        for check in table["quality"].items():
            odcs_quality.of_table(draft, check)
        draft.leave(table, "the object", _METADATA)

    def _members(self, owner: Part, prefix: str, address: str, needed: Sequence[str], present: bool) -> None:
        """`present` says that every record has this object."""
        filled = []
        for part in owner["properties"].items():
            name = prefix + (own := part["name"].text())
            path = f"{address}/properties/{part['id'].text(own)}"
            if part["required"].flag() or own in needed:
                filled.append(name)
            if part["properties"].items():
                self._object(part, name, path, present and name in filled)
                continue
            field = Field(self.draft, name, part)
            self.addresses[f"{self.name}.{name}"] = self.addresses[path] = self.name, name
            self.relationships += [(name, relationship) for relationship in part["relationships"].items()]
            if physical := part["physicalName"].text("").strip():
                self._aliases[name] = prefix + physical
            position = part["primaryKeyPosition"]
            if part["primaryKey"].flag():
                self._key[name] = float(position.number()) if position and position.number() > 0 else MOST
            elif not present:
                field.keys["optional"] = True
            if name in filled and "optional" not in field.keys:
                field.keys["required"] = True
            _column(field, part)
        for own in needed:
            if prefix + own not in filled:
                self.draft.lose(prefix + own, "required, but not among the properties")
        if not present:
            require_within(self.draft, prefix[:-1], filled, owner)

    def _object(self, part: Part, name: str, address: str, present: bool) -> None:
        part["logicalType"].choice(["object"], "object")
        options, earlier = part["logicalTypeOptions"], set(self.draft.columns)
        self._members(part, f"{name}.", address, options["required"].texts(), present)
        if _is_secret(self.draft, part, name):
            for member in self.draft.columns.keys() - earlier:
                self.draft.columns[member]["sensitive"] = True
        self.draft.leave(options, name, ())
        self.draft.leave(part, name, _METADATA)


def _is_secret(draft: Draft, part: Part, name: str) -> bool:
    level, tags = part["classification"].text(""), part["tags"].texts()
    plain = [text for text in (level, *tags) if _SECRET.fullmatch(re.sub("[-_]", " ", text.lower()))]
    for key, texts in (("classification", [level] if level else []), ("tags", tags)):
        if set(texts) - set(plain):
            draft.note(name, key)
    return bool(plain)


def _column(field: Field, part: Part) -> None:
    field.keys["description"] = part["description"].text("") or None
    field.keys |= {"unique": part["unique"].flag(), "sensitive": _is_secret(field.draft, part, field.name)}
    options, logical, physical = part["logicalTypeOptions"], part["logicalType"], part["physicalType"]
    base, _, size = physical.text("").lower().partition("(")
    stored = next((kind for kind, names in _PHYSICAL.items() if re.fullmatch(names, base.strip())), None)
    kind = _TYPES[logical.choice(_TYPES)] if logical else stored or "string"
    form = options["format"]
    java = dates.from_java(form.text("")) if kind in MOMENTS else None
    # Version 3.0 has the one type, date, for dates and timestamps.
    if kind == "date" and (dates.has_clock(java) if java else stored == "datetime"):
        kind = "datetime"
    if kind == "decimal" and (stored == "number" or form.text("") in ("f32", "f64")):
        kind = "number"
    field.keys["type"] = kind
    if kind in ("object", "array"):
        field.keep_as_text(logical)
    if kind in NUMBERS:
        field.draft.file["decimal_mark"] = "."
    if form and kind in MOMENTS:
        field.date_format(java, form)
    elif form:
        _format(field, form)
    _zone(field, options)
    sizes = [int(text) for text in re.findall(r"\b[0-9]{1,9}\b", size)]
    if kind == stored == "string" and sizes:
        field.state("max_length", sizes[0], physical)
    elif kind == stored == "decimal" and len(sizes) == 2 and sizes[1] < 38:
        field.state("scale", sizes[1], physical)
        field.draft.note(field.name, "the precision in physicalType")
    elif physical:
        field.draft.note(field.name, physical.key)
    field.constrain(options, patterns.from_ecma)
    odcs_quality.of_column(field, part["quality"].items())
    field.draft.leave(options, field.name, ())
    field.draft.leave(part, field.name, _METADATA)


def _format(field: Field, part: Part) -> None:
    form = part.text()
    if field.type == "integer" and re.fullmatch("[iu](8|16|32|64|128)", form):
        field.bits(int(form[1:]), form[0] == "i", part)
    elif form == "byte":
        field.pattern(patterns.FORMATS["base64"], part)
    elif form == "password":
        field.keys["sensitive"] = True
    elif field.type != "number" or form not in ("f32", "f64"):
        field.string_format(part)


def _zone(field: Field, options: Part) -> None:
    zone, zoned = options["defaultTimezone"], options["timezone"]
    if zone and field.type == "datetime" and zone.text() in available_timezones():
        field.state("timezone", zone.text(), zone)
    elif zone:
        field.lose(zone)
    if zoned.flag() and field.type == "time":
        field.keep_as_text(zoned)
    elif zoned.flag() and "format" not in field.keys:
        field.pattern(rf".*:\d\d(\.\d+)? ?{patterns.OFFSET}", zoned)
    elif zoned and field.type == "datetime" and "format" not in field.keys:
        field.draft.note(field.name, spoken(zoned))
