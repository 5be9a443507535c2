"""A contract's file or dict to the model, with every mistake of form."""

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as shape

from feedgate.contract.coherence import check_coherence
from feedgate.contract.document import flag, is_null, read_file, read_mapping
from feedgate.contract.model import Contract
from feedgate.contract.origin import Invalid, Keys, Origin
from feedgate.words import quoted, suggestion

ContractSource = str | os.PathLike[str] | Mapping[str, Any]

# Each standard's module, with the top-level keys that give it away. The first to fit wins.
_STANDARDS = {
    "odcs": ("apiVersion", "kind"),
    "data_package": ("resources", "schema"),
    "table_schema": ("fields",),
    "json_schema": ("properties", "items", "$ref", "allOf", "$schema"),
}


def load(source: ContractSource) -> list[tuple[Contract, Origin]]:
    """A file in another standard may describe several feeds."""
    document, origin = read_mapping(source) if isinstance(source, Mapping) else read_file(Path(source))
    standard = _standard(document)
    if standard is None:
        return [_contract(document, origin)]
    from feedgate.contract.standards.part import Part

    drafts = import_module(f"feedgate.contract.standards.{standard}").read(Part(document, (), origin))
    return [_contract(draft.document(), draft.origin) for draft in drafts]


def _standard(document: Any) -> str | None:
    """The module that reads the document, unless it is feedgate's own."""
    if not isinstance(document, dict) or "columns" in document:
        return None
    return next((name for name, keys in _STANDARDS.items() if any(key in document for key in keys)), None)


def _contract(document: Any, origin: Origin) -> tuple[Contract, Origin]:
    contract: Contract = _build(document, _contract_shape(), (), origin)
    origin.raise_mistakes()
    check_coherence(contract, origin)
    if contract.name is None and origin.path:
        contract = msgspec.structs.replace(contract, name=origin.path.stem)
    return contract, origin


@cache
def _contract_shape() -> shape.Type:
    return shape.type_info(Contract)


def _build(given: Any, wanted: shape.Type, keys: Keys, origin: Origin) -> Any:
    """msgspec's own conversion stops at the first mistake, and leaves a column's name out of its path."""
    with origin.at(*keys):
        match wanted:
            case shape.Metadata():
                return _build(given, wanted.type, keys, origin)
            case shape.UnionType():
                kinds = [kind for kind in wanted.types if not isinstance(kind, shape.NoneType)]
                fitting = (kind for kind in kinds if isinstance(kind, shape.StructType) == isinstance(given, Mapping))
                return _build(given, next(fitting, kinds[0]), keys, origin)
            case shape.StructType():
                return _section(_mapping(given), wanted, keys, origin)
            case shape.DictType():
                items = _mapping(given).items()
                return {str(key): _build(item, wanted.value_type, (*keys, key), origin) for key, item in items}
            case shape.VarTupleType():
                if isinstance(keys[-1], int) and not isinstance(given, list | tuple):
                    raise Invalid("Each item is a list of columns: [[a, b]] is unique together, [[a], [b]] each alone.")
                many = given if isinstance(given, list | tuple) else [given]
                return tuple(_build(item, wanted.item_type, (*keys, n), origin) for n, item in enumerate(many))
            case _:
                return _scalar(given, wanted)
    return None


def _mapping(given: Any) -> Mapping[str, Any]:
    if is_null(given):
        return {}
    if not isinstance(given, Mapping):
        found = "a list" if isinstance(given, list) else quoted(str(given))
        raise Invalid(f"Expected keys with values, written as `key: value`, but found {found}.")
    return given


def _section(given: Mapping[str, Any], wanted: shape.StructType, keys: Keys, origin: Origin) -> Any:
    fields = {field.name: field for field in wanted.fields}
    unknown = [key for key in given if key not in fields]
    for key in unknown:
        origin.mistake(
            keys, f"Unknown key {quoted(str(key))}. {suggestion(str(key), fields)}", origin.lines.get((*keys, key))
        )
    values = {
        key: _build(item, fields[key].type, (*keys, key), origin)
        for key, item in given.items()
        if key in fields and not is_null(item)
    }
    lacking = [name for name, field in fields.items() if field.required and name not in values]
    if lacking and not unknown:
        raise Invalid(f"The key {quoted(lacking[0])} is needed.")
    return None if lacking else wanted.cls(**values)


def _scalar(given: Any, wanted: shape.Type) -> Any:
    if isinstance(given, Mapping | list | tuple):
        raise Invalid("Expected one value. Put single quotes around text that starts with [ or {, or holds a colon.")
    text = str(given)
    match wanted:
        case shape.BoolType():
            return flag(text)
        case shape.IntType():
            least, most = wanted.ge or 0, wanted.le or 2**31 - 1
            if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
                raise Invalid(f"Expected a whole number from {least} to {most:,}, but found {quoted(text)}.")
            return int(text)
        case shape.LiteralType() if text not in wanted.values:
            raise Invalid(f"{quoted(text)} is not a choice. {suggestion(text, map(str, wanted.values))}")
    return text
