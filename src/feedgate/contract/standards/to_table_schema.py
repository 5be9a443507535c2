"""A contract to a Table Schema, alone or as a Data Resource. What is carried over is taken from its stated keys."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time
from typing import Any

from feedgate.contract.coherence import encoding_named, stated_separator
from feedgate.contract.model import Contract
from feedgate.contract.standards import dates, patterns
from feedgate.contract.standards import stated as taking
from feedgate.contract.standards.stated import Stated, filled
from feedgate.contract.standards.values import MOMENTS, NUMBERS

_SHAPES = {("integer", patterns.YEAR): "year", ("string", patterns.YEAR_MONTH): "yearmonth"} | {
    ("string", patterns.DURATION): "duration",
    ("datetime", patterns.DATETIME): "datetime",
}


def schema(contract: Contract, keys: Stated, slugs: Mapping[str, str]) -> Stated:
    """With no `$schema`, which would send a validator to the network, and so with no exclusive bounds."""
    name = keys.pop("name", "")
    head = {"name": slugs[name], "title": name if name != slugs[name] else None}
    columns = keys["columns"]
    others = [own for column, own in columns.items() if column not in contract.key]
    fewer = bool(others) and all("optional" in own for own in others)
    for own in others if fewer else ():
        del own["optional"]
    more = contract.extra_columns != "reject"
    if not more:
        del keys["extra_columns"]
    fields = [_field(contract, *pair) for pair in columns.items()]
    if any(column.type in NUMBERS for column in contract.columns.values()):
        keys.get("file", {}).pop("decimal_mark", None)
    links = [own for own in keys.get("references", ()) if not own.keys() & {"file", "level"}]
    links = [own for own in links if own.get("feed", name) in slugs]
    return filled(
        head
        | {
            "description": keys.pop("description", None),
            "fields": fields,
            "fieldsMatch": [["equal", "subset"], ["superset", "partial"]][fewer][more],
            "missingValues": _missing(keys),
            "primaryKey": keys.pop("key", None),
            "uniqueKeys": keys.pop("unique", None),
            "foreignKeys": [_foreign_key(own, slugs) for own in links],
        }
    )


def _missing(keys: Stated) -> list[str] | None:
    return list(dict.fromkeys(["", *keys.pop("missing")])) if "missing" in keys else None


def _foreign_key(reference: Stated, slugs: Mapping[str, str]) -> Stated:
    columns, feed = reference.pop("columns"), reference.pop("feed", None)
    target = {"resource": slugs[feed] if feed else "", "fields": reference.pop("to", columns)}
    return {"fields": columns, "reference": target}


def _field(contract: Contract, name: str, column: Stated) -> Stated:
    kind = column.pop("type", "string")
    field: Stated = {"name": name, "type": "number" if kind == "decimal" else kind}
    field |= {"description": column.pop("description", None), "missingValues": _missing(column)}
    # The standard has no warnings, and as constraints they would refuse rows that feedgate lets pass.
    binding = "level" not in column
    if binding and (shape := _SHAPES.get((kind, column.get("pattern", "")))):
        field["type"] = shape
        del column["pattern"]
    elif kind in MOMENTS:
        field["format"] = _date_format(column, kind)
    elif kind == "string" and binding:
        field["format"] = taking.take_string_format(column, ("email", "uuid", "uri"))
    if kind == "number":
        field["floatNumber"] = True
    if kind in NUMBERS and (column.pop("decimal_mark", None) or contract.file.decimal_mark) == ",":
        field |= {"decimalChar": None if kind == "integer" else ",", "groupChar": "."}
    if binding:
        field["constraints"] = _constraints(column, kind, field)
    for side in ("true", "false"):
        if texts := column.pop(f"{side}_values", None):
            cases = (own for text in texts for own in (text, text.lower(), text.title(), text.upper()))
            field[f"{side}Values"] = list(dict.fromkeys(cases))
    return filled(field)


def _date_format(column: Stated, kind: str) -> str | None:
    forms = column.get("format", ())
    usual = {"date": dates.ISO_DATE, "time": dates.ISO_TIME, "datetime": f"{dates.ISO_DATE}T{dates.ISO_TIME}%z"}[kind]
    if len(forms) != 1 or not (forms[0] == usual or dates.to_python(forms[0])):
        return "any"
    [form] = column.pop("format")
    return None if form == usual else dates.to_python(form)


def _constraints(column: Stated, kind: str, field: Stated) -> Stated:
    found = {key: column.pop(key, None) for key in ("required", "unique")}
    if field["type"] == "string":
        found |= taking.take_lengths(column) | {"pattern": taking.take_pattern(column)}

    def written(value: Any) -> Any:
        """A constraint's date must be in the field's own format."""
        if kind in MOMENTS and field.get("format") not in (None, "any"):
            with suppress(ValueError):
                return (time if kind == "time" else datetime).fromisoformat(value).strftime(field["format"])
        return value

    found |= {side: written(value) for side, value in taking.take_bounds(column, kind).items()}
    return filled(found | {"enum": [written(value) for value in taking.take_values(column, "enum", kind) or ()]})


def resource(contract: Contract, keys: Stated, slugs: Mapping[str, str]) -> Stated:
    table = schema(contract, keys, slugs)
    head = {key: table.pop(key, None) for key in ("name", "title", "description")}
    file, names = keys.get("file", {}), keys.get("file_names", [])
    form = file.pop("format") if file.get("format", "fixed-width") != "fixed-width" else None
    plain = len(names) == 1 and not set(names[0]) & set("*?") and ".." not in names[0] and names[0][:1] not in "/~."
    path = keys.pop("file_names")[0] if plain else f"{head['name']}.{form or 'csv'}"
    left = file.get("leave_out", {})
    dialect = {
        "delimiter": file.pop("separator", None) and stated_separator(contract.file),
        "header": file.pop("header", None),
        "headerRows": [file.pop("header_line")] if "header_line" in file else None,
        "commentChar": left.pop("starting_with")[0] if len(left.get("starting_with", ())) == 1 else None,
        "sheetName": file.pop("sheet", None),
        "property": file.pop("records") if "." not in file.get("records", ".") and form != "xml" else None,
    }
    encoding = encoding_named(file.pop("encoding")) if "encoding" in file else None
    body = {"type": "table", "path": path, "format": form, "encoding": encoding}
    return filled(head | body | {"dialect": filled(dialect), "schema": table})
