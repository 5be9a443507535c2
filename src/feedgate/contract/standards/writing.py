"""Plain values to YAML and JSON that every reader takes the same way, with numbers exact."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import msgspec

from feedgate.words import visible

_WIDTH = 120
_PLAIN = re.compile(r"[^\W\d][\w ./()-]*(?<! )")
_TYPED_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}  # to YAML 1.1


def as_json(document: Any) -> str:
    return msgspec.json.format(msgspec.json.Encoder(decimal_format="number").encode(document).decode()) + "\n"


def as_yaml(document: dict[str, Any], comments: Sequence[str] = ()) -> str:
    head = [f"# {''.join(map(_escaped, visible(text)))}" for text in comments]
    return "".join(f"{line}\n" for line in (*head, *_block(document, "")))


def _block(given: Any, indent: str) -> Iterator[str]:
    pairs = [(f"{flow(key)}:", item) for key, item in given.items()] if isinstance(given, dict) else []
    for label, item in pairs or [("-", item) for item in given]:
        line = f"{indent}{label} {flow(item)}"
        inner = list(item.values()) if isinstance(item, dict) else item if isinstance(item, list) else []
        if not inner or (len(line) <= _WIDTH and not _holds_mapping(inner)):
            yield line
        elif label == "-":
            first, *others = _block(item, indent + "  ")
            yield from (f"{indent}- {first.lstrip(' ')}", *others)
        else:
            yield from (indent + label, *_block(item, indent + "  "))


def _holds_mapping(items: Sequence[Any]) -> bool:
    return any(isinstance(item, dict) or (isinstance(item, list) and _holds_mapping(item)) for item in items)


def flow(given: Any) -> str:
    if isinstance(given, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in given.items()) + "}"
    if isinstance(given, list):
        return f"[{', '.join(map(flow, given))}]"
    if not isinstance(given, str):
        return f"{given:f}" if isinstance(given, Decimal) else str(given).lower()
    if _PLAIN.fullmatch(given) and given.lower() not in _TYPED_WORDS:
        return given
    if given.isprintable():
        return "'" + given.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, given.replace("\\", "\\\\").replace('"', '\\"'))) + '"'


def _escaped(letter: str) -> str:
    return letter if letter.isprintable() else letter.encode("unicode_escape").decode()
