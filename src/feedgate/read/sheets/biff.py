"""The records of an xls workbook, and the text in them."""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from struct import error, unpack_from
from typing import NamedTuple

from feedgate.read.sheets.book import damaged

BOF, EOF, CONTINUE = 0x809, 0x0A, 0x3C
_STRETCH = 1 << 16
# A pattern can't count, so it lists the usual lengths. Any other record ends the run, as do BOF and EOF.
_LENGTHS = dict.fromkeys([10, 14, 16, 6, 8, *range(18, 128, 6), *range(1, 64)])
_BODY = b"|".join(rb"\x%02x\x00.{%d}" % (n, n) for n in _LENGTHS)
# It gives only each record's length: Python has no object to make for a single byte.
_RUN = re.compile(rb"[^\x09\x0a].(?=(.))(?:%b)|.+" % _BODY, re.DOTALL)


class Run(NamedTuple):
    """Records that follow one another. Each has four bytes of kind and length, and then its content."""

    start: int
    lengths: "array[int]"
    end: int


@contextmanager
def record_faults() -> Iterator[None]:
    """A record that is shorter than it says, or text that is not in its encoding."""
    try:
        yield
    except (error, IndexError, UnicodeError):
        raise damaged() from None


def kind_at(stream: bytes, start: int) -> int:
    return stream[start] | stream[start + 1] << 8


def runs(stream: bytes, start: int, end: int) -> Iterator[Run]:
    """From a BOF to its EOF. A chart, which has a BOF and an EOF of its own, is given as one record."""
    depth, first = 0, start
    while start + 4 <= end:
        kind, length = unpack_from("<HH", stream, start)
        if (not depth and kind != BOF) or start + 4 + length > end:
            break
        depth += (kind == BOF) - (kind == EOF)
        if not depth:
            return
        after = start + 4 + length
        usual = b"".join(_RUN.findall(stream, after, min(end, after + _STRETCH)))
        start = after + 4 * len(usual) + sum(usual)
        if depth == 1:
            yield Run(first, array("I", [after - first - 4, *usual]), start)
            first = start
    raise damaged()


def records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    """Those before the sheets, each with its place."""
    for start, lengths, _ in runs(stream, 0, len(stream)):
        for length in lengths:
            yield start, stream[start : start + 4 + length]
            start += 4 + length


def continued(stream: bytes, start: int) -> list[bytes]:
    """The content of a record, and of those that continue it."""
    parts: list[bytes] = []
    while not parts or kind_at(stream, start) == CONTINUE:
        end = start + 4 + unpack_from("<H", stream, start + 2)[0]
        parts.append(stream[start + 4 : end])
        start = end
    return parts


def texts(parts: Sequence[bytes], at: int, count: int, short: bool = False) -> list[str]:
    """Excel 97's strings. One that runs on into the next part says again there how wide its characters are."""
    found: list[str] = []
    part, data, layout, head = 0, parts[0], "<BB" if short else "<HB", 2 if short else 3
    for _ in range(count):
        while at >= len(data):
            if part + 1 == len(parts):
                return found
            at, part = at - len(data), part + 1
            data = parts[part]
        left, flags = unpack_from(layout, data, at)
        at += head
        if not flags and (end := at + left) <= len(data):
            found.append(data[at:end].decode("latin-1"))
            at = end
            continue
        extra = 0  # the bytes of its fonts and its phonetic guide
        if flags & 8:
            extra, at = 4 * unpack_from("<H", data, at)[0], at + 2
        if flags & 4:
            extra, at = extra + unpack_from("<I", data, at)[0], at + 4
        wide = b""
        while True:
            size = 1 + (flags & 1)
            piece = data[at : at + left * size]
            wide += piece if size == 2 else piece.decode("latin-1").encode("utf-16-le")
            at, left = at + len(piece), left - len(piece) // size
            if not left:
                break
            part += 1
            data, at = parts[part], 1
            flags = data[0]
        found.append(wide.decode("utf-16-le", "replace"))
        at += extra
    return found


def text(parts: Sequence[bytes], at: int, codec: str | None, short: bool = False) -> str:
    """`codec` is that of an Excel 95 workbook, which has no Unicode."""
    if codec is None:
        return texts(parts, at, 1, short)[0]
    data, start = b"".join(parts), at + (1 if short else 2)
    return data[start : start + int.from_bytes(data[at:start], "little")].decode(codec)
