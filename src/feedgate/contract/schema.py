"""The contract's JSON Schema, for editors."""

from typing import Any

import msgspec

from feedgate.contract.model import Contract


def json_schema() -> dict[str, Any]:
    schema = _as_written(msgspec.json.schema(Contract))
    schema["$defs"]["Column"]["type"] = ["object", "null"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "feedgate contract", **schema}


def _as_written(node: Any) -> Any:
    """Allow what the loader does: an editor's YAML types `5` and `true`, and one item may stand for a list of it."""
    if isinstance(node, list | tuple):
        return [_as_written(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _as_written(item) for key, item in node.items()}
    if node.get("type") == "string":
        return node | {"type": ["string", "number", "boolean", "null"]}
    if node.get("type") == "array":
        items = node.pop("items")
        del node["type"]
        return node | {"anyOf": [{"type": "array", "items": items}, items]}
    return node
