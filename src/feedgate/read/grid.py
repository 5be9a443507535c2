"""Blanks, notes, totals and repeated headers among rows that came as cells, as a sheet's do."""

from collections.abc import Sequence

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read import strays
from feedgate.read.cells import as_csv
from feedgate.read.dialect import Dialect
from feedgate.read.table import Rows, Stray

_LINE, _KIND, _CELLS = pl.col("line"), pl.col("kind"), pl.exclude("line", "raw")


class Sieve:
    """Its findings have the causes `strays.CAUSES`."""

    def __init__(self, names: Sequence[str], contract: Contract) -> None:
        self._finder = strays.finder(Dialect(","), names, contract)
        self._width = len(names)

    def __call__(self, rows: Rows) -> Rows:
        """`rows.cells` has a column for each name."""
        first = pl.col("0").fill_null("")
        suspect = first.str.contains(self._finder.suspect) | first.str.contains('[",]')
        suspects = rows.cells.filter(suspect)
        if rows.flaws:  # a row of formulas with no results has no text, but is not blank
            lines = pl.concat(list(rows.flaws.values()))
            suspects = suspects.filter(~_LINE.is_in(lines.implode()) | pl.any_horizontal(_CELLS.is_not_null()))
        if not suspects.height:
            return rows
        found = self._finder.find(suspects.select("line", raw=as_csv(self._width), own=rows.raw))
        found = found.select("line", "kind", "label", raw="own", detail=pl.lit(None, pl.String))
        blank, left_out, header, total, note = (
            found.filter(kind == _KIND) for kind in ("blank", "left_out", "header", "total", "note")
        )
        apart = pl.concat([blank["line"], left_out["line"], header["line"]]).implode()
        rows = only(rows, ~rows.cells["line"].is_in(apart))
        looks = [Stray(*strays.TOTAL, total.select("line", "label")), Stray(*strays.NOTE, note.select("line", "label"))]
        return rows._replace(
            blank=rows.blank + blank.height,
            left_out=left_out.select("line", "raw"),
            unparsed=[*rows.unparsed, (strays.HEADER, header.select("line", "raw", "detail"))],
            strays=[*rows.strays, *(stray for stray in looks if stray.rows.height)],
        )


def only(rows: Rows, kept: pl.Series) -> Rows:
    """With just some of its cells' rows. The counts are left as they were."""
    cells = rows.cells.filter(kept)
    typed = {n: kinds if isinstance(kinds, str) else kinds.filter(kept) for n, kinds in rows.typed.items()}
    flaws = {flaw: lines.filter(lines.is_in(cells["line"].implode())) for flaw, lines in rows.flaws.items()}
    return rows._replace(cells=cells, typed=typed, flaws=flaws)


def on_lines(rows: Rows, lines: pl.Series | None) -> Rows:
    """With just the rows on these lines, or all of them for None, as `Table.reread` gives."""
    return rows if lines is None else only(rows, rows.cells["line"].is_in(lines.implode()))
