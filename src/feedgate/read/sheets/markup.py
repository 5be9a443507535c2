"""A workbook's XML, streamed. Rows are cut out in blocks, and the little that surrounds them goes to a parser."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import polars as pl
import webencodings

from feedgate.read import limits
from feedgate.read.sheets.book import damaged, unreadable

FIRST_BYTES = 1 << 17  # enough for the top of a sheet, which may be all that is wanted
BLOCK_BYTES = 16 << 20

_SPECIAL = re.compile(rb"<(?:!--.*?-->|\?.*?\?>|!\[CDATA\[(.*?)\]\]>|([!?].*))", re.DOTALL)
_DECLARED = re.compile(rb"<\?xml[^>]*?encoding\s*=\s*[\"']([\w.-]+)")
_UTF16 = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


class Tag(NamedTuple):
    parent: str
    name: str
    attributes: dict[str, str]


def local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_long(data: bytes | bytearray) -> None:
    if len(data) > limits.RECORD_BYTES:
        problem = f"One row of the workbook takes more than {limits.RECORD_BYTES >> 20} MiB, which is the limit."
        raise unreadable(problem, "Remove pictures and very long texts from its cells.")


def _in_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    name = _UTF16.get(first[:2], "utf-8")
    if declared := _DECLARED.match(first):
        if not (encoding := webencodings.lookup(declared[1].decode())):
            raise damaged()
        name = encoding.codec_info.name
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if name == "utf-8" or (declared and name.startswith("utf-16")):
        yield from chain([first], blocks)
        return
    try:
        yield from (text.encode() for text in codecs.iterdecode(chain([first], blocks), name))
    except (UnicodeError, LookupError):
        raise damaged() from None


def _plain(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-8 in which every `<` starts a tag, and no tag is split between blocks."""
    rest = b""

    def settled(match: re.Match[bytes]) -> bytes:
        nonlocal rest
        if match[2]:
            rest = match[0]
        return (match[1] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")

    for block in _in_utf8(blocks):
        data, rest = rest + block, b""
        if any(mark in data and b"<" + mark in data for mark in (b"!", b"?")):
            data = _SPECIAL.sub(settled, data)
        if rest.startswith((b"<!DOCTYPE", b"<!ENTITY")):
            problem = "The workbook holds an XML DOCTYPE or entities, which no spreadsheet program writes."
            raise unreadable(problem, "Save it with a spreadsheet program, and send it again.")
        whole = max(data.rfind(b"<"), 0)
        data, rest = data[:whole], data[whole:] + rest
        _refuse_long(rest)
        yield data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    yield rest


def _feed(parser: expat.XMLParserType, data: bytes, last: bool = False) -> None:
    try:
        parser.Parse(data, last)
    except expat.ExpatError:
        raise damaged() from None


def _mentions(data: bytes, name: bytes) -> bool:
    return any(end in data and name + end in data for end in (b">", b" ", b"\n", b"\t"))


def holds(data: bytes, pattern: str) -> bool:
    """Polars searches many times as fast as Python does, and lets other threads run."""
    try:
        return bool(pl.Series([data]).cast(pl.String).str.contains(pattern).item())
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
        raise damaged() from None


def elements(data: bytes) -> Element:
    """The parent of some whole elements. Names keep their prefixes."""
    parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    _feed(parser, b"<_>" + data + b"</_>", True)
    return builder.close()


class Part:
    """One XML file. `tags` gathers the wanted ones as reading passes them."""

    def __init__(self, blocks: Iterator[bytes], wanted: Collection[str] = ()) -> None:
        self.tags: list[Tag] = []
        self.prefix = b""
        self._blocks, self._wanted, self._open = _plain(blocks), wanted, [""]
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = lambda _: self._open.pop()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if (name := local(name)) in self._wanted:
            self.tags.append(Tag(self._open[-1], name, {local(key): text for key, text in attributes.items()}))
        self._open.append(name)
        if len(self._open) > limits.NESTING:
            raise damaged()

    def read(self) -> list[Tag]:
        for data in self._blocks:
            _feed(self._parser, data)
        _feed(self._parser, b"", True)
        return self.tags

    def _inside(self, name: str) -> Iterator[tuple[int, bytes]]:
        edge = re.compile(rf"""<(/?)([\w.-]+:|){name}(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*+)?/?>""".encode())
        number, depth = -1, 0
        for data in self._blocks:
            start = 0
            for tag in edge.finditer(data) if not depth or _mentions(data, self.prefix + name.encode()) else ():
                step = -1 if tag[1] else 0 if tag[0].endswith(b"/>") else 1
                if not depth:
                    _feed(self._parser, data[start : tag.end()])
                    number, start, self.prefix = number + 1, tag.end(), tag[2]
                elif depth + step == 0:
                    yield number, data[start : tag.start()]
                    start = tag.start()
                depth += step
            if depth:
                yield number, data[start:]
            else:
                _feed(self._parser, data[start:])
        _feed(self._parser, b"", True)

    def children(self, parent: str, child: str) -> Iterator[tuple[int, bytes]]:
        """What each `parent` holds, in blocks of whole `child`ren, with the parent's number."""
        for number, pieces in groupby(self._inside(parent), lambda piece: piece[0]):
            for block in self._whole((data for _, data in pieces), child):
                yield number, block

    def _whole(self, pieces: Iterable[bytes], child: str) -> Iterator[bytes]:
        held, size = bytearray(), FIRST_BYTES
        for piece in pieces:
            held += piece
            while len(held) >= size:
                start = b"<" + self.prefix + child.encode()
                if (cut := held.rfind(start, 1, size)) < 0 and (cut := held.find(start, 1)) < 0:
                    _refuse_long(held)
                    break
                yield bytes(memoryview(held)[:cut])
                del held[:cut]
                size = min(4 * size, BLOCK_BYTES)
        yield bytes(held)
