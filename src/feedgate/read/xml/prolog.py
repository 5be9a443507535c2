"""What comes before the outermost element: the encoding, and the DOCTYPE."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

import webencodings
from msgspec.structs import replace

from feedgate.contract.coherence import encoding_named
from feedgate.contract.model import Contract
from feedgate.contract.origin import Invalid
from feedgate.read import limits
from feedgate.read.source import Text, as_text, first_bytes
from feedgate.read.table import Refused, empty_file
from feedgate.read.xml import faults
from feedgate.read.xml.names import local
from feedgate.results import FileFinding, rejection
from feedgate.spool import Spool
from feedgate.words import quoted

_DECLARED = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']""")
_REPLACEMENT = "\ufffd".encode()
_FIX = 'Save the file as UTF-8, with <?xml version="1.0" encoding="UTF-8"?> as its first line.'
_WORKBOOKS = {
    ("Workbook", "urn:schemas-microsoft-com:office:spreadsheet"): "an Excel 2003 XML workbook (SpreadsheetML)",
    ("document", "urn:oasis:names:tc:opendocument:xmlns:office:1.0"): "a flat OpenDocument file (flat ODS, .fods)",
}


class Body(NamedTuple):
    """Where the outermost element starts. Reading starts there, so a DOCTYPE has no effect on it."""

    path: Path
    offset: int
    line: int


class _Found(Exception):
    pass


def new_parser() -> expat.XMLParserType:
    """Expat opens nothing by itself: it could only ask a handler to, and it is given none."""
    parser = expat.ParserCreate("utf-8")
    with suppress(AttributeError):
        parser.SetReparseDeferralEnabled(False)
    return parser


def decoded(path: Path, contract: Contract, spool: Spool, trusting: bool) -> Text:
    """By the byte-order mark, else the contract's encoding, else the declared one."""
    encoding = contract.file.encoding or _declared(path)
    text = as_text(path, replace(contract, file=replace(contract.file, encoding=encoding)), spool, trusting)
    findings = [FileFinding(cause._replace(fix=_FIX), line) for cause, line in text.findings]
    if text.garbled:
        _drop_half_character(text.path)
        return text._replace(findings=text.findings[:-1] + findings[-1:])
    if text.read_as["encoding"][:3] != "utf" and contract.file.encoding and _shows_utf8(path):
        problem = f"The file says that it is UTF-8, and it is, but it must be {text.read_as['encoding']}."
        return text._replace(findings=[rejection("encoding", problem, f"Save the file as {encoding}.", 1)])
    return text


def _declared(path: Path) -> str | None:
    if not (found := _DECLARED.match(first_bytes(path))):
        return None
    label = found[1].decode()
    try:
        encoding = encoding_named(label)
    except Invalid:
        problem = f"The file says that its encoding is {quoted(label)}, which is not one that can be read."
        raise Refused(rejection("encoding", problem, _FIX, 1)) from None
    # Bytes that could be matched as ASCII are not UTF-16, though .NET often declares them so.
    return None if encoding.startswith("utf-16") else encoding


def _shows_utf8(path: Path) -> bool:
    found = _DECLARED.match(first_bytes(path))
    if not found or webencodings.lookup(found[1].decode()) is not webencodings.UTF8:
        return False
    with path.open(encoding="utf-8") as file, suppress(UnicodeDecodeError):
        return any(not text.isascii() for text in iter(lambda: file.read(1 << 16), ""))
    return False


def _drop_half_character(copy: Path) -> None:
    """A file that is cut off inside a character is to be reported as cut off."""
    with copy.open("r+b") as file:
        file.seek(-len(_REPLACEMENT), os.SEEK_END)
        if file.read() == _REPLACEMENT:
            file.truncate(file.tell() - len(_REPLACEMENT))


def find_body(text: Text) -> Body:
    parser = new_parser()

    def refuse_entity(*_: object) -> None:
        raise faults.has_entities(parser.CurrentLineNumber)

    def stop(tag: str, attributes: dict[str, str]) -> None:
        for value in attributes.values():
            if what := _WORKBOOKS.get((local(tag), value)):
                raise faults.is_workbook(what)
        raise _Found(Body(text.path, text.start + parser.CurrentByteIndex, parser.CurrentLineNumber))

    # Without this, an unknown parameter entity would hide the declarations that follow it.
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.StartElementHandler = stop
    seen = b""
    try:
        with text.path.open("rb") as file:
            file.seek(text.start)
            while data := file.read(max(4096, len(seen))):
                seen += data
                parser.Parse(data)
                if len(seen) > limits.RECORD_BYTES:
                    raise faults.too_large(1)
    except _Found as found:
        body: Body = found.args[0]
        return body
    except expat.ExpatError as error:
        at = parser.ErrorByteIndex
        raise faults.malformed(error, error.lineno, seen[:at][-80:], seen[at : at + 4]) from None
    if not seen.removeprefix(codecs.BOM_UTF8).strip():
        raise empty_file()
    raise faults.cut_off(len(seen.splitlines()))
