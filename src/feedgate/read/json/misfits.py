"""Layouts that hold a table, but not as one list of records. Read as records, they would give nonsense."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

from feedgate.contract.model import Contract
from feedgate.read.header import quotable
from feedgate.read.json.faults import BadRecord
from feedgate.read.json.values import Flattener, printable
from feedgate.read.naming import named_columns
from feedgate.read.table import Refused
from feedgate.results import rejection
from feedgate.words import quoted

_FIX = "Send one list, with an object for each record."


def refuse_nested(first: Any, contract: Contract) -> None:
    """Pages or groups, each with a list of the records. `first` is what would be read as the first record."""
    if type(first) is not tuple or not contract.columns:
        return
    flatten = Flattener(contract)
    with suppress(BadRecord, RecursionError):
        own = len(named_columns(list(flatten(first)), contract))
        for key, value in first if own < 2 else ():
            listed = type(value) is list and value and not flatten.is_named(key)
            if listed and len(named_columns(list(flatten(value[0])), contract)) > own:
                name = quoted(quotable(printable(key), contract))
                problem = f"The records are spread over several objects, each with a list {name} of its own."
                raise Refused(rejection("unreadable", problem, _FIX))


def refuse_turned(shapes: Mapping[str, Hashable], contract: Contract) -> None:
    """`shapes` has, for each value of the file's one object, the keys of an object or the length of a list."""
    if len(alike := set(shapes.values())) != 1 or not (shape := alike.pop()):
        return
    keys = list(shape) if isinstance(shape, tuple) else []
    numbered = bool(keys) and all(key.isdigit() for key in keys)
    if named_columns([f"{outer}.{key}" for outer in list(shapes)[:100] for key in keys[:100]], contract):
        return
    if named_columns(keys, contract) and not named_columns(list(shapes), contract):
        problem = "Each record stands under a name of its own, and not in a list."
        raise Refused(rejection("unreadable", problem, _FIX))
    if len(shapes) > 1 or numbered:
        problem = "The file holds a table column by column, or row by row under names, and not as a list of records."
        raise Refused(rejection("unreadable", problem, f'{_FIX} In pandas, that is `orient="records"`.'))
