"""A parsed block to the chunks that the gate checks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read.header import match
from feedgate.read.json import faults
from feedgate.read.json.blocks import Block
from feedgate.read.json.cells import column, in_full
from feedgate.read.json.parse import Parsed
from feedgate.read.table import ASCII, Rows

CHUNK_CELLS = 4_000_000


class Share(NamedTuple):
    """Some of a block's records, which may be too many for one chunk if they lack most of the columns."""

    base: int  # the number of the block's first line, or of its first record
    numbers: range
    rows: range  # among the good records


class Chunker:
    def __init__(self, keys: Sequence[str], names: Sequence[str], lined: bool, contract: Contract) -> None:
        self._keys, self._unit = keys, "line" if lined else "record"
        matched = match(names, range(len(names)), contract)
        self._exact = {n for name, n in matched.items() if contract.columns[name].type in ("integer", "decimal")}

    def shares(self, block: Block) -> Iterator[Share]:
        parsed, lined = block.parsed, self._unit == "line"
        base, count = block.line if lined else block.record, parsed.starts.len()
        end = parsed.starts[-1] + 1 if lined and count else count
        height, step = parsed.good.height, max(1, CHUNK_CELLS // max(1, len(self._keys)))
        first = parsed.starts[0] if lined and count else 0
        for start in range(0, height or 1, step):
            stop = min(start + step, height)
            following = parsed.good[self._unit][stop] if stop < height else end
            yield Share(base, range(base + first, base + following), range(start, stop))
            first = following

    def rows(self, parsed: Parsed, share: Share) -> Rows:
        start, stop = share.rows.start, share.rows.stop
        line = (pl.col(self._unit) + share.base).alias("line")
        good = parsed.good[start:stop].select(line, "raw")
        empty = pl.Series(dtype=pl.String).clear(good.height)
        cells, typed = [], {}
        for position, key in enumerate(self._keys):
            parts = parsed.columns.get(key, ())
            text, kind = column(parts, start, stop, parsed.good.height) if parts else (empty, "")
            if position in self._exact and any(part.powers for part in parts):
                text = in_full(text, kind)
            if isinstance(kind, pl.Series) or kind:
                typed[position] = kind
            cells.append(text.alias(str(position)))
        bad = parsed.bad.with_columns(line)
        bad = bad.filter(pl.col("line").is_between(share.numbers.start, share.numbers.stop, closed="left"))
        unparsed = [(faults.CAUSES[n], own.select("line", "raw", "detail")) for (n,), own in bad.group_by("cause")]
        blank = 0 if start else parsed.blank
        records = good.height + bad.height + blank
        if not self._keys:
            # Empty objects alone would make rows that no check could fail.
            good, blank = good.clear(), blank + good.height
        return Rows(good.hstack(cells), records, blank, unparsed, traits={ASCII} if parsed.ascii else (), typed=typed)
