"""OpenDocument workbooks. One part holds every sheet, so it is unpacked once and its blocks wait on the spool."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from feedgate.read.sheets.book import Book, Sheet, Work, locked, refuse_many_sheets, unreadable
from feedgate.read.sheets.ods_cells import read_rows
from feedgate.read.sheets.package import Package
from feedgate.read.sheets.workbook import Workbook
from feedgate.spool import Spool

_MANIFEST = "META-INF/manifest.xml"


def open_document(path: Path, spool: Spool) -> Workbook:
    return Workbook(path, spool, partial(_book, path, spool))


def _book(path: Path, spool: Spool) -> Book:
    package = Package(path)
    if _MANIFEST in package and package.part(_MANIFEST, {"encryption-data"}).read():
        raise locked()
    part = package.part("content.xml", {"spreadsheet", "table", "style", "table-properties"})
    copy, places = spool.scratch(), defaultdict(list)
    with copy.open("wb") as file:
        for number, data in part.children("table", "table-row"):
            refuse_many_sheets(number + 1)
            places[number].append((file.tell(), file.write(data)))
    if not any(tag.name == "spreadsheet" for tag in part.tags):
        raise unreadable(
            "The file is an OpenDocument file, but not a workbook.", "Send the table as a workbook or CSV."
        )
    hidden, style = set(), ""
    for _, name, attributes in part.tags:
        if name == "style":
            style = attributes.get("name", "")
        elif name == "table-properties" and attributes.get("display") == "false":
            hidden.add(style)
    tables = enumerate(tag for tag in part.tags if tag.name == "table")
    return Book([
        Sheet(own.get("name", ""), own.get("style-name") not in hidden, partial(_work, copy, places[number]))
        for number, (parent, _, own) in tables
        if parent == "spreadsheet"
    ])  # fmt: skip


def _work(copy: Path, places: Sequence[tuple[int, int]]) -> Generator[Work, None, None]:
    with copy.open("rb") as file:
        for offset, size in places:
            file.seek(offset)
            yield partial(read_rows, file.read(size))
