"""A sheet's list of cells to a table's rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from operator import call

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read import strays
from feedgate.read.cells import as_csv, positions
from feedgate.read.grid import Sieve
from feedgate.read.header import match
from feedgate.read.sheets import footer
from feedgate.read.sheets.book import COL, MERGED, ROW, SPARSENESS, Block, Book, address, placed, placing, unreadable
from feedgate.read.sheets.top import Layout
from feedgate.read.sheets.values import FLAWS, Uses, values
from feedgate.read.stage import Batch, Staged, staged
from feedgate.read.table import NULLED, Flaw, Heading, Rows, Table
from feedgate.results import Cause, FileFinding
from feedgate.spool import Spool
from feedgate.threads import in_order
from feedgate.words import counted

CHUNK_CELLS = 500_000
FREE_GRID = 5_000_000


class _Survey:
    """What one pass over the sheet learns of its shape."""

    def __init__(self, layout: Layout) -> None:
        self.left, self.right = layout.left, layout.left + len(layout.names)
        self.rows, self.last = 0, layout.line or 0
        self.merged = [MERGED.to_frame()]
        self._layout, self._filled = layout, 0

    def chunks(self, blocks: Iterable[Block]) -> Iterator[tuple[pl.DataFrame, int]]:
        """The cells below the header, in whole rows, and how wide the table is so far."""
        held: list[pl.DataFrame] = []
        rows = 0
        for cells, merged, *_ in blocks:
            self.merged += [merged] if merged.height else []
            if cells.height and cells["row"][0] <= (self._layout.line or 0):
                cells = cells.filter(self._layout.line < ROW)
            if cells.height:
                rows += self._measure(cells)
                held.append(cells)
            if rows * (self.right - self.left) >= CHUNK_CELLS:
                yield from self._cut(pl.concat(held), rows)
                held, rows = [], 0
        if held:
            yield from self._cut(pl.concat(held), rows)

    def _measure(self, cells: pl.DataFrame) -> int:
        left, right, rows = cells.select(COL.min(), right=COL.max() + 1, rows=ROW.rle_id().last() + 1).row(0)
        self.left, self.right = min(self.left, left), max(self.right, right)
        self.rows, self.last, self._filled = self.rows + rows, cells["row"][-1], self._filled + cells.height
        if self.rows * (self.right - self.left) > max(FREE_GRID, SPARSENESS * self._filled):
            corners = f"{address(self._layout.line or 1, self.left)} to {address(self.last, self.right - 1)}"
            problem = (
                f"The sheet's values are scattered from {corners}. Past {FREE_GRID:,} cells, "
                f"at least one in {SPARSENESS} must be filled."
            )
            raise unreadable(problem, "Remove the values that lie outside the table.")
        return int(rows)

    def _cut(self, cells: pl.DataFrame, rows: int) -> Iterator[tuple[pl.DataFrame, int]]:
        width = self.right - self.left
        if self.left < self._layout.left:  # the columns will be numbered again
            return
        if rows * width < 4 * CHUNK_CELLS:
            yield cells, width
            return
        numbered = cells.with_columns(chunk=ROW.rle_id() // max(1, 2 * CHUNK_CELLS // width))
        yield from ((own, width) for own in numbered.partition_by("chunk", include_key=False))


def _pivoted(cells: pl.DataFrame, source: Book, uses: Uses, left: int, width: int) -> Rows:
    lines = cells["row"].rle().struct.field("value").alias("line")
    found, height = values(cells, source, uses), lines.len()
    spot = (found["col"] - left) * height + _indexes(lines, found["row"])
    order = placing(spot, width * height)
    columns, typed = [lines], {}
    filled, texts, all_kinds = set(found["col"].unique() - left), found["text"], found["kind"]
    empty = texts.clear(height)
    for position, name in enumerate(positions(width)):
        own = order.slice(position * height, height)
        columns.append((texts.gather(own) if position in filled else empty).alias(name))
        if position in filled and (kinds := all_kinds.gather(own)).count():
            alike = kinds.count() == own.count() and kinds.min() == kinds.max()
            typed[position] = str(kinds.min()) if alike else kinds
    flawed = found.select("col", "flaw", line=ROW).drop_nulls().sort("col", "flaw", "line")
    flaws = {
        Flaw(col - left, "cell_error", *FLAWS[flaw]): own["line"]
        for (col, flaw), own in flawed.partition_by("col", "flaw", as_dict=True).items()
    }
    return Rows(pl.DataFrame(columns), height, traits={NULLED}, typed=typed, raw=as_csv(width), flaws=flaws)


def _indexes(lines: pl.Series, rows: pl.Series) -> pl.Series:
    return rows - lines[0] if lines[-1] - lines[0] < lines.len() else lines.search_sorted(rows).cast(pl.Int64)


def _uses(layout: Layout, contract: Contract) -> Uses:
    matched = match(layout.names, range(len(layout.names)), contract)
    types = {layout.left + position: contract.columns[name].type for name, position in matched.items()}
    floats, integers = ([col for col, own in types.items() if own == kind] for kind in ("number", "integer"))
    return Uses([col for col, own in types.items() if own != "string"], floats, integers)


def _widened(names: Sequence[str], width: int) -> list[str]:
    return [*names, *[""] * (width - len(names))]


def sheet_table(layout: Layout, source: Book, contract: Contract, spool: Spool, file_size: int) -> Table:
    top, survey, uses = layout.top, _Survey(layout), _uses(layout, contract)

    @cache
    def sieve(width: int) -> Sieve:
        return Sieve(_widened(layout.names, width), contract)

    def batch(chunk: tuple[pl.DataFrame, int]) -> Batch:
        cells, width = chunk
        return staged(sieve(width)(_pivoted(cells, source, uses, layout.left, width)), spool)

    with closing(top.sheet.work()) as work, closing(in_order(call, work)) as done:
        batches = list(in_order(batch, survey.chunks(placed(done, file_size) if top.whole is None else top.whole)))
    if shift := layout.left - survey.left:
        wider = layout._replace(names=[""] * shift + layout.names, left=survey.left)
        return sheet_table(wider, source, contract, spool, file_size)

    names = _widened(layout.names, survey.right - survey.left)
    read_as = {"sheet": top.sheet.name, "numbered_by": "row", "header_line": layout.line, "title_lines": layout.titles}
    read_as["blank_lines"] = survey.last - survey.rows - layout.titles - (layout.line is not None)
    heading = Heading(names, layout.line, read_as, named=layout.line is not None or not contract.file.header)
    causes = (*strays.CAUSES, *footer.TOTAL)
    batches, end = footer.marked(batches, Staged(heading, causes, batches), layout)
    findings = [*layout.findings, *_merges(pl.concat(survey.merged), layout, end or survey.last + 1)]
    return Staged(heading._replace(findings=findings), causes, batches)


def _merges(merged: pl.DataFrame, layout: Layout, end: int) -> Iterator[FileFinding]:
    inside = merged.filter((layout.line or 0) < ROW, end > ROW, layout.left <= COL).sort("row", "col")
    if inside.height:
        row, col, _ = inside.row(0)
        problem = (
            f"Cells are merged in {counted(inside.height, 'place')} among the rows, first at {address(row, col)}. "
            "A merged value counts only for its first cell."
        )
        fix = "Unmerge the cells, and give each its own value."
        yield FileFinding(Cause("merged_cells", problem, fix, level="warning"), row)
