"""YAML to plain lists, dicts and text. Nothing is typed here, so `NO`, `007` and `1.10` stay as they were written."""

from typing import Any

import webencodings
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from feedgate.contract.origin import Invalid, Keys, Origin
from feedgate.words import quoted

MAX_NODES = 1_000_000  # aliases can make a small file stand for a vast one
MAX_DEPTH = 20


class Null(str):
    """A bare `null`, `~` or nothing: no value for a key, but plain text in a list of values."""


def read_yaml(origin: Origin) -> Any:
    try:
        text, _ = webencodings.decode(origin.content, "utf-8", errors="strict")
        root = YAML(typ="safe", pure=True).compose(text)
        return _Walk(origin).plain(root, ()) if root else {}
    except UnicodeDecodeError as error:
        origin.mistake((), "This is not UTF-8 text. Save it as UTF-8.", error.object[: error.start].count(b"\n") + 1)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        advice = "Indent with spaces, and put single quotes around text that holds % \\ : # { [ or a comma."
        origin.mistake((), f"This is not valid YAML: {error.problem}. {advice}", mark and mark.line + 1)
    except (YAMLError, Invalid) as error:
        origin.mistake((), f"This is not a contract: {str(error).splitlines()[0]}.")
    except RecursionError:
        origin.mistake((), f"This is not a contract: it nests more than {MAX_DEPTH} deep.")
    return None


class _Walk:
    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.nodes = 0

    def plain(self, node: Node, keys: Keys) -> Any:
        self.nodes += 1
        if self.nodes > MAX_NODES or len(keys) > MAX_DEPTH:
            raise Invalid(f"it has more than {MAX_NODES:,} values, or nests more than {MAX_DEPTH} deep")
        self.origin.lines.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, ScalarNode):
            return Null(node.value) if str(node.tag).endswith(":null") else node.value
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
                self.origin.lines[*keys, key.value] = line
                own[key.value] = self.plain(item, (*keys, key.value))
        return merged | own
