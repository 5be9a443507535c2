"""Records on the spool. Which columns they have, and how they are numbered, is known only after the last."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from feedgate.read.stage import Batch
from feedgate.read.table import NULLED, Rows
from feedgate.read.xml.names import SPACE, Key
from feedgate.spool import Held, Spool

# Few records are ever wanted as they came, so `raw` is only where each starts in the file.
PLACE = pl.Schema({"line": pl.Int64, "raw": pl.Int64, "size": pl.Int64})
CHUNK_CELLS = 1 << 20
_CHUNK_BYTES = 24 << 20


class _Part(NamedTuple):
    held: Held
    columns: Collection[str]
    first: int
    last: int
    size: int


class Store:
    def __init__(self, path: Path, spool: Spool) -> None:
        self.keys: dict[Key, str] = {}  # in order of first appearance, with the name of each in the frames
        self.by_line = True  # no two records start on one line
        self._path, self._spool = path, spool
        self._parts: list[_Part] = []
        self.parents: set[Key] = {()}

    def add_keys(self, keys: Iterable[Key]) -> int:
        """Gives how many columns there are at least."""
        for key in keys:
            self.keys.setdefault(key, f"key {len(self.keys)}")
            self.parents.add(key[:-1])
        return len(self.keys) - len(self.parents)

    def put(self, frame: pl.DataFrame) -> None:
        if not frame.height:
            return
        lines = frame["line"]
        after = self._parts[-1].last if self._parts else 0
        self.by_line = self.by_line and lines[0] > after and (lines.diff() != 0).all()
        frame = frame.select(column for column in frame if column.null_count() < frame.height)
        size = int(frame["size"].sum())
        self._parts.append(_Part(self._spool.hold(frame), set(frame.columns), lines[0], lines[-1], size))

    def columns(self, wanted: Collection[Key]) -> list[Key]:
        """An element that only holds others is no column, unless it is `wanted` and they are all attributes."""
        branches = {key[:-1] for key in self.keys if key and not key[-1].startswith("@")} | {()}
        kept = set(wanted) - branches
        return [key for key in self.keys if key not in self.parents or key in kept or self._is_filled(key)]

    def _is_filled(self, key: Key) -> bool:
        name = self.keys[key]
        columns = (part.held.load([name])[name] for part in self._parts if name in part.columns)
        return any(column.str.contains(f"[^{SPACE}]").any() for column in columns)

    def batches(self, keys: Sequence[Key]) -> Iterator[Batch]:
        names = {self.keys[key]: str(position) for position, key in enumerate(keys)}
        raw = pl.struct("raw", "size").map_batches(partial(_as_sent, self._path), pl.String)
        number = 1
        for parts in self._grouped(len(keys)):
            cells = _Chunk(parts, names, None if self.by_line else number)
            first, last = (parts[0].first, parts[-1].last) if self.by_line else (number, number + cells.height - 1)
            yield Batch(first, last, cells, (), None, Rows(pl.DataFrame(), cells.height, traits={NULLED}, raw=raw))
            number += cells.height

    def _grouped(self, width: int) -> Iterator[list[_Part]]:
        group: list[_Part] = []
        cells = size = 0
        for part in self._parts:
            cells, size = cells + part.held.height * width, size + part.size
            group.append(part)
            if cells >= CHUNK_CELLS or size >= _CHUNK_BYTES or part is self._parts[-1]:
                yield group
                group, cells, size = [], 0, 0


class _Chunk:
    """Parts that load as one, with columns named by position and, from `number` on, records numbered."""

    def __init__(self, parts: Sequence[_Part], names: Mapping[str, str], number: int | None) -> None:
        self._parts, self._names, self._number = parts, names, number
        self.height = sum(part.held.height for part in parts)

    def load(self) -> pl.DataFrame:
        frame = pl.concat([part.held.load() for part in self._parts], how="diagonal", rechunk=True)
        frame = frame.select(name for name in frame.columns if name in self._names or name in PLACE)
        frame = frame.rename(self._names, strict=False)
        if self._number:
            frame = frame.with_columns(line=pl.int_range(self._number, self._number + self.height, dtype=pl.Int64))
        return frame


def _as_sent(path: Path, places: pl.Series) -> pl.Series:
    starts, sizes = places.struct.unnest()
    texts = []
    with path.open("rb") as file:
        for start, size in zip(starts.to_list(), sizes.to_list(), strict=True):
            file.seek(start)
            texts.append(file.read(size).rstrip())
    return pl.Series(texts, dtype=pl.Binary).cast(pl.String)
