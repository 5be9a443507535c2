"""Contracts to the files of a standard, each with all that it leaves out."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from feedgate.contract.model import Contract
from feedgate.contract.standards import to_odcs, to_table_schema
from feedgate.contract.standards.stated import Stated, left_over, slugs, stated
from feedgate.contract.standards.values import NUMBERS
from feedgate.contract.standards.writing import as_json, as_yaml

_LENIENCE = "feedgate's trimming, its loose matching of names, and its other spellings of numbers, dates and booleans"


class Export(NamedTuple):
    file: str  # its name in a folder
    feeds: Sequence[str]
    document: Stated
    lost: list[str]

    def text(self, suffix: str, lost: Sequence[str]) -> str:
        if suffix.lower() == ".json":
            return as_json(self.document)
        return as_yaml(self.document, ["Not carried over:", *(f"- {text}" for text in lost)] if lost else [])


def export(contracts: Sequence[Contract], standard: str, name: str) -> list[Export]:
    """`name` is for a document that holds all the feeds."""
    keys = [stated(contract) for contract in contracts]
    names, slug = [contract.name or "" for contract in contracts], slugs(contracts)
    if standard == "feedgate":
        return [Export(f"{slug[feed]}.yaml", [feed], _native(own), []) for feed, own in zip(names, keys, strict=True)]
    if standard == "table-schema":
        schemas = [to_table_schema.schema(*pair, slug) for pair in zip(contracts, keys, strict=True)]
        return [
            Export(f"{slug[feed]}.schema.json", [feed], schema, _lost([feed], [own]))
            for feed, schema, own in zip(names, schemas, keys, strict=True)
        ]
    if standard == "odcs":
        document = to_odcs.document(name, contracts, keys)
        return [Export(f"{slugs([Contract({}, name)])[name]}.odcs.yaml", names, document, _lost(names, keys))]
    inside = {feed: slug[feed] for feed in names}  # a package may refer only to its own resources
    resources = [to_table_schema.resource(*pair, inside) for pair in zip(contracts, keys, strict=True)]
    return [Export("datapackage.json", names, {"resources": resources}, _lost(names, keys))]


def _lost(names: Sequence[str], keys: Sequence[Stated]) -> list[str]:
    places = [f"{name}: " if names[1:] else "" for name in names]
    return [*(text for place, own in zip(places, keys, strict=True) for text in left_over(own, place)), _LENIENCE]


def _native(keys: Stated) -> Stated:
    def bare(text: str) -> Decimal | str:
        return Decimal(text) if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text) else text

    for column in keys["columns"].values():
        if len(column.get("format", ())) == 1:
            [column["format"]] = column["format"]
        for key in ("minimum", "maximum", "enum", "forbidden") if column.get("type") in NUMBERS else ():
            if isinstance(given := column.get(key), list | str):
                column[key] = bare(given) if isinstance(given, str) else list(map(bare, given))
    late = ("columns", "unique", "rules", "references", "unchecked", "limits")
    return dict(sorted(keys.items(), key=lambda pair: pair[0] in late))
