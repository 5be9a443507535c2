"""Workbooks for tests, from rows of Python values."""

import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

FORMATS = ("xlsx", "xls", "ods")
_XLS_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


class Error(NamedTuple):
    text: str


class Formula(NamedTuple):
    """With no stored result."""

    text: str


class Formatted(NamedTuple):
    value: float
    format: str
    shown: str  # ods stores this, where the others store the format


def write_workbook(path, rows, *, hidden=(), merged=(), from_1904=False):
    """`rows` are lists of values, or a dict of such by sheet. None is an empty cell. The suffix gives the format.

    `merged` are (first row, last row, first column, last column), counted from 0, in every sheet.
    """
    sheets = rows if isinstance(rows, dict) else {"Sheet1": rows}
    {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}[path.suffix](path, sheets, hidden, merged, from_1904)
    return path


def _filled(rows):
    return ((r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row) if value is not None)


def _xlsx(path, sheets, hidden, merged, from_1904):
    book = openpyxl.Workbook()
    book.remove(book.active)
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for r, c, value in _filled(rows):
            own = "=" + value.text if isinstance(value, Formula) else value[0] if isinstance(value, tuple) else value
            cell = sheet.cell(r + 1, c + 1, own)
            if isinstance(value, Formatted):
                cell.number_format = value.format
            elif isinstance(value, str):
                cell.data_type = "s"
        for top, bottom, left, right in merged:
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)


def _xls(path, sheets, hidden, merged, from_1904):
    book, styles = xlwt.Workbook(), {}
    book.dates_1904 = from_1904
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for r, c, value in _filled(rows):
            code = value.format if isinstance(value, Formatted) else _XLS_FORMATS.get(type(value), "General")
            if code not in styles:
                styles[code] = xlwt.easyxf(num_format_str=code)
            if isinstance(value, Error):
                sheet.row(r).set_cell_error(c, value.text.replace("#N/A", "#N/A!"))
            elif isinstance(value, Formula):
                sheet.write(r, c, xlwt.Formula(value.text))
            elif isinstance(value, timedelta):
                sheet.write(r, c, value / timedelta(1), styles[code])
            else:
                sheet.write(r, c, value.value if isinstance(value, Formatted) else value, styles[code])
        sheet.merged_ranges.extend(merged)
    book.save(path)


def _ods_cell(value, more=""):
    kind, shown = "", value
    if isinstance(value, Formatted):
        value, _, shown = value
    if value is None:
        return f"<table:table-cell{more}/>"
    if isinstance(value, Formula):
        return f"<table:table-cell table:formula={quoteattr('of:=' + value.text)}/>"
    if isinstance(value, Error):
        kind, shown = '"string" office:string-value="" calcext:value-type="error"', value.text
    elif isinstance(value, bool):
        kind = f'"boolean" office:boolean-value="{str(value).lower()}"'
    elif isinstance(value, int | float | Decimal):
        kind, shown = f'"float" office:value="{value}"', shown if isinstance(shown, str) else f"{float(value):.15g}"
    elif isinstance(value, date):
        kind = f'"date" office:date-value="{value.isoformat()}"'
    elif isinstance(value, time):
        kind = f'"time" office:time-value="PT{value:%HH%MM%S.%fS}"'
    elif isinstance(value, timedelta):
        kind = f'"time" office:time-value="PT{value.total_seconds()}S"'
    text = escape(str(shown), {" ": "<text:s/>", "\t": "<text:tab/>", "\r": "&#13;"}).replace("\n", "</text:p><text:p>")
    kind = kind or '"string"'
    return f"<table:table-cell office:value-type={kind}{more}><text:p>{text}</text:p></table:table-cell>"


def _ods(path, sheets, hidden, merged, _):
    spans = {
        (top, left): f' table:number-columns-spanned="{right - left + 1}" table:number-rows-spanned="{end - top + 1}"'
        for top, end, left, right in merged
    }
    tables = []
    for name, rows in sheets.items():
        tables.append(f'<table:table table:name={quoteattr(name)} table:style-name="{name in hidden}">')
        for r, row in enumerate(rows):
            cells = "".join(_ods_cell(value, spans.get((r, c), "")) for c, value in enumerate(row or [None]))
            tables.append(f"<table:table-row>{cells}</table:table-row>")
        tables.append("</table:table>")
    write_ods(path, "".join(tables))


def write_zip(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return path


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_ods(path, tables):
    """From the XML of its tables."""
    base, kind = "urn:oasis:names:tc:opendocument:xmlns", "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(f'xmlns:{name}="{base}:{name}:1.0"' for name in ("office", "table", "text", "style"))
    content = (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document-content {spaces} office:version="1.2" '
        'xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0">'
        '<office:automatic-styles><style:style style:name="True" style:family="table">'
        '<style:table-properties table:display="false"/></style:style></office:automatic-styles>'
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    manifest = (
        f'<manifest:manifest xmlns:manifest="{base}:manifest:1.0">'
        f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>'
        '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/></manifest:manifest>'
    )
    return write_zip(path, {"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": manifest})
