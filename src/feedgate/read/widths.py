"""Lines of fixed-width text to cells. Widths count characters, not bytes."""

from collections.abc import Sequence

import polars as pl

from feedgate.contract.coherence import spans
from feedgate.contract.model import Contract
from feedgate.read import limits
from feedgate.read.cells import positions
from feedgate.read.cut import RAW, too_long
from feedgate.read.grid import Sieve, only
from feedgate.read.table import ASCII, NULLED, Rows
from feedgate.results import Cause

_LINE = pl.col("line")
_RULER = r"^[-=+| ]*[-=]{3}[-=+| ]*$"


class Cutter:
    def __init__(self, contract: Contract, names: Sequence[str], header: int, sample: Sequence[str]) -> None:
        """`header` is its line, or 0, and `sample` the first lines below it that are not blank."""
        self._places, self._header = list(spans(contract).values()), header
        self._sieve = Sieve(names, contract)
        self._end = end = sum(self._places[-1])
        self._too_short = _too_short(sample, *self._places[-1])
        self._full = _are_full(sample, end)
        fix = "Give each value exactly its column's width, with spaces and not tabs."
        self._misfit = Cause("field_count", f"The line does not have the {end:,} characters of its columns.", fix)
        self._tabbed = Cause("field_count", "The line holds a tab, so its columns can't be told apart.", fix)
        self.causes = (self._misfit, self._tabbed)

    def __call__(self, data: bytes, first: int) -> Rows:
        """`data` holds whole lines that end in LF, after an empty one, as a block of CSV does."""
        lines = pl.read_lines(data, name="raw").slice(1).rechunk()
        lines = lines.with_columns(line=pl.int_range(first, first + lines.height, dtype=pl.Int64))
        long = lines.filter(RAW.str.len_bytes() > self._end)
        for line in long.filter(RAW.str.len_bytes() > limits.RECORD_BYTES)["line"]:
            raise too_long(line)
        if self._header and first <= self._header + 1:
            lines = lines.filter(self._header < _LINE, ~((self._header + 1 == _LINE) & RAW.str.contains(_RULER)))
        traits = {NULLED, ASCII} if data.isascii() else {NULLED}
        rows = self._with_notes(self._sieve(Rows(self._cut(lines), lines.height, traits=traits)))
        if b"\t" in data:
            tabbed = RAW.str.strip_chars_end().str.contains("\t", literal=True)
            rows = _without(rows, tabbed, self._tabbed, pl.lit(None, pl.String))
        labelled = pl.concat([lines["line"].clear(), *(stray.rows["line"] for stray in rows.strays)])
        short = self._too_short
        if self._full and lines.height and not data.endswith(b"\n"):  # the file may have been cut off
            short |= (lines["line"][-1] == _LINE) & (RAW.str.len_chars() < self._end)
        misfit = short & ~_LINE.is_in(labelled.implode())
        if (long["raw"].str.len_chars() > self._end).any():
            misfit |= RAW.str.strip_chars_end().str.len_chars() > self._end
        return _without(rows, misfit, self._misfit, pl.format("It has {}.", RAW.str.len_chars()))

    def _cut(self, lines: pl.DataFrame) -> pl.DataFrame:
        pieces = (RAW.str.slice(*place) for place in self._places)
        names = positions(len(self._places))
        # The padding is the format's, and no part of a value.
        cut = lines.with_columns(piece.str.strip_chars(" ").alias(n) for n, piece in zip(names, pieces, strict=True))
        cut = cut.with_columns(pl.when(pl.col(names) != "").then(pl.col(names)).name.keep())
        if not cut["0"].has_nulls():
            return cut
        # A line whose text lies outside every column is not blank.
        outside = pl.all_horizontal(pl.col(names).is_null()) & (RAW.str.strip_chars() != "")
        return cut.with_columns(pl.when(outside).then(RAW.str.strip_chars()).otherwise("0").alias("0"))

    def _with_notes(self, rows: Rows) -> Rows:
        """A note is cut into pieces at the columns' edges, so the sieve must also see such lines whole."""
        others = positions(len(self._places))[1:]
        text = RAW.str.strip_chars()
        prose = rows.cells.select("line", "raw", last=pl.nth(-1)).filter(pl.col("last").is_null())
        prose = prose.filter(~RAW.str.contains("[^ ]  +[^ ]")).filter(text.str.contains(" "), ~text.str.contains("  "))
        for stray in rows.strays:
            prose = prose.join(stray.rows, "line", "anti", maintain_order="left")
        if not (others and prose.height):
            return rows
        whole = prose.select("line", "raw", text.alias("0"), *(pl.lit(None, pl.String).alias(name) for name in others))
        notes = self._sieve(Rows(whole, whole.height))
        if notes.left_out is not None and notes.left_out.height:
            left_out = notes.left_out if rows.left_out is None else rows.left_out.merge_sorted(notes.left_out, "line")
            rows = only(rows, ~rows.cells["line"].is_in(left_out["line"].implode()))._replace(left_out=left_out)
        return rows._replace(strays=[*rows.strays, *notes.strays])


def _are_full(sample: Sequence[str], end: int) -> bool:
    """The last line has no say, since it may be the one that was cut off."""
    return sum(len(line) == end for line in sample[:-1]) > max(2, 0.95 * len(sample[:-1]))


def _too_short(sample: Sequence[str], offset: int, width: int) -> pl.Expr:
    """A lost character shifts every cell after it. That shows only if the last column is padded, or always full."""
    full = [line for line in sample if len(line) == offset + width]
    if 2 * len(full) > len(sample):
        if any(line.endswith(" ") for line in full):
            return RAW.str.len_chars() < offset + width
        if any(line[offset] in " 0" for line in full) or _are_full(sample, offset + width):
            return RAW.str.len_chars().is_between(offset, offset + width, "none")
    return pl.lit(False)


def _without(rows: Rows, wrong: pl.Expr, cause: Cause, detail: pl.Expr) -> Rows:
    marks = rows.cells.select("line", wrong=wrong)["wrong"]
    if not marks.any():
        return rows
    records = rows.cells.filter(marks).select("line", "raw", detail=detail)
    strays = [stray._replace(rows=stray.rows.join(records, "line", "anti")) for stray in rows.strays]
    return only(rows, ~marks)._replace(unparsed=[*rows.unparsed, (cause, records)], strays=strays)
