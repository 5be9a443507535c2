"""Whether a file's one object is a record or holds the records, and in which of its lists."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from feedgate.contract.model import Contract
from feedgate.read import limits
from feedgate.read.envelope import is_facts, is_holder, may_be_holder
from feedgate.read.header import quotable
from feedgate.read.json import faults
from feedgate.read.json.cursor import Cursor
from feedgate.read.json.misfits import refuse_turned
from feedgate.read.json.values import Flattener, is_header
from feedgate.read.naming import named_columns, refuse_too_wide
from feedgate.read.table import Refused
from feedgate.results import Cause, FileFinding, rejection
from feedgate.words import listed, quoted

LONG = 500  # items, from which a list's names are taken
_LONG_BYTES = 1 << 20
_MOST_KEYS = 5 * limits.COLUMNS


class Extent(NamedTuple):
    end: int
    items: int


class Found(NamedTuple):
    path: str
    start: int
    items: int
    fit: int  # how many of the contract's columns it has
    tabular: bool

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_facts(self) -> bool:
        return any(map(is_facts, self.path.split(".")))


class _Enough(Exception):
    pass


class Outline:
    """Finding a long list's end takes a pass, so with no `known` ends this stops in the first that may be the one."""

    def __init__(self, cursor: Cursor, contract: Contract, known: Mapping[int, Extent] | None) -> None:
        self._cursor, self._contract, self._known = cursor, contract, known
        self._flatten = Flattener(contract)
        self._fit = cache(lambda names: len(named_columns(list(names), contract)))
        self._own: list[str] = []
        self._lists: list[Found] = []
        self._nulls: list[Found] = []  # where a list of records would stand
        self._shapes: dict[str, Hashable] = {}
        self.whole = False
        with suppress(_Enough):
            self._object("", 1)
            self.whole = True

    def choice(self) -> tuple[Found | None, list[FileFinding]]:
        """None if the object is itself the record."""
        contract = self._contract
        if contract.file.records and self._own:
            return self._stated(contract.file.records), []
        own = self._fit(tuple(self._own))
        needed = sum(not column.optional for column in contract.columns.values())
        lists = self._lists + (self._nulls if contract.columns and 2 * own <= needed else [])
        holders = [
            found
            for found in lists
            if may_be_holder(found.name) and not (found.is_facts or self._flatten.is_named(found.path))
            if not found.items or (found.tabular and (found.fit or not contract.columns))
        ]
        if holders:  # facts about the export may share names with its records
            lists = list(dict.fromkeys([*holders, *(found for found in lists if not found.is_facts)]))
            own = 0 if any(is_holder(found.name) for found in holders) else own
        empty = next((found for found in lists if not found.items), None)
        lists = sorted((found for found in lists if found.tabular), key=lambda found: (-found.fit, -found.items))
        is_record = own > (lists[0].fit if lists else 0) and (lists or not empty or 2 * own > needed)
        if is_record or not (lists or empty):
            refuse_turned(self._shapes, contract)
            return None, []
        if not lists or (empty and contract.columns and not lists[0].fit):
            return empty, []
        best, *others = lists
        rivals = [found for found in others if found.fit or not found.is_facts]
        if best.fit and (own == best.fit or (rivals and rivals[0].fit == best.fit)):
            tied = [self._shown([found]) for found in lists if found.fit == best.fit]
            tied += ["the outer object itself"] * (own == best.fit)
            problem = f"The records could be in more than one place: {listed(tied)} fit the contract equally well."
            return best, [rejection("several_lists", problem, self._fix(best))]
        problem = f"The records were read from {self._shown([best])}. Not read: {self._shown(rivals)}."
        return best, [FileFinding(Cause("several_lists", problem, self._fix(best), level="warning"))] if rivals else []

    def _stated(self, path: str) -> Found:
        for found in self._lists:
            if found.path == path:
                return found
        has = f" It has {self._shown(self._lists)}." if self._lists else ""
        problem = f"The records must be in a list named {quoted(path)}, but the file has no such list.{has}"
        raise Refused(rejection("unreadable", problem, "Give the list that name, or have `records` changed."))

    def _shown(self, lists: Sequence[Found]) -> str:
        return listed([quoted(quotable(found.path, self._contract)) for found in lists])

    def _fix(self, best: Found) -> str:
        example = f"`file: {{records: {self._shown([best])}}}`"
        return f"Send one list of records in each file, or have the contract name the right one, as in {example}."

    def _object(self, prefix: str, depth: int) -> None:
        cursor = self._cursor
        if depth > limits.NESTING:
            raise cursor.refusal(faults.too_deep())
        for key in cursor.keys():  # noqa: SIM118
            self._own.append(prefix + key)
            if len(self._own) > _MOST_KEYS:
                refuse_too_wide(len(self._own), faults.IDS_AS_KEYS)
            shape: Hashable = None
            if cursor.peek() == "{":
                first = len(self._own)
                self._object(f"{prefix}{key}.", depth + 1)
                shape = tuple(name[len(key) + 1 :] for name in self._own[first:]) if depth == 1 else None
            elif cursor.peek() == "[":
                self._list(prefix + key)
                shape = self._lists[-1].items
            elif cursor.value() is None and may_be_holder(key):
                self._nulls.append(Found(prefix + key, cursor.offset, 0, 0, tabular=False))
            if depth == 1:
                self._shapes[key] = shape

    def _list(self, path: str) -> None:
        cursor, start = self._cursor, self._cursor.offset
        sample: list[Any] = []
        items, found = 0, None
        for _ in cursor.items():
            if found is None and (items == LONG or cursor.offset - start > _LONG_BYTES):
                found, stated = self._found(path, start, sample), self._contract.file.records
                fits = found.fit > self._fit(tuple(self._own)) or not self._contract.columns
                if self._known is None and (path == stated if stated else found.tabular and fits):
                    self._lists.append(found)
                    raise _Enough
                if self._known and start in self._known:
                    end, items = self._known[start]
                    cursor.jump(end)
                    break
            value, items = cursor.value(), items + 1
            sample += [] if found else [value]
        self._lists.append((found or self._found(path, start, sample))._replace(items=items))

    def _found(self, path: str, start: int, sample: Sequence[Any]) -> Found:
        if sample and is_header(sample[0]):
            fit = self._fit(tuple(filter(None, sample[0])))
            return Found(path, start, len(sample), fit, tabular=bool(fit) or is_holder(path))
        if sample and type(sample[0]) is list and is_holder(path):
            return Found(path, start, len(sample), 0, tabular=True)
        tabular = any(type(value) is tuple for value in sample)
        return Found(path, start, len(sample), self._fit(tuple(self._names(sample))) if tabular else 0, tabular)

    def _names(self, sample: Sequence[Any]) -> Collection[str]:
        names: dict[str, Any] = {}
        for value in sample if self._contract.columns else ():
            with suppress(faults.BadRecord, RecursionError):
                names |= self._flatten(value)
        return names
