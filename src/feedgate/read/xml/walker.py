"""The careful way through XML, which can read any. Every byte goes this way that the quick one can't prove right."""

from collections.abc import Callable
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError

from feedgate.read import limits
from feedgate.read.xml import faults
from feedgate.read.xml.census import Census
from feedgate.read.xml.choice import Target
from feedgate.read.xml.names import SPACE, Names, local
from feedgate.read.xml.prolog import Body, new_parser

_SLICE = 1 << 16  # bytes between tests of the limits
_SPACE = SPACE.encode()


class Record(NamedTuple):
    element: Element
    depth: int
    line: int
    offset: int
    size: int


class Walker:
    """Hands each record to `take`, and counts all other elements in `census`."""

    def __init__(self, body: Body, target: Target | None, take: Callable[[Record], None]) -> None:
        self.census, self.names = Census(), Names()
        self.last: Record | None = None  # the record just read, if only spaces have followed it
        self._target, self._take = target, take
        self._open = [self.census.top]
        self._record: Record | None = None
        self._builder = TreeBuilder()
        # What to add to the parser's count of bytes and of lines, which lacks all that was skipped.
        self._bytes, self._lines = body.offset, body.line - 1
        self._held, self._held_from = bytearray(), 0  # the bytes of whatever is unfinished
        self._parser = new_parser()
        self._parser.buffer_text = True
        self._listen_outside()

    def skip(self, size: int, lines: int) -> None:
        """Pass over whole records. That is safe only just after one."""
        self._bytes += size
        self._lines += lines

    def feed(self, data: bytes) -> None:
        start = 0
        while start < len(data):
            # The parser starts an unfinished tag anew each time, so the slices must grow with it.
            end = start + max(_SLICE, len(self._held))
            self._parse(data[start:end])
            start = end

    def finish(self) -> None:
        self._parse(b"", final=True)

    def _parse(self, data: bytes, final: bool = False) -> None:
        before = self.last
        self._held += data
        try:
            self._parser.Parse(data, final)
        except ExpatError as error:
            at = max(self._parser.ErrorByteIndex - self._held_from, 0)
            around = bytes(self._held[max(at - 80, 0) : at]), bytes(self._held[at : at + 4])
            raise faults.malformed(error, error.lineno + self._lines, *around) from None
        if self.last:
            since = data if self.last is before else self._held[self._held_at(self.last) + self.last.size :]
            self.last = None if since.strip(_SPACE) else self.last
        done = self._held_at(self._record) if self._record else self._parser.CurrentByteIndex - self._held_from
        if done > 0:
            del self._held[:done]
            self._held_from += done
        if self._record and _is_deeper(self._record.element, limits.NESTING):
            raise faults.too_deep(self._record.line)
        if len(self._held) > limits.RECORD_BYTES:
            raise faults.too_large(self._record.line if self._record else self.line())

    def _held_at(self, record: Record) -> int:
        return record.offset - self._bytes - self._held_from

    def line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines

    def next_line(self) -> int:
        """Of the next byte. The parser holds back a carriage return until it sees whether a line feed follows."""
        return self.line() + self._held.endswith(b"\r")

    def _listen_outside(self) -> None:
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, depth = self._open[-1], len(self._open)
        if depth > limits.NESTING:
            raise faults.too_deep(self.line())
        name, data = self.names.step(tag, attributes)
        if not (self._target and self._target.matches((*parent.path, local(tag)))):
            self._open.append(self.census.count(parent, name, data, given=name != local(tag)))
            return
        for kind in () if parent.holds_records else self._open:
            kind.holds_records = True
        builder = self._builder = TreeBuilder()
        offset = self._parser.CurrentByteIndex + self._bytes
        self._record = Record(builder.start(tag, attributes), depth, self.line(), offset, 0)
        self._parser.StartElementHandler = builder.start
        self._parser.EndElementHandler = self._end_inside
        self._parser.CharacterDataHandler = builder.data

    def _text(self, text: str) -> None:
        if text.strip(SPACE):
            self._open[-1].has_text = True

    def _end(self, _: str) -> None:
        self._open.pop()

    def _end_inside(self, tag: str) -> None:
        element, record = self._builder.end(tag), self._record
        if record is None or element is not record.element:
            return
        # The parser stands at the start of a closing tag, but at the end of a tag that closes itself.
        end = self._parser.CurrentByteIndex - self._held_from
        if len(element) or element.text or self._held[end - 2 : end] != b"/>":
            end = self._held.index(b">", end) + 1
        self._record, self.last = None, record._replace(size=end - self._held_at(record))
        if self.last.size > limits.RECORD_BYTES:
            raise faults.too_large(record.line)
        self._listen_outside()
        self._take(self.last)


def _is_deeper(element: Element, depth: int) -> bool:
    """Only by its last children, among which are those that are open."""
    while len(element) and depth:
        element, depth = element[-1], depth - 1
    return not depth
