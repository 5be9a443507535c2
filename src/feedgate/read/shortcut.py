"""The fastest way through a block: where it has no quotes and every line is a full row, one parse does it all."""

import polars as pl

from feedgate.read import limits
from feedgate.read.cells import positions
from feedgate.read.dialect import Dialect

_WAIT = 8  # blocks


class Shortcut:
    """Gives a block's cells, with `line` counted from 0, or None if it can't prove them right."""

    def __init__(self, dialect: Dialect, width: int, any_stray: pl.Expr) -> None:
        self._dialect, self._width, self._any_stray = dialect, width, any_stray
        self._waiting = 0

    def __call__(self, data: bytes) -> pl.DataFrame | None:
        self._waiting -= 1
        if self._waiting > 0 or self._dialect.spaced or b'"' in data or not data.endswith(b"\n"):
            return None
        cells = self._cells(data)
        if cells is None:
            self._waiting = _WAIT  # one odd line foretells more, and each failure wastes a parse
        return cells

    def _cells(self, data: bytes) -> pl.DataFrame | None:
        if _may_have_long_line(data):
            return None
        crlf = b"\r" in data
        if crlf and pl.Series([data]).cast(pl.String).str.contains(r"\r[^\n]").item():
            return None
        try:
            cells = pl.read_csv(
                data,
                has_header=False,
                skip_lines=1,
                row_index_name="line",
                separator=self._dialect.separator,
                quote_char=None,
                schema=dict.fromkeys(positions(self._width), pl.String),
                n_rows=len(data) // self._width,  # no more full rows fit, and padding short ones takes memory
            )
        except pl.exceptions.PolarsError:
            return None  # a long row, or bad UTF-8
        sizes = pl.exclude("line").str.len_bytes().sum().cast(pl.Int64)
        size, stray = cells.select(size=pl.sum_horizontal(sizes), stray=self._any_stray).row(0)
        # Each row was given every separator and the longest line end, so a row that lacks any makes this too large.
        full = size + cells.height * (self._width + crlf) == len(data) - 1
        return cells if full and not stray else None


def _may_have_long_line(data: bytes) -> bool:
    half = limits.RECORD_BYTES // 2
    return any(data.find(b"\n", start, start + half) < 0 for start in range(0, len(data), half))
