"""Compressed bytes to plain ones, within the limit on expansion."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from feedgate.read import limits
from feedgate.read.table import Refused
from feedgate.results import rejection

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_BLOCK = 1 << 18


def refuse_expansion(unpacked: int, packed: int) -> None:
    if unpacked > max(limits.EXPANSION_FREE_BYTES, packed * limits.EXPANSION):
        problem = f"The file unpacks to more than {limits.EXPANSION} times its size, which is the limit."
        raise Refused(rejection("unreadable", problem, "Send it as CSV, uncompressed."))


def gunzipped(path: Path, copy: Path) -> Path:
    import gzip

    try:
        with path.open("rb") as packed, gzip.open(packed) as source, copy.open("wb") as file:
            while block := source.read(_BLOCK):
                file.write(block)
                refuse_expansion(file.tell(), packed.tell())
    except EOFError:
        raise Refused(rejection("truncated", "The compressed file is cut off.", "Send the whole file again.")) from None
    except (gzip.BadGzipFile, zlib.error):
        raise Refused(rejection("unreadable", "The compressed file is damaged.", "Send it again.")) from None
    return copy


@contextmanager
def zip_faults(what: str) -> Iterator[None]:
    """Turn the ways in which `zipfile` fails on bad bytes into a finding about `what`, such as "workbook"."""
    from struct import error
    from zipfile import BadZipFile

    try:
        yield
    except (BadZipFile, EOFError, NotImplementedError, UnicodeError, ValueError, OverflowError, error, zlib.error):
        raise Refused(rejection("unreadable", f"The {what} is damaged.", "Save it again, and send it again.")) from None


def open_zip(path: Path, what: str) -> "ZipFile":
    """`zipfile` never gives more than a member's stated size, so the stated sizes can be held to the limit."""
    from zipfile import ZipFile

    with path.open("rb") as file:
        size = file.seek(0, 2)
        file.seek(max(0, size - (1 << 16) - 22))  # the end record, and the longest comment that can follow it
        if b"PK\x05\x06" not in file.read():
            raise Refused(rejection("truncated", f"The {what} is cut off.", "Send the whole file again."))
    with zip_faults(what):
        archive = ZipFile(path)
    try:
        refuse_expansion(sum(member.file_size for member in archive.infolist()), size)
    except Refused:
        archive.close()
        raise
    return archive


def member_blocks(archive: "ZipFile", member: "ZipInfo", what: str, size: int = _BLOCK) -> Iterator[bytes]:
    if member.flag_bits & 1:
        raise Refused(rejection("unreadable", f"The {what} is protected by a password.", "Send it without one."))
    if member.compress_type not in (0, 8):  # `zipfile` would unpack bzip2 and LZMA with no bound on memory
        problem = f"The {what} is compressed by a method other than Deflate, the usual one."
        raise Refused(rejection("unreadable", problem, "Compress it again with Deflate, or with gzip."))
    with zip_faults(what):
        if member.header_offset < 0:
            raise EOFError
        with archive.open(member) as source:
            while block := source.read(size):
                yield block
