"""A table of typed values that can be read from any row. A row's number is its position, from 1."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import polars as pl

from feedgate.read.table import Heading, Place, Rows
from feedgate.read.values import Values, as_rows, not_text
from feedgate.results import Cause

CHUNK_CELLS = 2_000_000


class Sliced:
    causes: Sequence[Cause] = ()

    def __init__(
        self, format: str, columns: Sequence[tuple[str, Values]], height: int, read: Callable[[int, int], list[Values]]
    ) -> None:
        """`columns` show only names and types. `read` gives their values in some rows, from an offset."""
        self._height, self._read = height, read
        names = [name.strip() for name, _ in columns]
        loose = [
            n for n, (_, own) in enumerate(columns) if isinstance(own, list) or own.dtype in (pl.Binary, pl.Object)
        ]
        read_as = {"format": format, "numbered_by": "row"}
        self.heading = Heading(names, None, read_as, flaws=[not_text(position) for position in loose])

    def sha256(self) -> None:
        return None

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        step = max(1, CHUNK_CELLS // max(1, len(self.heading.names)))
        for start in range(0, self._height, step):
            size = min(step, self._height - start)
            place = Place(start, size, start + 1, size)
            yield place, (start + size) / self._height, partial(self.reread, place)

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        columns = self._read(place.offset, place.size)
        if lines is None:
            return as_rows(pl.int_range(place.line, place.line + place.lines, eager=True), columns)
        rows = lines - place.line
        return as_rows(
            lines, [[own[n] for n in rows] if isinstance(own, list) else own.gather(rows) for own in columns]
        )
