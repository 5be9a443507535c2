"""The one sequential pass: a text file to blocks of whole records."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from feedgate.buffers import sliced
from feedgate.errors import FeedgateError
from feedgate.read import limits
from feedgate.read.dialect import Dialect
from feedgate.read.table import Place, Refused
from feedgate.results import rejection

RAW = pl.col("raw")


class Block(NamedTuple):
    place: Place
    records: pl.DataFrame  # line, raw
    # After one empty line, which keeps Polars from taking a row's first bytes for a compressed file or a mark.
    data: bytes
    one_per_line: bool  # `data` is just the records, each on one line that ends in LF or CRLF
    cells: pl.DataFrame | None = None  # given in place of `records`, where a shortcut has found them


def too_long(line: int) -> Refused:
    problem = f"Line {line:,} is longer than {limits.RECORD_BYTES >> 20} MiB, which is the limit for one row."
    return Refused(rejection("unreadable", problem, "Check that the file is CSV, with a line for each row.", line))


def blocks(
    path: Path, offset: int, line: int, dialect: Dialect, size: int, shortcut: Callable[[bytes], pl.DataFrame | None]
) -> Iterator[Block]:
    with path.open("rb") as file:
        end = file.seek(0, 2)
        wanted = size
        while offset < end:
            # Ending the read on a line end saves copying the block to trim it.
            stop = min(end, file.seek(offset + wanted) + len(file.readline(1 << 12)))
            data = _read(file, offset, stop)
            if stop < end:
                feed = data.rfind(b"\n")
                whole = max(feed, data.rfind(b"\r", feed, -1)) + 1  # a last CR may be half of a CRLF
                if whole == 1 and len(data) > limits.RECORD_BYTES + 2:
                    raise too_long(line)
                data = data[:whole]
            if (cells := shortcut(data)) is not None:
                block = Block(Place(offset, len(data) - 1, line, cells.height), pl.DataFrame(), data, True, cells)
            else:
                block = _block(data, offset, line, dialect, last=stop == end)
            if block.place.size:
                yield block
            # A record that won't fit gets twice the room, so no byte is read more than a few times.
            wanted = size if block.place.size * 2 >= wanted else wanted * 2
            offset, line = offset + block.place.size, line + block.place.lines


def bytes_at(path: Path, place: Place) -> bytes:
    with path.open("rb") as file:
        return _read(file, place.offset, place.offset + place.size)


def block_at(path: Path, place: Place, dialect: Dialect, through: int | None) -> Block:
    """The block again, or as much of it as holds the record on line `through`."""
    if through and (guess := 2 * place.size * (through + 1 - place.line) // place.lines) < place.size:
        data = bytes_at(path, place._replace(size=guess))
        block = _block(data[: data.rfind(b"\n") + 1], place.offset, place.line, dialect, last=False)
        if place.line + block.place.lines > through:
            return block
    return _block(bytes_at(path, place), place.offset, place.line, dialect, last=True)


def _read(file: BinaryIO, start: int, stop: int) -> bytes:
    lead = min(start, 1)
    file.seek(start - lead)
    data = file.read(stop - start + lead)
    if len(data) < stop - start + lead:
        raise FeedgateError("The file changed while it was being read. Check it again once it is complete.")
    return data if lead and data.startswith(b"\n") else b"\n" + data[lead:]


def _block(data: bytes, offset: int, line: int, dialect: Dialect, last: bool) -> Block:
    try:
        records = pl.read_lines(data, name="raw").slice(1).rechunk()
    except pl.exceptions.ComputeError:
        data.decode()  # raises the plainer error, if that is the cause
        raise
    lone_cr = b"\r" in data and records.select(RAW.str.contains("\r", literal=True).any()).item()
    one_per_line = not lone_cr and not (b'"' in data and _any_open(records, dialect))
    if one_per_line:
        size, lines = len(data) - 1, records.height
        records = records.select(line=pl.int_range(line, line + lines, dtype=pl.Int64), raw=RAW)
    else:
        records, size, lines = _joined(data[1:], dialect, last)
        records = records.with_columns(pl.col("line") + line)
    if size > limits.RECORD_BYTES and (long := records.filter(RAW.str.len_bytes() > limits.RECORD_BYTES)).height:
        raise too_long(long["line"][0])
    return Block(Place(offset, size, line, lines), records, data, one_per_line)


def _any_open(lines: pl.DataFrame, dialect: Dialect) -> bool:
    suspects = lines.filter(RAW.str.contains('"', literal=True)).filter(RAW.str.contains(dialect.may_open))["raw"]
    return any(some.len() and some.str.contains(dialect.opens).any() for some in (suspects[:100], suspects[100:]))


def _joined(data: bytes, dialect: Dialect, last: bool) -> tuple[pl.DataFrame, int, int]:
    """Join the lines that quotes tie together. Also gives the bytes and lines used: an undecided record waits."""
    size = pl.col("size")
    lines = (
        pl.Series("raw", data.splitlines(keepends=True), dtype=pl.Binary)
        .cast(pl.String)
        .to_frame()
        .with_columns(line=pl.int_range(pl.len(), dtype=pl.Int64), size=RAW.str.len_bytes().cast(pl.Int64))
        .with_columns(RAW.str.strip_chars_end("\r\n"), start=size.cum_sum() - size)
    )
    spans = _spans(lines, dialect, len(data))
    spans = spans.filter(pl.col("final").is_not_null()) if last else spans
    spans = spans.filter(_outermost(spans))
    waiting = spans.filter("undecided")
    used, stop = waiting.select("line", "start").row(0) if waiting.height else (lines.height, len(data))
    spans = spans.filter(pl.col("line") < used, pl.col("final").is_not_null())
    records = lines.head(used)
    if spans.height:
        inner = spans.select(pl.int_ranges(pl.col("line") + 1, pl.col("final") + 1).explode()).to_series()
        records = records.filter(pl.repeat(True, used, eager=True).scatter(inner, False))
        starts = records["start"]
        whole = sliced(data, starts, starts.shift(-1, fill_value=stop) - starts)
        records = records.with_columns(raw=whole.str.strip_chars_end("\r\n"))
    return records.select("line", "raw"), stop, used


def _outermost(spans: pl.DataFrame) -> pl.Series:
    """A line inside one record can look like the start of another. Which is real can be told only from the top."""
    clear = (spans["line"] > spans["final"].cum_max().forward_fill().shift(1)).fill_null(True)
    if clear.all():
        return clear
    real, reach = [], -1
    for first, final in zip(spans["line"].to_list(), spans["final"].to_list(), strict=True):
        real.append(first > reach)
        if first > reach and final is not None:
            reach = final
    return pl.Series(real)


def _spans(lines: pl.DataFrame, dialect: Dialect, size: int) -> pl.DataFrame:
    """For each line that would leave a quote open, the line that rightly closes it, if any does."""

    def at_next_stop(fact: pl.Expr) -> pl.Expr:
        return pl.when(~pl.col("stays")).then(fact).shift(-1).backward_fill()

    start = pl.col("start")
    fits = pl.col("end") - start <= limits.RECORD_BYTES
    return (
        lines.filter(RAW.str.contains('"', literal=True))
        .with_columns(stays=RAW.str.contains(dialect.stays_open))
        .with_columns(
            final=at_next_stop(pl.col("line")),
            end=at_next_stop(start + RAW.str.len_bytes()),
            closed=at_next_stop(RAW.str.contains(dialect.closes)),
        )
        .filter(RAW.str.contains(dialect.may_open))
        .filter(RAW.str.contains(dialect.opens))
        .select(
            "line",
            "start",
            final=pl.when(pl.col("closed") & fits).then("final"),
            undecided=pl.col("final").is_null() & (size - start <= limits.RECORD_BYTES),
        )
    )
