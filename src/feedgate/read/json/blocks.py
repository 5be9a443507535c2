"""A file's records in blocks. Threads parse ahead from where records seem to start, and a wrong guess is redone."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from feedgate.read import limits
from feedgate.read.json import faults
from feedgate.read.json.parse import Parsed, parse
from feedgate.read.json.split import Run
from feedgate.read.json.values import Flattener
from feedgate.read.table import Refused
from feedgate.threads import in_order

CHUNK_BYTES = 16 << 20
_SEARCH = 1 << 16
_KEY_BYTES = 4  # of a record's first key, which tell it from an object inside a record


class Span(NamedTuple):
    start: int
    stop: int


class Block(NamedTuple):
    span: Span
    line: int
    record: int
    parsed: Parsed

    @property
    def end(self) -> int:
        return self.span.start + self.parsed.size


class Blocks:
    def __init__(self, path: Path, run: Run, line: int, flatten: Flattener) -> None:
        self._path, self._run, self._line, self._flatten = path, run, line, flatten
        self.size = path.stat().st_size

    def first(self, size: int) -> Block:
        """Raises `Refused`, or `UnicodeDecodeError` if the text has not been tested."""
        size = min(size, CHUNK_BYTES)
        while True:
            block = self._block(next(self._spans(self._run.start, size)), self._line, 1)
            if block.parsed.starts.len() or block.parsed.ended:
                return block
            size *= 2

    def after(self, block: Block) -> Generator[Block, None, None]:
        if block.parsed.ended:
            return
        with closing(in_order(self._guess, self._spans(block.end, CHUNK_BYTES))) as guesses:
            for span, parsed in guesses:
                line, record = block.line + block.parsed.lines, block.record + block.parsed.starts.len()
                if span.start != block.end:
                    span, parsed = Span(block.end, span.stop), None
                block = self._block(span, line, record, parsed)
                yield block
                if block.parsed.ended:
                    return

    def parsed(self, span: Span) -> Parsed:
        with self._path.open("rb") as file:
            file.seek(span.start)
            return parse(file.read(span.stop - span.start), span.stop == self.size, self._run, self._flatten)

    def _guess(self, span: Span) -> tuple[Span, Parsed | None]:
        try:
            return span, self.parsed(span)
        except (faults.Stop, Refused, UnicodeDecodeError):
            return span, None

    def _block(self, span: Span, line: int, record: int, parsed: Parsed | None = None) -> Block:
        try:
            parsed = parsed or self.parsed(span)
            if not parsed.ended and span.stop - span.start - parsed.size > limits.RECORD_BYTES + _SEARCH:
                raise faults.too_long(parsed.lines)
        except faults.Stop as stop:
            raise stop.refusal(line) from None
        return Block(span, line, record, parsed)

    def _spans(self, start: int, size: int) -> Iterator[Span]:
        while start + size < self.size:
            with self._path.open("rb") as file:
                following, stop = self._edge(file, start + size)
            if stop >= self.size:
                break
            yield Span(start, stop)
            start = following
        yield Span(start, self.size)

    def _edge(self, file: BinaryIO, near: int) -> tuple[int, int]:
        """Where the next block starts and this one stops. They overlap by a bracket, which shows a record ended."""
        lined = self._run.form == "lines"
        glue = (self._run.newline if lined else self._run.glue).encode()
        file.seek(self._run.start + 1)
        opening = file.read(_KEY_BYTES)
        file.seek(near)
        data = file.read(_SEARCH)
        for sign in (glue,) if lined else (glue + opening, glue):
            if glue and (found := data.find(sign)) >= 0:
                stop = near + found + len(glue)
                return stop - (not lined), stop
        stop = near + next((n for n, byte in enumerate(data[:4]) if not 0x80 <= byte < 0xC0), len(data[:4]))
        return stop, stop
