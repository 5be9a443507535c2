"""Excel workbooks: the parts of the package, found through its relationships."""

import posixpath
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from feedgate.read.sheets import formats
from feedgate.read.sheets.book import CELLS, MERGED, Block, Book, Sheet, Work, damaged, refuse_many_sheets, unreadable
from feedgate.read.sheets.markup import Part
from feedgate.read.sheets.package import Package
from feedgate.read.sheets.workbook import Workbook
from feedgate.read.sheets.xlsx_cells import Reader, position, shared_strings
from feedgate.spool import Spool
from feedgate.threads import in_order

_TRUE = ("1", "true")


class _Link(NamedTuple):
    kind: str
    part: str


def open_document(path: Path, spool: Spool) -> Workbook:
    return Workbook(path, spool, partial(_book, path))


def _links(package: Package, source: str) -> dict[str, _Link]:
    """A target is only ever looked for among the archive's own members."""
    folder, name = posixpath.split(source)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    tags = package.part(listing, {"Relationship"}).read() if listing in package else []
    links = {}
    for _, _, link in tags:
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "").replace("\\", "/"))).lstrip("/")
        kind = link.get("Type", "").rpartition("/")[2]
        links[link.get("Id", "")] = _Link(kind, target if target in package else unquote(target))
    return links


def _linked(links: dict[str, _Link], kind: str, usual: str) -> str:
    return next((link.part for link in links.values() if link.kind == kind), usual)


def _book(path: Path) -> Book:
    package = Package(path)
    main = _linked(_links(package, ""), "officeDocument", "xl/workbook.xml")
    tags = package.part(main, {"workbook", "sheet", "workbookPr", "calcPr"}).read()
    if not tags or tags[0].name != "workbook":
        raise unreadable("The file is an Office document, but not a workbook.", "Send the table as a workbook or CSV.")
    links = _links(package, main)
    settings = {key: text for tag in tags if tag.parent == "workbook" for key, text in tag.attributes.items()}
    codes = _formats(package, _linked(links, "styles", "xl/styles.xml"))

    @cache
    def reader() -> Reader:
        strings = _strings(package, _linked(links, "sharedStrings", "xl/sharedStrings.xml"))
        return Reader(strings, formats.types_of(codes), settings.get("fullCalcOnLoad") in _TRUE)

    listed = [tag.attributes for tag in tags if (tag.parent, tag.name) == ("sheets", "sheet")]
    refuse_many_sheets(len(listed))
    sheets = {}
    for sheet in (own for own in listed if own.get("id") != ""):  # a macro module is listed with no part
        if not (link := links.get(sheet.get("id", ""))) or link.part.lower() in sheets:
            raise damaged()
        if link.kind == "worksheet":
            visible = sheet.get("state", "visible") == "visible"
            sheets[link.part.lower()] = Sheet(
                sheet.get("name", ""), visible, partial(_work, package, link.part, reader)
            )
    return Book(list(sheets.values()), codes, settings.get("date1904") in _TRUE)


def _formats(package: Package, name: str) -> list[str]:
    tags = package.part(name, {"numFmt", "xf"}).read() if name in package else []
    own = {it.get("numFmtId"): it.get("formatCode", "") for parent, _, it in tags if parent == "numFmts"}
    known = {str(number): code for number, code in formats.BUILT_IN.items()} | own
    return [known.get(it.get("numFmtId", "0"), "") for parent, _, it in tags if parent == "cellXfs"] or [""]


def _children(part: Part, parent: str, child: str) -> Iterator[bytes]:
    for _, data in part.children(parent, child):
        yield data.replace(b"<" + part.prefix, b"<").replace(b"</" + part.prefix, b"</") if part.prefix else data


def _strings(package: Package, name: str) -> pl.Series:
    blocks = _children(package.part(name), "sst", "si") if name in package else ()
    return pl.concat([pl.Series("text", dtype=pl.String), *in_order(shared_strings, blocks)], rechunk=True)


def _work(package: Package, name: str, reader: Callable[[], Reader]) -> Generator[Work, None, None]:
    part = package.part(name, {"mergeCell"})
    for data in _children(part, "sheetData", "row"):
        yield partial(reader().blocks, data)
    yield partial(_merged, [tag.attributes.get("ref", "") for tag in part.tags])


def _merged(ranges: Sequence[str]) -> list[Block]:
    corners = [own.split(":") for own in ranges if ":" in own]
    merged = [(*position(own[0]), position(own[1])[0]) for own in corners]
    return [Block(CELLS.to_frame(), pl.DataFrame(merged, MERGED, orient="row"))]
