"""A delivery's bytes to a UTF-8 file that can be read from any offset."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from feedgate.contract.coherence import encoding_named
from feedgate.contract.model import Contract
from feedgate.read import limits
from feedgate.read.table import Refused
from feedgate.results import FileFinding, rejection
from feedgate.spool import Spool

_BLOCK = 1 << 18
_SAVE_AS_UTF8 = 'Save the file as UTF-8 (in Excel, "CSV UTF-8")'
_CONTROLS = bytes([*range(2, 9), *range(14, 27)])  # 01 separates cells in Hive's files


class Text(NamedTuple):
    path: Path
    start: int  # past a byte-order mark
    read_as: dict[str, Any]
    findings: list[FileFinding]
    garbled: bool


def as_text(path: Path, contract: Contract, spool: Spool, trusting: bool = False) -> Text:
    """When `trusting`, UTF-8 is left for the reader to test on its way, which saves a pass."""
    encoding = contract.file.encoding and encoding_named(contract.file.encoding)
    start = first_bytes(path)
    decoder = webencodings.IncrementalDecoder(encoding or "utf-8", errors="replace")
    _refuse_binary(decoder.decode(start, final=True))
    used = decoder.encoding.name
    read_as = {"encoding": used}
    findings = []
    if encoding and encoding[:6] != used[:6]:  # the two UTF-16s count as one
        problem = f"The file's byte-order mark says that it is {used}, but it must be {encoding}."
        findings.append(rejection("encoding", problem, f"Save the file as {encoding}.", 1))

    fault = None if trusting and used == "utf-8" else _first_bad_byte(path, used)
    if used == "utf-8" and not fault:
        return Text(path, len(codecs.BOM_UTF8) * start.startswith(codecs.BOM_UTF8), read_as, findings, garbled=False)
    copy = spool.scratch()
    with copy.open("w", encoding="utf-8", newline="") as file:
        file.writelines(webencodings.iter_decode(_blocks(path), used, errors="replace")[0])
    if fault:
        line = _line_of(fault[0], copy)
        problem = f"The file is not {used.upper()} text: line {line:,} holds the byte {fault[1]:02X}."
        fix = f"{_SAVE_AS_UTF8}, or have its encoding named with --encoding or `file: {{encoding: windows-1252}}`."
        findings.append(rejection("encoding", problem, fix, line))
    return Text(copy, 0, read_as, findings, garbled=bool(fault))


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            yield block


def _refuse_binary(text: str) -> None:
    if sum(text.count(chr(code)) for code in _CONTROLS) > max(2, len(text) / 50):
        raise Refused(rejection("unreadable", "The file is not a table: it looks like binary data.", "Send it as CSV."))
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
