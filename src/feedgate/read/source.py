"""A delivery's bytes to a UTF-8 file that can be read from any offset."""

import codecs
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from feedgate.read import limits
from feedgate.read.table import Refused
from feedgate.results import FileFinding, rejection

_BLOCK = 1 << 18
_SAVE_AS_UTF8 = 'Save the file as UTF-8 (in Excel, "CSV UTF-8")'
_OTHER_KINDS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document",
    b"%PDF-": "a PDF document",
    b"PAR1\x15": "a Parquet file",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b'{"': "JSON",
    b'[{"': "JSON",
    b"[{": "JSON",
}
_CONTROLS = bytes([*range(1, 9), *range(14, 27)])

Scratch = Callable[[], Path]  # gives a new temporary path


class Text(NamedTuple):
    path: Path
    start: int  # past a byte-order mark
    read_as: dict[str, Any]
    findings: list[FileFinding]
    garbled: bool


def stored(name: str, scratch: Scratch) -> Path:
    """The delivery as a regular file. Standard input and pipes can be read only once, so they are copied."""
    if name != "-" and Path(name).is_file():
        return Path(name)
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as stream:
        copy = scratch()
        with copy.open("wb") as file:
            shutil.copyfileobj(stream, file, _BLOCK)
    return copy


def as_text(original: Path, encoding: str | None, scratch: Scratch, trusting: bool) -> Text:
    """When `trusting`, UTF-8 is left for the reader to test on its way, which saves a pass."""
    packed = _start(original).startswith(b"\x1f\x8b")
    path = _unpacked(original, scratch()) if packed else original
    decoder = webencodings.IncrementalDecoder(encoding or "utf-8", errors="replace")
    _refuse_other_kinds(_start(path), decoder.decode(_start(path), final=True))
    used = decoder.encoding.name
    read_as = {"format": "csv", **({"compression": "gzip"} if packed else {}), "encoding": used}
    findings = []
    if encoding and encoding[:6] != used[:6]:  # the two UTF-16s count as one
        problem = f"The file's byte-order mark says that it is {used}, but it must be {encoding}."
        findings.append(rejection("encoding", problem, f"Save the file as {encoding}.", 1))

    fault = None if trusting and used == "utf-8" else _first_bad_byte(path, used)
    if used == "utf-8" and not fault:
        start = len(codecs.BOM_UTF8) if _start(path).startswith(codecs.BOM_UTF8) else 0
        return Text(path, start, read_as, findings, garbled=False)
    copy = scratch()
    with copy.open("w", encoding="utf-8", newline="") as file:
        file.writelines(webencodings.iter_decode(_blocks(path), used, errors="replace")[0])
    if fault:
        line = _line_of(fault[0], copy)
        problem = f"The file is not {used.upper()} text: line {line:,} holds the byte {fault[1]:02X}."
        fix = f"{_SAVE_AS_UTF8}, or have its encoding named with --encoding or `file: {{encoding: windows-1252}}`."
        findings.append(rejection("encoding", problem, fix, line))
    return Text(copy, 0, read_as, findings, garbled=bool(fault))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            yield block


def _unpacked(path: Path, copy: Path) -> Path:
    import gzip
    import zlib

    try:
        with path.open("rb") as packed, gzip.open(packed) as source, copy.open("wb") as file:
            while block := source.read(_BLOCK):
                file.write(block)
                if file.tell() > max(limits.EXPANSION_FREE_BYTES, packed.tell() * limits.EXPANSION):
                    problem = f"The file unpacks to more than {limits.EXPANSION} times its size, which is the limit."
                    raise Refused(rejection("unreadable", problem, "Send it uncompressed."))
    except EOFError:
        raise Refused(rejection("truncated", "The compressed file is cut off.", "Send the whole file again.")) from None
    except (gzip.BadGzipFile, zlib.error):
        raise Refused(rejection("unreadable", "The compressed file is damaged.", "Send it again.")) from None
    return copy


def _refuse_other_kinds(start: bytes, text: str) -> None:
    bare = b"".join(start.removeprefix(codecs.BOM_UTF8).split())
    kind = next((kind for magic, kind in _OTHER_KINDS.items() if bare.startswith(magic)), None)
    controls = sum(text.count(chr(code)) for code in _CONTROLS[1:])  # 01 separates cells in Hive's files
    if not kind and controls > max(2, len(text) / 50):
        kind = "binary data"
    if kind:
        raise Refused(rejection("unreadable", f"The file is not CSV text: it looks like {kind}.", "Send it as CSV."))
    if text.count("\0") > max(2, len(text) / 5):
        problem = "The file is full of zero bytes, as a damaged file or UTF-16 with no byte-order mark is."
        raise Refused(rejection("encoding", problem, f"{_SAVE_AS_UTF8}, or have it read with --encoding utf-16le.", 1))


def _first_bad_byte(path: Path, encoding: str) -> tuple[int, int] | None:
    """How many characters come before it, and the byte."""
    characters = 0
    try:
        for piece in webencodings.iter_decode(_blocks(path), encoding, errors="strict")[0]:
            characters += len(piece)
    except UnicodeDecodeError as error:
        before = webencodings.lookup(encoding).codec_info.decode(error.object[: error.start], "replace")[0]
        return characters + len(before), error.object[error.start]
    return None


def _line_of(character: int, path: Path) -> int:
    line = 1
    with path.open(encoding="utf-8", newline="") as file:
        while (text := file.readline(limits.RECORD_BYTES)) and (character := character - len(text)) >= 0:
            line += text.endswith(("\n", "\r"))
    return line
