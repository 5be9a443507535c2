"""A table whose format can be read only once, from the top. Its chunks wait on the spool."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import polars as pl

from feedgate.read.cells import as_csv, positions
from feedgate.read.grid import on_lines
from feedgate.read.table import Heading, Place, Rows
from feedgate.results import Cause
from feedgate.spool import Held, Spool

_KINDS = "kinds:"


class Cells(Protocol):
    height: int

    def load(self) -> pl.DataFrame: ...


class Batch(NamedTuple):
    """A chunk on the spool."""

    first: int
    last: int
    cells: Cells  # with the kinds of the columns whose cells differ in kind
    unparsed: Sequence[tuple[Cause, Held]]
    left_out: Held | None
    rest: Rows


def staged(rows: Rows, spool: Spool) -> Batch:
    """Any thread can do this. `rows.cells` may lack columns, which are then empty, and `raw`, which is then CSV."""
    apart = [records for _, records in rows.unparsed] + ([] if rows.left_out is None else [rows.left_out])
    ends = [line for records in (rows.cells, *apart) if records.height for line in records["line"].gather([0, -1])]
    kinds = [own.alias(f"{_KINDS}{position}") for position, own in rows.typed.items() if not isinstance(own, str)]
    uniform = {position: own for position, own in rows.typed.items() if isinstance(own, str)}
    return Batch(
        min(ends, default=0),
        max(ends, default=0),
        spool.hold(rows.cells.hstack(kinds)),
        [(cause, spool.hold(records)) for cause, records in rows.unparsed if records.height],
        None if rows.left_out is None else spool.hold(rows.left_out),
        rows._replace(cells=pl.DataFrame(), unparsed=(), left_out=None, typed=uniform),
    )


class Staged:
    def __init__(self, heading: Heading, causes: Sequence[Cause], batches: Sequence[Batch]) -> None:
        """`heading.flaws` is filled in here."""
        flaws = dict.fromkeys(flaw for batch in batches for flaw in batch.rest.flaws)
        self.heading = heading._replace(flaws=list(flaws))
        self.causes = causes
        self._batches = batches

    def sha256(self) -> None:
        return None

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        line = 1
        for index, batch in enumerate(self._batches):
            first, last = (batch.first, batch.last) if batch.last else (line, line - 1)
            place, line = Place(index, 1, first, last + 1 - first), last + 1
            yield place, (index + 1) / len(self._batches), partial(self.reread, place)

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        batch, width = self._batches[place.offset], len(self.heading.names)
        held = {column.name: column for column in batch.cells.load()}
        kinds = {int(name[len(_KINDS) :]): held.pop(name) for name in list(held) if name.startswith(_KINDS)}
        empty = pl.Series(dtype=pl.String).clear(batch.cells.height)
        held |= {name: empty.alias(name) for name in positions(width) if name not in held}
        rows = batch.rest._replace(
            cells=pl.DataFrame(list(held.values())),
            unparsed=[(cause, records.load()) for cause, records in batch.unparsed],
            left_out=batch.left_out.load() if batch.left_out else None,
            typed={**batch.rest.typed, **kinds},
            raw=batch.rest.raw if "raw" in held else as_csv(width),
        )
        return on_lines(rows, lines)
