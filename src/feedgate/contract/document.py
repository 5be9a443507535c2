"""YAML or JSON to plain lists, dicts and text. Nothing is typed here, so `NO`, `007` and `1.10` stay as written."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import webencodings
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, StreamMark, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from feedgate.contract.origin import Invalid, Keys, Origin
from feedgate.errors import ContractError, Mistake, attempting
from feedgate.words import quoted

MAX_NODES = 1_000_000  # aliases can make a small file stand for a vast one
MAX_DEPTH = 60

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}\n]|[^][{},:\s]+')


class Null(str):
    """A bare `null`, `~` or nothing: no value for a key, but plain text in a list of values."""


def is_null(given: Any) -> bool:
    return given is None or isinstance(given, Null)


def flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise Invalid(f"Expected true or false, but found {quoted(text)}.")
    return _FLAGS[text.lower()]


def read_file(path: Path) -> tuple[Any, Origin]:
    with attempting(f"read the contract {path}"):
        origin = Origin(path, path.read_bytes())
    document = _read(origin, must_be_json=path.suffix.lower() == ".json")
    origin.raise_mistakes()
    return document, origin


def read_mapping(source: Mapping[str, Any]) -> tuple[Any, Origin]:
    nodes = count()

    def plain(given: Any, depth: int) -> Any:
        _refuse_vast(next(nodes), depth)
        if isinstance(given, Mapping):
            return {_whole(str(key)): plain(item, depth + 1) for key, item in given.items()}
        if isinstance(given, list | tuple):
            return [plain(item, depth + 1) for item in given]
        return None if given is None else str(given).lower() if isinstance(given, bool) else _whole(str(given))

    try:
        document = plain(source, 0)
    except Invalid as error:
        raise ContractError("The contract", [Mistake(None, f"This is not a contract: {error}.")]) from None
    return document, Origin(None, json.dumps(document).encode())


def _read(origin: Origin, must_be_json: bool) -> Any:
    try:
        text, _ = webencodings.decode(origin.content, "utf-8", errors="strict")
        root = _json(text, must_be_json) or YAML(typ="safe", pure=True).compose(text)
        return _Walk(origin).plain(root, ()) if root else {}
    except json.JSONDecodeError as error:
        origin.mistake((), f"This is not valid JSON: {error.msg.removesuffix(' at')}.", error.lineno)
    except UnicodeDecodeError as error:
        origin.mistake((), "This is not UTF-8 text. Save it as UTF-8.", error.object[: error.start].count(b"\n") + 1)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        advice = "Indent with spaces, and put single quotes around text that holds % \\ : # { [ or a comma."
        origin.mistake((), f"This is not valid YAML: {error.problem}. {advice}", mark and mark.line + 1)
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # the parser raises all four
        origin.mistake((), f"This is not a contract: {(str(error) or 'it is not YAML').splitlines()[0]}.")
    except RecursionError:
        origin.mistake((), f"This is not a contract: it nests more than {MAX_DEPTH} deep.")
    return None


def _refuse_vast(nodes: int, depth: int) -> None:
    if nodes > MAX_NODES or depth > MAX_DEPTH:
        raise Invalid(f"it has more than {MAX_NODES:,} values, or nests more than {MAX_DEPTH} deep")


def _whole(text: str) -> str:
    """With each pair of surrogate escapes joined into its character."""
    try:
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise Invalid(f"{text[:40]!a} holds half of a surrogate pair") from None


def _json(text: str, needed: bool) -> Node | None:
    """YAML's parser refuses some JSON, such as that indented with tabs, and JSON's own parser gives no lines."""
    try:
        json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError:
        if needed:
            raise
        return None
    return next(_json_nodes(_json_tokens(text)))


def _json_tokens(text: str) -> Iterator[tuple[str, StreamMark]]:
    line = 0
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "\n":
            line += 1
        else:
            yield token[0], StreamMark(None, token.start(), line, 0)


def _json_nodes(tokens: Iterator[tuple[str, StreamMark]]) -> Iterator[Node]:
    """Those up to the next closing bracket."""
    for token, mark in tokens:
        if token in ("]", "}"):
            return
        if token == "[":
            yield SequenceNode("json:seq", list(_json_nodes(tokens)), mark)
        elif token == "{":
            inner = list(_json_nodes(tokens))
            yield MappingNode("json:map", list(zip(inner[::2], inner[1::2], strict=True)), mark)
        else:
            text = json.loads(token) if token[0] == '"' else token
            yield ScalarNode("json:null" if token == "null" else "json:str", text, mark)


class _Walk:
    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.nodes = 0

    def plain(self, node: Node, keys: Keys) -> Any:
        self.nodes += 1
        _refuse_vast(self.nodes, len(keys))
        self.origin.lines.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, ScalarNode):
            return Null(node.value) if str(node.tag).endswith(":null") else _whole(node.value)
        if isinstance(node, MappingNode):
            return self._mapping(node, keys)
        return [self.plain(item, (*keys, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: MappingNode, keys: Keys) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, item in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                self.origin.mistake(keys, "A key must be plain text. Put quotes around it.", line)
            elif key.value in own:
                self.origin.mistake(keys, f"{quoted(key.value)} is given twice.", line)
            elif str(key.tag).endswith(":merge"):
                shared = self.plain(item, (*keys, "<<"))
                for source in shared if isinstance(shared, list) else [shared]:
                    if isinstance(source, dict):
                        merged = source | merged
                    else:
                        self.origin.mistake(keys, "<< must name a mapping.", line)
            else:
                name = _whole(key.value)
                self.origin.lines[*keys, name] = line
                own[name] = self.plain(item, (*keys, name))
        return merged | own
