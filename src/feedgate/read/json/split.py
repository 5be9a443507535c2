"""A block's bytes to the text of its records."""

import codecs
from collections.abc import Sequence
from json import JSONDecodeError
from typing import NamedTuple

import polars as pl

from feedgate.read.json import faults
from feedgate.read.json.shape import Shape, prove
from feedgate.read.json.values import DECODER, SPACE, Flattener, is_cut, past_space

_SCHEMA = pl.Schema({"line": pl.Int64, "raw": pl.String, "shape": pl.UInt8})


class Run(NamedTuple):
    """Where a file's records start, and what stands between them."""

    form: str  # lines, list, objects (one after another) or empty
    start: int
    newline: str
    glue: str = ""  # from the last character of one record to the first of the next


class Split(NamedTuple):
    records: pl.DataFrame  # line (from 0), raw, and shape where one is proved
    shapes: Sequence[Shape]
    size: int  # the bytes that they take
    lines: int  # the line ends among those bytes
    ended: bool  # no record follows
    blank: int = 0


def split(data: bytes, last: bool, run: Run, flatten: Flattener) -> Split:
    """`data` starts where a record does, and may stop anywhere. `last` says that the file stops there too."""
    if last and _stops_in_character(data):
        raise faults.truncated(data.count(run.newline.encode()))
    try:
        return (_lines if run.form == "lines" else _items)(data, last, run, flatten)
    except pl.exceptions.PolarsError:
        data.decode()  # says so if the fault is in the bytes
        raise


def _stops_in_character(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(data[-3:])
    return bool(decoder.getstate()[0])


def _lines(data: bytes, last: bool, run: Run, flatten: Flattener) -> Split:
    data = data if run.newline == "\n" else data.replace(b"\r", b"\n")
    whole = data.rfind(b"\n") + 1
    if last and (rest := data[whole:].decode().strip(SPACE)).startswith(("{", "[")) and _is_unfinished(rest):
        raise faults.truncated(data.count(b"\n"))
    data = data if last else data[:whole]
    # An empty first line keeps Polars from taking a record's first bytes for a compressed file.
    raws = pl.read_lines(data if data.startswith(b"{") else b"\n" + data, name="raw")["raw"]
    raws = raws.slice(not data.startswith(b"{")).rechunk()
    records = pl.DataFrame({"line": pl.int_range(raws.len(), eager=True), "raw": raws})
    if not raws.str.starts_with("{").all():
        records = records.filter(pl.col("raw").str.contains(r"[^ \t\r\x1a]"))
    shapes, which = prove(records["raw"], flatten)
    return Split(records.hstack([which]), shapes, len(data), raws.len(), last, raws.len() - records.height)


def _is_unfinished(text: str) -> bool:
    try:
        DECODER.decode(text)
    except JSONDecodeError as error:
        return is_cut(error)
    except RecursionError:
        pass  # refused when it is read
    return False


def _items(data: bytes, last: bool, run: Run, flatten: Flattener) -> Split:
    """Splitting at the glue is a guess. A piece with a proved shape is a record if the one before it ends there."""
    if not (data.startswith(b"{") and run.glue.startswith("}") and run.glue.endswith("{")):
        return _Scan(data, last, run).between(_SCHEMA.to_frame().with_columns(start=0), [], (0, 0))
    pieces = pl.Series([data[1:]]).cast(pl.String).str.split(run.glue).explode(empty_as_null=False, keep_nulls=False)
    raws = pl.select(raw=pl.concat_str(pl.lit("{"), pieces.head(-1), pl.lit("}")))["raw"]
    shapes, which = prove(raws, flatten)
    own = pieces.str.count_matches(run.newline, literal=True).cast(pl.Int64)
    lines = _before(own + run.glue.count(run.newline))
    records = pl.DataFrame({"line": lines.head(-1), "raw": raws, "shape": which})
    if not (last or pieces[-1] or which.has_nulls()):
        return Split(records, shapes, len(data) - 1, lines[-1], ended=False)
    starts = _before(pieces.str.len_chars().cast(pl.Int64) + len(run.glue))
    return _Scan(data, last, run).between(records.with_columns(start=starts.head(-1)), shapes, (starts[-1], lines[-1]))


def _before(sizes: pl.Series) -> pl.Series:
    return sizes.cum_sum() - sizes


class _Scan:
    """Finds the ends of records by parsing them."""

    def __init__(self, data: bytes, last: bool, run: Run) -> None:
        self._text, self._size, self._last, self._run = data.decode(), len(data), last, run
        self._at = self._line = 0
        self._ended = False

    def between(self, pieces: pl.DataFrame, shapes: Sequence[Shape], tail: tuple[int, int]) -> Split:
        """Reads all but the proved pieces. `tail` is where the text after the last piece starts, and its line."""
        unproved = pl.col("shape").is_null()
        doubts = [*pieces.filter(unproved).select("start", "line").iter_rows(), tail]
        resumes = set(pieces.filter(~unproved, unproved.shift())["start"])
        found, edges = [], []
        for start, line in doubts:
            if start < self._at:
                continue
            self._at, self._line = start, line
            while (record := self._next()) is not None:
                found.append(record)
                if self._at in resumes and not self._ended:
                    break
            edges += [start, self._at if record else len(self._text) + 1]
            if record is None:
                break
        outside = pl.Series(edges, dtype=pl.Int64).search_sorted(pieces["start"], "right") % 2 == 0
        proved = pieces.filter(outside).select(*_SCHEMA, "start")
        read = pl.DataFrame(found, [*_SCHEMA.items(), ("start", pl.Int64)], orient="row")
        records = pl.concat([proved, read], how="vertical_relaxed").sort("start").drop("start")
        return Split(records, shapes, self._size - len(self._text[self._at :].encode()), self._line, self._ended)

    def _next(self) -> tuple[int, str, None, int] | None:
        if self._ended:
            return None
        text, listed = self._text, self._run.form == "list"
        self._move(past_space(text, self._at))
        start, line = self._at, self._line
        if start == len(text) and not listed:
            self._ended = self._last
            return None
        try:
            if not listed and text[start] != "{":
                raise faults.broken(faults.MORE, line)
            end = DECODER.raw_decode(text, start)[1]
            after = past_space(text, end)
            if listed and not text.startswith((",", "]"), after):
                raise JSONDecodeError(faults.NO_COMMA, text, after)
        except JSONDecodeError as error:
            if not is_cut(error):
                raise faults.broken(error.msg, text.count(self._run.newline, 0, error.pos)) from None
            if self._last:
                raise faults.truncated(text.rstrip(SPACE).count(self._run.newline)) from None
            return None
        except RecursionError:
            raise faults.too_deep(line) from None
        self._ended = listed and text[after] == "]"
        self._move(after + 1 if self._ended else past_space(text, after + listed))
        return line, text[start:end], None, start

    def _move(self, to: int) -> None:
        self._line += self._text.count(self._run.newline, self._at, to)
        self._at = to
