"""One pass through a file, in which each record is read the quick way or the careful one."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from feedgate.read import limits
from feedgate.read.xml.census import Kind
from feedgate.read.xml.choice import Target
from feedgate.read.xml.names import Key
from feedgate.read.xml.prolog import Body
from feedgate.read.xml.quick import Proved, prove
from feedgate.read.xml.record import cells_of, refuse_wide
from feedgate.read.xml.shape import DEPTH, Shapes, Slot
from feedgate.read.xml.store import PLACE, Store
from feedgate.read.xml.walker import Record, Walker
from feedgate.threads import in_order

BLOCK_BYTES = 4 << 20
FIRST_BYTES = 128 << 10  # read the careful way, to learn the records' shape
_LESSONS = 300  # records in a block that the shape is learnt from
_CELLS = 1 << 20  # in one frame


def read(body: Body, target: Target | None, store: Store) -> Kind:
    """Gives the count of all that stood outside the records."""
    return _Pass(body, target, store).run()


class _Pass:
    def __init__(self, body: Body, target: Target | None, store: Store) -> None:
        self._body, self._store = body, store
        self._walker = Walker(body, target, self._take)
        self._shapes = Shapes(self._walker.names)
        self._shape: Slot | None = None
        self._lessons: list[Record] = []
        self._places: list[tuple[int, int, int]] = []
        self._rows: list[dict[Key, str | None]] = []

    def run(self) -> Kind:
        with self._body.path.open("rb") as file:
            offset = file.seek(self._body.offset)
            first = (file.read(FIRST_BYTES), None)
            # A block takes the shape as it stands when its turn comes to be read from the file.
            blocks = ((data, self._shape) for data in iter(lambda: file.read(BLOCK_BYTES), b""))
            for data, proved in chain([first], in_order(_proved, blocks)):
                self._put(self._walk(data, offset, proved))
                offset += len(data)
                if file.peek(1):
                    self._learn()
        self._walker.finish()
        self._put(None)
        return self._walker.census.top

    def _take(self, record: Record) -> None:
        cells = cells_of(record.element, self._walker.names, record.depth, record.line)
        if not cells.keys() <= self._store.keys.keys():
            refuse_wide(self._store.add_keys(cells))
        self._places.append((record.line, record.offset, record.size))
        self._rows.append(cells)
        if len(self._lessons) < _LESSONS:
            self._lessons.append(record)

    def _learn(self) -> None:
        for record in self._lessons:
            self._shapes.learn(record.element)
        self._shape, self._lessons = self._shapes.shape(), []

    def _walk(self, data: bytes, offset: int, proved: Proved | None) -> pl.DataFrame | None:
        """Skips the walker past the proved records that stand where a record may, and gives those."""
        walker, done = self._walker, 0
        if not proved:
            walker.feed(data)
            return None
        starts, ends, above, lines = (column.to_list() for column in proved.places)
        skipped, shift = [False] * len(starts), 0
        for index, stop in _runs(proved.places):
            while index < stop:
                walker.feed(data[done : starts[index]])
                done = starts[index]
                if (last := walker.last) and last.element.tag == proved.tag and last.depth in _depths():
                    done, shift = ends[stop - 1], walker.next_line() - above[index]
                    walker.skip(done - starts[index], above[stop - 1] + lines[stop - 1] - above[index])
                    skipped[index:stop] = [True] * (stop - index)
                    break
                index += 1
        walker.feed(data[done:])
        start = pl.col("start")
        places = proved.places.select(line=pl.col("above") + shift, raw=start + offset, size=pl.col("end") - start)
        cells = [column.alias(self._store.keys[key]) for key, column in proved.cells.items()]
        return places.hstack(cells).filter(pl.Series(skipped))

    def _put(self, quick: pl.DataFrame | None) -> None:
        """In several frames, if records that differ in their columns would make one too large."""
        step = max(_CELLS // (len(self._store.keys) + 1), 1)
        for start in range(0, len(self._rows), step):
            rows = self._rows[start : start + step]
            keys = dict.fromkeys(chain.from_iterable(rows))
            cells = [pl.Series(self._store.keys[key], [row.get(key) for row in rows], pl.String) for key in keys]
            frame = pl.DataFrame(self._places[start : start + step], PLACE, orient="row").hstack(cells)
            if quick is not None:
                before = quick.height if start + step >= len(self._rows) else (quick["raw"] < frame["raw"][-1]).sum()
                frame = pl.concat([quick.head(int(before)), frame], how="diagonal").sort("raw")
                quick = quick.slice(int(before))
            self._store.put(frame)
        if quick is not None:
            self._store.put(quick)
        self._places, self._rows = [], []


def _depths() -> range:
    """Where another record may follow one, and no shape can pass the limit."""
    return range(2, limits.NESTING - DEPTH)


def _proved(block: tuple[bytes, Slot | None]) -> tuple[bytes, Proved | None]:
    data, shape = block
    return data, prove(data, shape) if shape else None


def _runs(places: pl.DataFrame) -> Iterator[tuple[int, int]]:
    """The ranges of records that have nothing between them."""
    firsts = places["start"].ne_missing(places["end"].shift()).arg_true().to_list()
    return zip(firsts, [*firsts[1:], places.height], strict=True)
