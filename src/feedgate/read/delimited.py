"""A CSV file as a table."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read import strays
from feedgate.read.cells import positions, split
from feedgate.read.cut import RAW, Block, block_at, blocks, bytes_at
from feedgate.read.dialect import SEPARATORS
from feedgate.read.grid import on_lines
from feedgate.read.layout import find_layout
from feedgate.read.shortcut import Shortcut
from feedgate.read.source import Text
from feedgate.read.table import ASCII, NULLED, Heading, Place, Restart, Rows, Stray, Table
from feedgate.results import Cause
from feedgate.words import counted

CHUNK_BYTES = 30 << 20
_CHUNK_CELLS = 4_000_000  # a cell takes 16 bytes of memory, however short it is
_SMALL_BYTES = 1 << 16

_LINE, _KIND = pl.col("line"), pl.col("kind")
_NO_DETAIL = pl.lit(None, pl.String).alias("detail")
_QUOTING = Cause(
    "quoting",
    "A cell starts with a quote mark that is not closed, or has text after its closing quote.",
    'Put quotes around the whole cell, and write each quote mark inside it twice ("").',
)
_SWALLOWED = Cause(
    "swallowed_rows",
    "A quoted cell runs over several lines that look like rows of their own. They were read as part of that cell.",
    "If they are rows, remove the stray quote mark on this line.",
    level="warning",
)


class Delimited:
    def __init__(self, text: Text, contract: Contract, hashed: bool, reopen: Callable[[], Table]) -> None:
        self._hashed = hashed
        self._digest: str | None = None
        self._small: dict[Place, Rows] = {}  # a small file's one chunk, which is cheaper to keep than to read again
        self._reopen = reopen
        self._path = text.path
        self._layout = layout = find_layout(text, contract)
        self._width = width = len(layout.names)
        self._finder = strays.finder(layout.dialect, layout.names, contract)
        separator = layout.dialect.separator
        self._ragged = Cause(
            "field_count",
            f"The row does not have {counted(width - layout.spare, 'cell')}, one for each column.",
            f"Add or remove cells, or put quotes around a value that holds a {SEPARATORS.get(separator, 'separator')}.",
        )
        self.causes: Sequence[Cause] = (self._ragged, _QUOTING, _SWALLOWED, *strays.CAUSES)
        line = layout.header_line
        found = {"separator": separator, "header_line": line, "title_lines": layout.titles, "blank_lines": layout.blank}
        self.heading = Heading(
            layout.names,
            line,
            found | ({"space_after_separator": True} if layout.dialect.spaced else {}),
            layout.findings,
            frozenset({"point"} if separator == "," and width > 1 else ()),
            named=bool(line) or not contract.file.header,
            garbled=text.garbled,
        )

    def sha256(self) -> str | None:
        return self._digest

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        layout, size = self._layout, self._path.stat().st_size
        with self._path.open("rb") as file:
            digest = hashlib.sha256(file.read(layout.offset)) if self._hashed else None
        step = min(CHUNK_BYTES, int(layout.cell_bytes * _CHUNK_CELLS * min(1, self._width / 8)))
        shortcut = Shortcut(layout.dialect, self._width, self._finder.any_among_cells())
        try:
            for block in blocks(self._path, layout.offset, layout.line, layout.dialect, step, shortcut):
                if digest:
                    digest.update(memoryview(block.data)[1 : 1 + block.place.size])
                share = (block.place.offset + block.place.size) / size
                if share == 1 and size < _SMALL_BYTES:
                    self._small[block.place] = self._rows(block)
                    yield block.place, share, partial(self.reread, block.place)
                elif block.cells is None:
                    yield block.place, share, partial(self._rows, block)
                else:
                    # The bytes are done with, and the next read can have their memory.
                    place, work = block.place, partial(self._without_shifted, self._split(block))
                    del block
                    yield place, share, work
        except UnicodeDecodeError:
            raise Restart(self._reopen()) from None
        self._digest = digest.hexdigest() if digest else None

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        if rows := self._small.get(place):
            return on_lines(rows, lines)
        if lines is None or 2 * lines.len() > place.lines:
            shortcut = Shortcut(self._layout.dialect, self._width, self._finder.any_among_cells())
            data = bytes_at(self._path, place)
            if (cells := shortcut(data)) is not None:
                rows = self._rows(Block(place, pl.DataFrame(), data, True, cells))
                return on_lines(rows, lines)
        block = block_at(self._path, place, self._layout.dialect, None if lines is None else lines[-1])
        if lines is not None:
            block = block._replace(records=block.records.filter(_LINE.is_in(lines.implode())), one_per_line=False)
        return self._rows(block)

    def _rows(self, block: Block) -> Rows:
        return self._without_shifted(self._split(block))

    def _without_shifted(self, rows: Rows) -> Rows:
        if not self._layout.spare:
            return rows
        spare = pl.col(positions(self._width)[-self._layout.spare :])
        shifted = pl.any_horizontal(spare.str.strip_chars() != "").fill_null(False)
        records = rows.cells.filter(shifted).select(
            "line", raw=rows.raw, detail=pl.lit("It has a value after the last.")
        )
        if not records.height:
            return rows
        looks = [stray._replace(rows=stray.rows.join(records, "line", "anti")) for stray in rows.strays]
        return rows._replace(
            cells=rows.cells.filter(~shifted), unparsed=[*rows.unparsed, (self._ragged, records)], strays=looks
        )

    def _split(self, block: Block) -> Rows:
        separator = self._layout.dialect.separator
        proved = {NULLED, ASCII} if block.data.isascii() else {NULLED}
        if block.cells is not None:
            _, _, first, count = block.place
            raw = pl.concat_str(pl.col(positions(self._width)).fill_null(""), separator=separator)
            return Rows(block.cells.with_columns(_LINE.cast(pl.Int64) + first), count, traits=proved, raw=raw)
        found = self._finder.find(block.records)
        kinds = {kind: frame for (kind,), frame in found.group_by("kind")} if found.height else {}
        apart = found.filter(_KIND.is_in(["blank", "left_out", "header"]))["line"] if kinds else found["line"]
        records = block.records.filter(~_LINE.is_in(apart.implode())) if apart.len() else block.records
        data = block.data if block.one_per_line and not apart.len() else None
        quotes = b'"' in block.data
        cells, ragged, broken = split(records, self._layout.dialect, self._width, data, quotes)

        unparsed = [(_QUOTING, broken.with_columns(_NO_DETAIL))] if broken.height else []
        if "header" in kinds:
            unparsed.append((strays.HEADER, kinds["header"].select("line", "raw", _NO_DETAIL)))
        looks = []
        for kind, causes in (("total", strays.TOTAL), ("note", strays.NOTE)):
            if kind in kinds:
                among = _LINE.is_in(kinds[kind]["line"].implode())
                unparsed.append((strays.RAGGED[kind], ragged.filter(among).select("line", "raw", _NO_DETAIL)))
                ragged = ragged.filter(~among)
                looks.append(Stray(*causes, kinds[kind].select("line", "label").join(cells, "line", "semi")))
        if ragged.height:
            unparsed.append(
                (
                    self._ragged,
                    ragged.select(
                        "line",
                        "raw",
                        detail=pl.format("It has {}.", pl.col("fields").cast(pl.Int64) - self._layout.spare),
                    ),
                )
            )
        return Rows(
            cells,
            block.records.height,
            kinds["blank"].height if "blank" in kinds else 0,
            unparsed,
            kinds["left_out"].select("line", "raw") if "left_out" in kinds else None,
            [(_SWALLOWED, self._swallowing(cells))] if quotes and not block.one_per_line and self._width > 1 else [],
            looks,
            proved,
        )

    def _swallowing(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Records of several lines, most of which have just the separators of a row."""
        separators, mark = self._width - 1, self._layout.dialect.separator
        shaped = pl.element().str.count_matches(mark, literal=True) == separators
        if not self._layout.dialect.spaced:
            shaped &= ~pl.element().str.contains(", ", literal=True) if mark == "," else True  # a comma in prose
        lines = pl.col("lines")
        return (
            cells.select("line", "raw")
            .filter(RAW.str.contains(r"[\r\n]"))
            .filter(RAW.str.count_matches(mark, literal=True) >= 2 * separators)
            .with_columns(lines=RAW.str.extract_all(r"[^\r\n]+").list.eval(shaped))
            .filter(lines.list.sum() >= 2, 3 * lines.list.sum() >= 2 * lines.list.len())
            .select("line", _NO_DETAIL)
        )
