"""Excel 95 to 2003 workbooks: the records that come before the sheets."""

import codecs
from array import array
from collections.abc import Generator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from struct import unpack_from

import polars as pl

from feedgate.read.sheets import biff, formats
from feedgate.read.sheets.book import Book, Sheet, Work, damaged, locked, refuse_many_sheets, unreadable
from feedgate.read.sheets.ole import workbook_stream
from feedgate.read.sheets.workbook import Workbook
from feedgate.read.sheets.xls_cells import Reader, row_at
from feedgate.spool import Spool

FIRST_RECORDS = 5_000
BLOCK_RECORDS = 250_000
_FILEPASS, _DATEMODE, _CODEPAGE, _BOUNDSHEET, _XF, _SST, _FORMAT = 0x2F, 0x22, 0x42, 0x85, 0xE0, 0xFC, 0x41E
_COUNTRY, _EXTSST = 0x8C, 0xFF
_CODECS = {367: "ascii", 10000: "mac-roman", 32768: "mac-roman", 32769: "cp1252"}


def open_document(path: Path, spool: Spool) -> Workbook:
    return Workbook(path, spool, partial(_book, path))


def _codec(page: int) -> str:
    try:
        return codecs.lookup(_CODECS.get(page, f"cp{page}")).name
    except LookupError:
        raise _too_old() from None


def _too_old() -> Exception:
    return unreadable("The workbook is in a format that is too old to read.", "Save it as an Excel workbook (.xlsx).")


@biff.record_faults()
def _book(path: Path) -> Book:
    stream = workbook_stream(path.read_bytes())
    records = dict(biff.records(stream))
    version, content = unpack_from("<HH", records[0], 4)
    if version not in (0x500, 0x600) or content != 5:
        raise _too_old()
    codec = "cp1252" if version == 0x500 else None
    codes, styles, listed, strings, from_1904 = dict(formats.BUILT_IN), [], [], [], False
    for place, record in records.items():
        kind, number = biff.kind_at(stream, place), int.from_bytes(record[4:6], "little")
        if kind == _FILEPASS:
            raise locked()
        if kind == _DATEMODE:
            from_1904 = number == 1
        elif kind == _CODEPAGE and codec:
            codec = _codec(number)
        elif kind == _FORMAT:
            codes[number] = biff.text([record], 6, codec, short=bool(codec))
        elif kind == _XF:
            styles.append(unpack_from("<H", record, 6)[0])
        elif kind == _BOUNDSHEET:
            start, hidden, content = unpack_from("<IBB", record, 4)
            listed.append((start, hidden, content, biff.text([record], 10, codec, short=True)))
        elif kind == _SST:
            strings = biff.texts(biff.continued(stream, place), 8, unpack_from("<I", record, 8)[0])
    refuse_many_sheets(len(listed))
    ends = dict(pairwise([*sorted(start for start, *_ in listed), len(stream)]))
    if len(ends) < len(listed) or max(ends, default=0) > len(stream):
        raise damaged()
    shown = [codes.get(style, "") for style in styles] or [""]
    # Spreadsheet programs write an index of the shared strings, or at least the country of their user.
    by_library = not any(biff.kind_at(stream, place) in (_EXTSST, _COUNTRY) for place in records)
    types = pl.Series(formats.types_of(shown), dtype=pl.UInt8)
    reader = Reader(stream, pl.Series(strings, dtype=pl.String), types, codec, by_library)
    sheets = [
        Sheet(name, not hidden & 3, partial(_work, start, ends[start], reader))
        for start, hidden, content, name in listed
        if content == 0  # not a chart or a macro
    ]
    return Book(sheets, shown, from_1904)


def _work(start: int, end: int, reader: Reader) -> Generator[Work, None, None]:
    held, size = array("I"), FIRST_RECORDS
    for run in biff.runs(reader.stream, start, end):
        held += run.lengths
        if len(held) > size:
            count, cut = _last_row(reader.stream, held, run.end)
            if count:
                yield partial(reader.blocks, biff.Run(start, held[:count], cut))
            start, held, size = cut, held[count:], max(BLOCK_RECORDS, 2 * (len(held) - count))
    yield partial(reader.blocks, biff.Run(start, held, run.end))


def _last_row(stream: bytes, lengths: Sequence[int], place: int) -> tuple[int, int]:
    """How many records come before the last row, which may go on past `place`, and where it starts."""
    last, found = None, (0, 0)
    for index in reversed(range(len(lengths))):
        place -= 4 + lengths[index]
        if (row := row_at(stream, place)) is not None:
            if last not in (None, row):
                return found
            last, found = row, (index, place)
    return 0, place
