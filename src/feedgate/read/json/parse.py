"""A block's records to columns: by their shape where one is proved, and otherwise one by one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from json import JSONDecodeError
from typing import NamedTuple

import polars as pl

from feedgate.read import limits
from feedgate.read.json import faults
from feedgate.read.json.cells import TEXT, Cells
from feedgate.read.json.fast import cut
from feedgate.read.json.faults import BadRecord
from feedgate.read.json.split import Run, split
from feedgate.read.json.values import Boolean, Flattener, Number
from feedgate.read.naming import refuse_too_wide
from feedgate.read.table import KIND

_KINDS: dict[type, str] = {Number: "number", Boolean: "boolean"}
_BAD = pl.Schema({"record": pl.Int64, "cause": pl.UInt8, "detail": pl.String})


class Parsed(NamedTuple):
    """Lines and records are counted from 0 at the start of the block."""

    good: pl.DataFrame  # record, line, raw
    bad: pl.DataFrame  # record, line, raw, detail, and cause as a place in `faults.CAUSES`
    starts: pl.Series  # the line of each record, good or bad
    columns: Mapping[str, Sequence[Cells]]  # in order of first appearance; their rows are those of `good`
    size: int
    lines: int
    blank: int
    ended: bool
    ascii: bool


def parse(data: bytes, last: bool, run: Run, flatten: Flattener) -> Parsed:
    records, shapes, size, lines, ended, blank = split(data, last, run, flatten)
    records = records.with_columns(record=pl.int_range(records.height))
    if len(data) > limits.RECORD_BYTES:
        for line in records.filter(pl.col("raw").str.len_bytes() > limits.RECORD_BYTES)["line"]:
            raise faults.too_long(line)
    columns, bad = _one_by_one(records.filter(pl.col("shape").is_null()), flatten)
    bad = bad.hstack(records.select("line", "raw")[bad["record"]])
    good = records.filter(~pl.col("record").is_in(bad["record"].implode())) if bad.height else records
    for n, shape in enumerate(shapes):
        if (rows := (good["shape"] == n).arg_true()).len():
            for name, cells in cut(good["raw"].gather(rows), rows, shape):
                columns[name].append(cells)
    order = sorted(columns, key=lambda name: min(cells.first for cells in columns[name]))
    plain = data.isascii() and (b"\\" not in data or b"\\u" not in data)
    ordered = {name: [cells for cells in columns[name] if cells.filled] for name in order}
    return Parsed(good.drop("shape"), bad, records["line"], ordered, size, lines, blank, ended, plain)


def _one_by_one(records: pl.DataFrame, flatten: Flattener) -> tuple[dict[str, list[Cells]], pl.DataFrame]:
    found: dict[str, tuple[int, list[int], list[str]]] = {}
    bad: list[tuple[int, int, str | None]] = []
    for number, line, raw in records.select("record", "line", "raw").iter_rows():
        try:
            record = flatten.read(raw)
        except BadRecord as fault:
            bad.append((number, faults.CAUSES.index(fault.cause), fault.detail))
        except JSONDecodeError as error:
            detail = f"At character {error.pos + 1:,}, {faults.explained(error.msg)}."
            bad.append((number, faults.CAUSES.index(faults.BROKEN), detail))
        except RecursionError:
            raise faults.too_deep(line) from None
        else:
            row = number - len(bad)
            for name, text in record.items():
                _, rows, texts = found.get(name) or found.setdefault(name, (row, [], []))
                if text is not None:
                    rows.append(row)
                    texts.append(text)
            refuse_too_wide(len(found), faults.IDS_AS_KEYS)
    # Keys that first stand in one record were met in that record's order.
    columns = {name: [_cells((first, n), rows, texts)] for n, (name, (first, rows, texts)) in enumerate(found.items())}
    return defaultdict(list, columns), pl.DataFrame(bad, _BAD, orient="row")


def _cells(first: tuple[int, int], rows: list[int], texts: list[str]) -> Cells:
    kinds = {_KINDS.get(own, TEXT) for own in set(map(type, texts))} or {TEXT}
    kind = pl.Series([_KINDS.get(type(text)) for text in texts], dtype=KIND) if len(kinds) > 1 else min(kinds)
    powers = "number" in kinds and "e" in "".join(texts).lower()
    return Cells(first, pl.Series(rows, dtype=pl.UInt32), pl.Series(texts, dtype=pl.String), kind, powers)
