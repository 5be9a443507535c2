"""One record to its cells, by the standard library's parser. This defines what the fast path must give."""

import json
import re
from collections.abc import Sequence
from typing import Any

from feedgate.contract.model import Contract
from feedgate.read import limits
from feedgate.read.header import quotable
from feedgate.read.json import faults
from feedgate.read.json.faults import BadRecord
from feedgate.words import counted, loose, quoted

SPACE = " \t\r\n"
Members = tuple[tuple[str, Any], ...]  # an object, with any name that it repeats
Record = dict[str, str | None]


class Number(str):
    """As it was written."""


class Boolean(str):
    pass


class Constant(str):
    """NaN or Infinity, which JSON forbids and many programs write."""


DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_int=Number, parse_float=Number, parse_constant=Constant)
_BOOLEANS = {True: Boolean("true"), False: Boolean("false")}
_WORDS = "|".join(word[:n] for word in ("true", "false", "null", "NaN", "Infinity") for n in range(1, len(word)))
_UNFINISHED = re.compile(rf"(?:\\?u[0-9a-fA-F]{{0,4}}|\.|[eE][-+]?|-?(?:{_WORDS})?)[{SPACE}]*")
_GAP = re.compile(f"[{SPACE}]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_quote = json.JSONEncoder(ensure_ascii=False).encode


def past_space(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at


def is_cut(error: json.JSONDecodeError) -> bool:
    """Whether more text could have mended it."""
    return error.msg.startswith("Unterminated") or bool(_UNFINISHED.fullmatch(error.doc, error.pos))


def is_header(value: Any) -> bool:
    return type(value) is list and any(value) and all(name is None or type(name) is str for name in value)


class Flattener:
    """Raises `BadRecord`, or `RecursionError` for a record that is nested too deeply."""

    def __init__(self, contract: Contract, header: Sequence[str] | None = None) -> None:
        """With a header, records are lists, and their cells are named by position."""
        self._contract, self.header = contract, header
        names = [text for name, column in contract.columns.items() for text in (name, *column.aliases)]
        self._named = {loose(name) for name in names}
        self._parents = {loose(name[: dot.start()]) for name in names for dot in re.finditer(r"\.", name)}

    def is_named(self, path: str) -> bool:
        return loose(path) in self._named

    def read(self, raw: str) -> Record:
        record = self(DECODER.decode(raw))
        if "\\u" in raw and _SURROGATE.search("".join([*record, *filter(None, record.values())])):
            raise BadRecord(faults.HALF)
        return record

    def __call__(self, value: Any) -> Record:
        record: Record = {}
        if self.header is None:
            if type(value) is not tuple:
                raise BadRecord(faults.NO_OBJECT)
            self._spread(value, "", 1, record)
        elif type(value) is not list:
            raise BadRecord(faults.NO_LIST)
        elif len(value) != len(self.header):
            raise BadRecord(faults.RAGGED, f"It has {counted(len(value), 'value')}, not {len(self.header):,}.")
        else:
            record = {str(position): self._cell(item, 2) for position, item in enumerate(value)}
        return record

    def _spread(self, members: Members, prefix: str, depth: int, record: Record) -> None:
        self._vet(members, prefix, depth)
        for key, value in members:
            name = prefix + key
            if type(value) is tuple:
                whole = self.is_named(name)
                if value and (not whole or loose(name) in self._parents):
                    self._spread(value, name + ".", depth + 1, record)
                    if not whole:
                        continue
                value = value if whole else None
            if name in record:
                raise self._twice(name)
            record[name] = value if isinstance(value, str) else self._cell(value, depth + 1)

    def _cell(self, value: Any, depth: int) -> str | None:
        if value is None or isinstance(value, str):
            return value
        return _BOOLEANS[value] if type(value) is bool else self._written(value, depth)

    def _written(self, value: Any, depth: int) -> str:
        """With no spaces or needless escapes, so that a cell does not depend on how the file was laid out."""
        if type(value) is tuple:
            self._vet(value, "", depth)
            return "{" + ",".join([f"{_quote(key)}:{self._written(own, depth + 1)}" for key, own in value]) + "}"
        if type(value) is list:
            self._vet((), "", depth)
            return "[" + ",".join([self._written(item, depth + 1) for item in value]) + "]"
        return _quote(value) if type(value) is str else self._cell(value, depth) or "null"

    def _vet(self, members: Members, prefix: str, depth: int) -> None:
        if depth > limits.NESTING:
            raise RecursionError
        if len(dict(members)) < len(members):
            last = {key: n for n, (key, _) in enumerate(members)}
            raise self._twice(prefix + next(key for n, (key, _) in enumerate(members) if last[key] != n))

    def _twice(self, name: str) -> BadRecord:
        return BadRecord(faults.TWICE, f"The name is {quoted(quotable(printable(name), self._contract))}.")


def printable(name: str) -> str:
    return _SURROGATE.sub("\ufffd", name)
