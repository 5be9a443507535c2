"""A JSON file as a table. Its first block says what the columns are, and it starts again if a later one differs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read.grid import on_lines
from feedgate.read.json import faults
from feedgate.read.json.blocks import Block, Blocks, Span
from feedgate.read.json.layout import Layout, confirmed, find_layout
from feedgate.read.json.rows import Chunker, Share
from feedgate.read.json.survey import Survey
from feedgate.read.json.values import Flattener
from feedgate.read.json.wrapper import Extent
from feedgate.read.source import Text, as_text
from feedgate.read.stage import Staged
from feedgate.read.table import Document, Header, Heading, Place, Refused, Restart, Rows, Table
from feedgate.results import FileFinding
from feedgate.spool import Spool

_HEADER_BYTES = 512 << 10
_FIRST_BYTES = 4 << 20


def open_document(path: Path, spool: Spool) -> Document:
    return _Json(path, spool)


class _Json:
    def __init__(self, path: Path, spool: Spool) -> None:
        self._path, self._spool = path, spool

    def headers(self, contract: Contract) -> Sequence[Header]:
        table = _Reading(self._path, contract, self._spool).table(_HEADER_BYTES)
        for finding in () if table.heading.names else table.heading.findings:
            if finding.cause.rejects:
                raise Refused(finding)
        return [Header(table.heading.names)]

    def table(self, contract: Contract) -> Table:
        return _Reading(self._path, contract, self._spool).table(_FIRST_BYTES)


class _Reading:
    """Makes the tables of one file under one contract."""

    def __init__(self, path: Path, contract: Contract, spool: Spool) -> None:
        self.contract, self.text = contract, as_text(path, contract, spool, trusting=True)
        self._tested: Callable[[], Text] = partial(as_text, path, contract, spool)

    def table(self, size: int) -> Table:
        return self.guarded(lambda: self.laid_out(find_layout(self.text, self.contract), size))

    def guarded(self, make: Callable[[], Table]) -> Table:
        try:
            return make()
        except (Refused, UnicodeDecodeError) as fault:
            return self.after(fault)

    def after(self, fault: Refused | UnicodeDecodeError) -> Table:
        """A table that needs no restart."""
        if isinstance(fault, Refused):
            return Staged(self.heading([], None, [fault.finding]), (), ())
        self.text = self._tested()
        return self.guarded(lambda: self.laid_out(find_layout(self.text, self.contract, {}), None))

    def laid_out(self, layout: Layout, size: int | None) -> Table:
        """`size` is how much to read for the heading; None reads it all."""
        if layout.run.form == "empty":
            return Staged(self.heading([], layout), (), ())
        blocks = Blocks(self.text.path, layout.run, layout.line, Flattener(self.contract, layout.header))
        first, survey = blocks.first(size or _FIRST_BYTES), Survey(blocks.size, self.contract)
        survey.add(first)
        table = _Records(self, layout, blocks, first, survey)
        return table if size and not first.parsed.ended else table.settled(blocks.after(first), first)

    def heading(
        self, names: Sequence[str], layout: Layout | None, findings: Sequence[FileFinding] = (), lined: bool = True
    ) -> Heading:
        read_as: dict[str, Any] = {"format": "json", **self.text.read_as}
        if layout and layout.run.form == "lines":
            read_as |= {"format": "jsonl", "blank_lines": 0}
        if layout and layout.records is not None:
            read_as["records"] = layout.records
        if not lined:
            read_as["numbered_by"] = "record"
        findings = [*self.text.findings, *(layout.findings if layout else ()), *findings]
        return Heading(names, None, read_as, findings, garbled=self.text.garbled)


class _Records:
    causes = faults.CAUSES

    def __init__(self, reading: _Reading, layout: Layout, blocks: Blocks, first: Block, survey: Survey) -> None:
        self._reading, self._layout, self._blocks, self._first, self._survey = reading, layout, blocks, first, survey
        self._keys, self._lined = survey.names, survey.lined
        self._settled = False
        names = self._keys if layout.header is None else layout.header
        keys = self._keys if layout.header is None else [str(position) for position in range(len(names))]
        self._chunker = Chunker(keys, names, self._lined, reading.contract)
        self._places: dict[Place, Share] = {}
        self.heading = self._own = reading.heading(names, layout, lined=self._lined)

    def sha256(self) -> None:
        return None

    def settled(self, rest: Iterator[Block], last: Block) -> Table:
        """The table that the whole file calls for: this one, if it was right. `last` has been surveyed."""
        suited = self._suits()
        for last in rest:
            self._survey.add(last)
        reading = self._reading
        layout = confirmed(self._layout, reading.text, reading.contract, Extent(last.end, self._survey.records))
        if layout.run != self._layout.run:
            return reading.laid_out(layout, None)
        same = suited and self._suits() and list(layout.findings) == list(self._layout.findings)
        table = self if same else _Records(reading, layout, self._blocks, self._first, self._survey)
        table._settled = True
        return table

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        table: Table = self
        try:
            with closing(self._blocks.after(self._first)) as rest:
                for block in chain([self._first], rest):
                    if not self._settled and block is not self._first:
                        self._survey.add(block)
                        if block.parsed.ended or not self._suits():
                            table = self.settled(rest, block)
                    if table is not self:
                        break
                    yield from self._chunks_of(block)
        except (Refused, UnicodeDecodeError) as fault:
            table = self._reading.after(fault)
        if table is not self:
            # Whoever opened the file has added to the heading.
            added = [finding for finding in self.heading.findings if finding not in self._own.findings]
            read_as = {key: fact for key, fact in self.heading.read_as.items() if key not in self._own.read_as}
            own = table.heading
            table.heading = own._replace(read_as={**own.read_as, **read_as}, findings=[*added, *own.findings])
            raise Restart(table)

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        span = Span(place.offset, place.offset + place.size)
        parsed = self._first.parsed if span == self._first.span else self._blocks.parsed(span)
        rows = self._chunker.rows(parsed, self._places[place])
        return on_lines(rows, lines)

    def _suits(self) -> bool:
        return self._survey.lined == self._lined and self._survey.names == self._keys

    def _chunks_of(self, block: Block) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        start, stop = block.span
        for share in self._chunker.shares(block):
            place = Place(start, stop - start, share.numbers.start, len(share.numbers))
            self._places[place] = share
            done = block.parsed.ended and share.rows.stop == block.parsed.good.height
            yield place, 1 if done else start / self._blocks.size, partial(self._chunker.rows, block.parsed, share)
