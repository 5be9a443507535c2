"""Contracts to an ODCS 3.1 document. What is carried over is taken from their stated keys."""

import re
from collections.abc import Iterator, Mapping, Sequence
from uuid import NAMESPACE_URL, uuid5

from feedgate.contract.model import Contract
from feedgate.contract.standards import dates
from feedgate.contract.standards import stated as taking
from feedgate.contract.standards.stated import Stated, filled
from feedgate.contract.standards.values import MOMENTS

_TYPES = {"decimal": "number", "datetime": "timestamp"}


def document(name: str, contracts: Sequence[Contract], keys: Sequence[Stated]) -> Stated:
    tables = {contract.name or "": _table(contract, own) for contract, own in zip(contracts, keys, strict=True)}
    for feed, own in zip(tables, keys, strict=True):
        links = (_relationship(feed, reference, tables) for reference in own.get("references", ()))
        tables[feed]["relationships"] = list(filter(None, links))
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": str(uuid5(NAMESPACE_URL, f"feedgate:{name}"))}
    return head | {"name": name, "version": "1.0.0", "status": "draft", "schema": list(map(filled, tables.values()))}


def _table(contract: Contract, keys: Stated) -> Stated:
    properties = [_property(contract, keys, name) for name in contract.columns]
    keys.pop("key", None)
    if keys.get("file", {}).get("decimal_mark") == ".":
        del keys["file"]["decimal_mark"]
    names = keys.get("file_names", ())
    physical = keys.pop("file_names")[0][:-2] if len(names) == 1 and re.fullmatch(r"[^*?.]+\.\*", names[0]) else None
    head = {"name": keys.pop("name", "feed"), "physicalName": physical, "description": keys.pop("description", None)}
    return head | {"logicalType": "object", "properties": properties, "quality": list(_table_quality(keys))}


def _none(metric: str, **arguments: object) -> Stated:
    return filled({"metric": metric, "arguments": arguments, "mustBe": 0})


def _table_quality(keys: Stated) -> Iterator[Stated]:
    for names in keys.pop("unique", ()):
        yield _none("duplicateValues", properties=names)
    if "min_rows" in keys.get("limits", ()):
        yield {"metric": "rowCount", "mustBeGreaterOrEqualTo": keys["limits"].pop("min_rows")}
    for rule in (rule for rule in keys.get("rules", ()) if "check" in rule):
        # A comment in the SQL runs to the end of its line.
        check, when = (text + "\n" * ("--" in text) for text in (rule.pop("check"), rule.pop("when", "")))
        query = f"SELECT COUNT(*) FROM {{object}} WHERE {f'({when}) AND ' if when else ''}NOT ({check})"
        name, level = rule.pop("name"), rule.pop("level", None)
        yield filled({"name": name, "type": "sql", "query": query, "mustBe": 0, "severity": level})
    for text in keys.pop("unchecked", ()):
        yield {"type": "text", "description": text}


def _property(contract: Contract, keys: Stated, name: str) -> Stated:
    column = keys["columns"][name]
    kind, level = column.pop("type", "string"), column.get("level")
    found: Stated = {
        "name": name,
        "logicalType": _TYPES.get(kind, kind),
        "description": column.pop("description", None),
    }
    if len(column.get("aliases", ())) == 1:
        [found["physicalName"]] = column.pop("aliases")
    if "scale" in column:
        found["physicalType"] = f"decimal(38,{column.pop('scale')})"
    if name in contract.key:
        found |= {"primaryKey": True, "primaryKeyPosition": contract.key.index(name) + 1, "required": True}
    if column.pop("sensitive", None):
        found["classification"] = "confidential"
    options = _reading(column, kind) | taking.take_simple_rules(keys, contract, name)
    # Only a quality rule can be a warning.
    if not level:
        found |= {key: column.pop(key) for key in ("required", "unique") if key in column}
        options |= taking.take_bounds(column, kind)
    if not level and kind == "string":
        options["format"] = taking.take_string_format(column, ("email", "uuid", "uri", "hostname", "ipv4"))
        options |= taking.take_lengths(column) | {"pattern": _anchored(column)}
    quality = [filled(check | {"severity": level}) for check in _column_quality(column, kind)]
    if quality:
        column.pop("level", None)
    return filled(found | {"logicalTypeOptions": filled(options), "quality": quality})


def _reading(column: Stated, kind: str) -> Stated:
    options: Stated = {"format": "f64"} if kind == "number" else {}
    if column.get("decimal_mark") == ".":
        del column["decimal_mark"]
    if kind in MOMENTS and len(forms := column.get("format", ())) == 1 and (java := dates.to_java(forms[0])):
        options["format"] = java
        del column["format"]
    return options | {"defaultTimezone": column.pop("timezone", None)}


def _anchored(column: Stated) -> str | None:
    pattern = taking.take_pattern(column)
    return pattern and f"^{pattern}$"


def _column_quality(column: Stated, kind: str) -> Iterator[Stated]:
    for key, metric in (("required", "nullValues"), ("unique", "duplicateValues")):
        if column.pop(key, None):
            yield _none(metric)
    if values := taking.take_values(column, "enum", kind):
        yield _none("invalidValues", validValues=values)
    if pattern := _anchored(column):
        yield _none("invalidValues", pattern=pattern)
    if values := taking.take_values(column, "forbidden", kind):
        yield _none("missingValues", missingValues=values)


def _relationship(feed: str, reference: Stated, tables: Mapping[str, Stated]) -> Stated | None:
    if reference.keys() & {"file", "level"}:
        return None
    starts = [_address(feed, name, tables) for name in reference["columns"]]
    ends = [_address(reference.get("feed", feed), name, tables) for name in reference.get("to") or reference["columns"]]
    if None in ends:
        return None
    for key in ("columns", "feed", "to"):
        reference.pop(key, None)
    return {"type": "foreignKey", "from": starts if starts[1:] else starts[0], "to": ends if ends[1:] else ends[0]}


def _address(feed: str, column: str, tables: Mapping[str, Stated]) -> str | None:
    """The short form takes only plain names. Any other column is reached by ids, which this gives it."""
    if all(name.isascii() and name.isidentifier() for name in (feed, column)):
        return f"{feed}.{column}"
    for index, found in enumerate(tables[feed]["properties"] if feed in tables else (), 1):
        if found["name"] == column:
            table = tables[feed].setdefault("id", f"object_{list(tables).index(feed) + 1}")
            return f"schema/{table}/properties/{found.setdefault('id', f'property_{index}')}"
    return None
