"""The compound file that holds an xls workbook: a small file system of chained sectors."""

from collections.abc import Sequence
from struct import unpack, unpack_from

from feedgate.read.sheets.book import cut_off, damaged, locked, unreadable

_END = 0xFFFFFFFA  # this and greater numbers are marks, not sectors
_OTHERS = {"worddocument": "a Word document", "powerpoint document": "a PowerPoint presentation"}


def _numbers(data: bytes) -> tuple[int, ...]:
    return unpack(f"<{len(data) // 4}I", data[: len(data) & ~3])


def _chained(data: bytes, size: int, following: Sequence[int], sector: int, skip: int = 1) -> bytes:
    view = memoryview(data)
    parts: list[memoryview] = []
    while sector < _END:
        if sector >= len(following) or len(parts) * size > len(data):  # a chain that loops would never end
            raise damaged()
        if (start := (sector + skip) * size) >= len(data):
            raise cut_off()
        parts.append(view[start : start + size])
        sector = following[sector]
    return b"".join(parts)


def _allocation(data: bytes, size: int) -> tuple[int, ...]:
    """For each sector, the one that follows it."""

    def sector(number: int) -> bytes:
        if len(own := data[(number + 1) * size : (number + 2) * size]) < size:
            raise cut_off()
        return own

    (count,), (more,) = unpack_from("<I", data, 44), unpack_from("<I", data, 68)
    if count * size > len(data):
        raise cut_off()
    listed = list(_numbers(data[76:512]))
    while len(listed) < count and more < _END:
        *numbers, more = _numbers(sector(more))
        listed += numbers
    return _numbers(b"".join(sector(number) for number in listed[:count] if number < _END))


def _streams(directory: bytes) -> dict[str, tuple[int, int]]:
    """The first sector and size of each at the top. A workbook embedded in a document lies deeper."""
    streams, seen, waiting = {}, set(), [unpack_from("<I", directory, 76)[0]]
    while waiting:
        if (number := waiting.pop()) < _END and number not in seen:
            seen.add(number)
            name, length, left, right, first, size = unpack_from("<64sH2xII40xII", directory, 128 * number)
            streams[name[: max(0, length - 2)].decode("utf-16-le", "replace").lower()] = first, size
            waiting += [left, right]
    return streams


def workbook_stream(data: bytes) -> bytes:
    if not data.startswith(b"\xd0\xcf\x11\xe0"):
        return data
    if len(data) < 512:
        raise cut_off()
    shift, directory_start, small, small_start = unpack_from("<H16xI4xII", data, 30)
    if shift not in (9, 12):
        raise damaged()
    following = _allocation(data, size := 1 << shift)
    directory = _chained(data, size, following, directory_start)
    if len(directory) % 128:
        raise cut_off()
    streams = _streams(directory)
    if "encryptedpackage" in streams:
        raise locked()
    if not (found := streams.get("workbook") or streams.get("book")):
        what = next((what for name, what in _OTHERS.items() if name in streams), "another kind of Office file")
        raise unreadable(f"The file is not a workbook: it looks like {what}.", "Send the table as a workbook or CSV.")
    first, length = found
    if length < small:
        holder = _chained(data, size, following, unpack_from("<I", directory, 116)[0])
        stream = _chained(holder, 64, _numbers(_chained(data, size, following, small_start)), first, 0)
    else:
        stream = _chained(data, size, following, first)
    if len(stream) < length:
        raise cut_off()
    return stream
