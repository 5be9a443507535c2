"""An xls sheet's records to cells. Those of one kind have one layout, so Polars reads them all at once."""

from collections.abc import Iterator
from struct import iter_unpack
from typing import NamedTuple

import polars as pl

from feedgate.read.sheets import biff, book
from feedgate.read.sheets.book import CELLS, MERGED, VALUE, Block, damaged, looked_up

_FORMULA, _MULRK, _RSTRING, _MERGED, _LABELSST = 0x06, 0xBD, 0xD6, 0xE5, 0xFD
_NUMBER, _LABEL, _BOOLERR, _STRING, _RK = 0x203, 0x204, 0x205, 0x207, 0x27E
_LEAST = {_FORMULA: 24, _MULRK: 16, _RSTRING: 12, _LABELSST: 14, _NUMBER: 18, _LABEL: 12, _BOOLERR: 12, _RK: 14}
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_SIZES: dict[type[pl.DataType], int] = {
    pl.UInt8: 1,
    pl.UInt16: 2,
    pl.UInt32: 4,
    pl.Int32: 4,
    pl.Int64: 8,
    pl.Float64: 8,
}
_RECORD = pl.col("record")


def row_at(stream: bytes, start: int) -> bytes | None:
    return stream[start + 4 : start + 6] if biff.kind_at(stream, start) in _LEAST else None


def _at(offset: int | pl.Expr, dtype: type[pl.DataType] = pl.UInt16) -> pl.Expr:
    return _RECORD.bin.slice(offset, _SIZES[dtype]).bin.reinterpret(dtype=dtype, endianness="little")


def _unpacked(rk: pl.Expr) -> pl.Expr:
    """Thirty bits of an integer or of a float, and two that say which, and whether it counts hundredths."""
    bits = rk.cast(pl.Int64)
    power, fraction = (bits // (1 << 20)) & 0x7FF, bits & 0xFFFFC
    size = (fraction + (1 << 20) * (power > 0)) * pl.lit(2.0).pow((power - 1043).cast(pl.Float64))
    number = pl.when(bits & 2 > 0).then(bits // 4).when(bits < 0).then(-size).otherwise(size)
    # Polars would multiply by a constant's reciprocal, which is not exact.
    return number / (1 + 99 * (bits & 1))


class Reader(NamedTuple):
    stream: bytes
    strings: pl.Series
    types: pl.Series  # what a number is, by its style
    codec: str | None
    by_library: bool  # no spreadsheet program saved the workbook

    def blocks(self, run: biff.Run) -> list[Block]:
        size, place = pl.col("size"), pl.col("place")
        sizes = pl.Series([run.lengths.tobytes()]).bin.reinterpret(dtype=pl.Array(pl.UInt32, len(run.lengths)))
        records = pl.select(size=sizes.explode().cast(pl.Int64) + 4).with_columns(place=size.cum_sum() - size)
        record = pl.lit(self.stream[run.start : run.end]).bin.slice(place, size)
        kinds = _RECORD.bin.get(0) + _RECORD.bin.get(1).cast(pl.UInt16) * 256
        records = records.select(place + run.start, record=record).with_columns(kind=kinds)
        parts, merged = [CELLS.to_frame()], []
        with biff.record_faults():
            for (kind,), own in records.partition_by("kind", as_dict=True).items():
                if kind == _MERGED:
                    ranges = (each for record in own["record"] for each in iter_unpack("<4H", record[6:]))
                    merged = [(first + 1, col, last + 1) for first, last, col, _ in ranges]
                elif kind in _LEAST:
                    if (own["record"].bin.size() < _LEAST[kind]).any():
                        raise damaged()
                    row, col, style = ((pl.col("head") // (1 << shift)) & 0xFFFF for shift in (0, 16, 32))
                    own = own.with_columns(head=_at(4, pl.Int64)).with_columns(row=row + 1, col=col, style=style)
                    parts += [part.select(CELLS.names()).cast(CELLS) for part in self._cells(kind, own, records)]
        cells = pl.concat(parts).filter(VALUE != "").sort(pl.col("row") * (1 << 16) + pl.col("col"))
        return [Block(cells, pl.DataFrame(merged, MERGED, orient="row"))]

    def _cells(self, kind: int, own: pl.DataFrame, records: pl.DataFrame) -> Iterator[pl.DataFrame]:
        if kind == _LABELSST:
            yield _texts(own, looked_up(self.strings, own.select(_at(10, pl.UInt32)).to_series()))
        elif kind in (_LABEL, _RSTRING):
            yield _texts(own, self._written(own["place"], 6))
        elif kind == _NUMBER:
            yield self._numbers(own, _at(10, pl.Float64))
        elif kind == _RK:
            yield self._numbers(own.with_columns(rk=_at(10, pl.Int32)), _unpacked(pl.col("rk")))
        elif kind == _MULRK:
            n = pl.col("n")
            own = own.with_columns(n=pl.int_ranges((_RECORD.bin.size().cast(pl.Int64) - 10) // 6)).explode("n")
            own = own.with_columns(col=pl.col("col") + n, style=_at(8 + 6 * n), rk=_at(10 + 6 * n, pl.Int32))
            yield self._numbers(own, _unpacked(pl.col("rk")))
        elif kind == _BOOLERR:
            yield _coded(own, _at(10, pl.UInt8), _at(11, pl.UInt8) > 0)
        else:
            yield from self._results(own, records)

    def _results(self, own: pl.DataFrame, records: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """A formula's result is a number, or else a code in bytes that no number has."""
        coded, code = _at(16) == 0xFFFF, _at(10, pl.UInt8)
        yield self._numbers(own.filter(~coded), _at(10, pl.Float64))
        own = own.filter(coded)
        yield _coded(own.filter(code.is_in([1, 2])), _at(12, pl.UInt8), code == 2)
        # Its text is in the next STRING record, which comes before any other cell.
        kind, place = pl.col("kind"), pl.col("place")
        later = records.filter(kind.is_in([_STRING, *_LEAST]))
        later = later.select(place, string=pl.when(kind.shift(-1) == _STRING).then(place.shift(-1)))
        worded = own.filter(code == 0).join(later, "place", maintain_order="left")
        if worded["string"].has_nulls():
            raise damaged()
        yield _texts(worded, self._written(worded["string"], 0))
        # A library that can't calculate stores empty text as the result.
        unknown = own.filter(code == 3) if self.by_library else own.clear()
        yield unknown.with_columns(type=book.UNCALCULATED, text=pl.lit("="))

    def _written(self, places: pl.Series, at: int) -> pl.Series:
        return pl.Series([biff.text(biff.continued(self.stream, n), at, self.codec) for n in places], dtype=pl.String)

    def _numbers(self, own: pl.DataFrame, number: pl.Expr) -> pl.DataFrame:
        style = pl.col("style").cast(pl.UInt32)
        own = own.with_columns(style=style * (style < self.types.len()), text=number.cast(pl.String))
        return own.with_columns(VALUE.str.strip_suffix(".0"), type=self.types.gather(own["style"]))


def _texts(own: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    return own.with_columns(type=book.TEXT, text=texts)


def _coded(own: pl.DataFrame, value: pl.Expr, is_error: pl.Expr) -> pl.DataFrame:
    error = value.replace_strict(_ERRORS, default="#ERROR!", return_dtype=pl.String)
    return own.with_columns(
        type=pl.when(is_error).then(book.ERROR).otherwise(book.BOOLEAN),
        text=pl.when(is_error).then(error).otherwise((value > 0).cast(pl.String)),
    )
