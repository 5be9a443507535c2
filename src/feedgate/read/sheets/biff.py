"""The records of an xls workbook, and the text in them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from struct import error, unpack_from

from feedgate.read.sheets.book import damaged

BOF, EOF, CONTINUE = 0x809, 0x0A, 0x3C
_STRETCH = 1 << 20
# A pattern can't count, so it lists the usual lengths. Any other record ends the run, as do BOF and EOF.
_LENGTHS = dict.fromkeys([10, 14, 16, 6, 8, *range(18, 128, 6), *range(1, 64)])
_RUN = re.compile(
    rb"([^\x09\x0a].(?:" + b"|".join(rb"\x%02x\x00.{%d}" % (n, n) for n in _LENGTHS) + rb"))|.+", re.DOTALL
)


@contextmanager
def record_faults() -> Iterator[None]:
    """A record that is shorter than it says, or text that is not in its encoding."""
    try:
        yield
    except (error, IndexError, UnicodeError):
        raise damaged() from None


def kind_of(record: bytes) -> int:
    return record[0] | record[1] << 8


def records(stream: bytes, start: int, end: int) -> Iterator[list[bytes]]:
    """Runs of records, each with its four bytes of kind and length, from a BOF to its EOF. Charts are left out."""
    depth = 0
    while start + 4 <= end:
        kind, length = unpack_from("<HH", stream, start)
        if (not depth and kind != BOF) or start + 4 + length > end:
            break
        depth += (kind == BOF) - (kind == EOF)
        if not depth:
            return
        after = start + 4 + length
        run = [stream[start:after], *_RUN.findall(stream, after, min(end, after + _STRETCH))]
        if not run[-1]:
            run.pop()
        start += sum(map(len, run))
        if depth == 1:
            yield run
    raise damaged()


def continued(run: Sequence[bytes], index: int) -> list[bytes]:
    """The content of a record, and of those that continue it."""
    end = index + 1
    while end < len(run) and kind_of(run[end]) == CONTINUE:
        end += 1
    return [record[4:] for record in run[index:end]]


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
