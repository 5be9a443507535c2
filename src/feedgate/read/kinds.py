"""What kind of file this is. Its bytes say so: its name may lie."""

import re
from pathlib import Path

import webencodings

from feedgate.contract.model import Contract
from feedgate.read.packing import open_zip
from feedgate.read.source import first_bytes
from feedgate.read.table import Refused
from feedgate.results import Cause, FileFinding, rejection

SPOKEN = {
    "csv": "CSV text",
    "fixed-width": "fixed-width text",
    "xlsx": "an Excel workbook (.xlsx)",
    "xls": "an Excel 97-2003 workbook (.xls)",
    "ods": "an OpenDocument workbook (.ods)",
    "json": "JSON",
    "xml": "XML",
    "parquet": "a Parquet file",
    "zip": "a zip archive",
}
_EXTENSIONS = {kind: kind for kind in SPOKEN} | {"tsv": "csv", "xlsm": "xlsx", "jsonl": "json", "ndjson": "json"}
# A header may start with PAR1 too, but no control byte follows it.
_MAGIC = {rb"\xd0\xcf\x11\xe0|\x09[\0\2\4\x08][\4-\x10]\0": "xls", rb"PAR1[\0-\x08\x0e-\x1f]|PAR1.{1,8}\0": "parquet"}
_OTHER_BYTES = {
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a Word document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"SQLite format 3\0": "an SQLite database",
}
_OTHER_PARTS = {
    "xl/workbook.bin": "an Excel binary workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "an Apple Numbers or Pages document",
}
# A CSV header may start with a bracket too, as `[id],[name]` and `<18,18-65` do.
_JSON = r'\s*(?:\{\s*(?:"|\}|$)|\[\s*(?:[\[{"]|\]\s*$|$))'
_XML = r"\s*(?:<\?xml|<!--|<!DOCTYPE|<[^\W\d][^<>]*(?:/>|>\s*<|>\s*$))"
_HTML = (
    r"(?is)\s*(?:<\?xml.*?>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head>|meta |style[ >]|table[^<]*<(?:tr|th|tb))"
)


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def kind_of(path: Path, name: str) -> str:
    """Any other text counts as csv."""
    start, claimed = first_bytes(path), _claimed(name)
    if is_zip(start):
        return _zipped_kind(path, start, claimed)
    for magic, kind in _MAGIC.items():
        if re.match(magic, start):
            return kind
    for magic, other in _OTHER_BYTES.items():
        if start.startswith(magic):
            raise _not_a_table(other)
    if start.startswith(b"PARE") and b"\0" in start[:16]:
        raise _not_a_table("an encrypted Parquet file")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise Refused(rejection("unreadable", "The file is a tar archive.", "Send its files alone, or in a zip."))
    text = webencodings.decode(start, "utf-8")[0]
    if re.match(_HTML, text):
        raise _not_a_table("a web page")
    if re.match(_JSON, text) or (claimed == "json" and re.search(r"(?m)^\s*[{\[]", text)):
        return "json"
    return "xml" if re.match(_XML, text) or (claimed == "xml" and text.lstrip().startswith("<")) else "csv"


def _zipped_kind(path: Path, start: bytes, claimed: str | None) -> str:
    workbook = claimed in ("xlsx", "ods") or b"[Content_Types].xml" in start
    with open_zip(path, "workbook" if workbook else "zip archive") as archive:
        parts = set(archive.namelist())
    for part, other in _OTHER_PARTS.items():
        if part in parts:
            raise _not_a_table(other)
    if "[Content_Types].xml" in parts or "xl/workbook.xml" in parts:
        return "xlsx"
    return "ods" if {"content.xml", "META-INF/manifest.xml"} <= parts or {"content.xml", "mimetype"} <= parts else "zip"


def _not_a_table(what: str) -> Refused:
    problem = f"The file is not in a format that can be checked: it looks like {what}."
    return Refused(rejection("unreadable", problem, "Send the table as CSV, or as an Excel workbook (.xlsx)."))


def _claimed(name: str) -> str | None:
    stem, _, extension = name.lower().removesuffix(".gz").rpartition(".")
    return _EXTENSIONS.get(extension) if stem else None


def kind_faults(kind: str, name: str, contract: Contract) -> list[FileFinding]:
    stated, claimed = contract.file.format, _claimed(name)
    if stated and stated != kind:
        problem = f"The file is {SPOKEN[kind]}, but it must be {SPOKEN[stated]}."
        return [rejection("file_type", problem, f"Save it as {SPOKEN[stated]}: a new name is not enough.")]
    if claimed and claimed != kind:
        problem = f"The file's name says that it is {SPOKEN[claimed]}, but it is {SPOKEN[kind]}, and was read as that."
        return [FileFinding(Cause("file_type", problem, "Give the name the right ending.", level="warning"))]
    return []
