"""A run's tables as files."""

import io
import os
import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Literal

import polars as pl

from feedgate.gate import outputs
from feedgate.gate.early import EarlyFile, Written, write_parquet
from feedgate.gate.run import Run
from feedgate.storage import sha256
from feedgate.threads import in_order

Format = Literal["parquet", "csv"]

TABLES = ("accepted.parquet", "accepted.csv", "quarantine.parquet", "findings.csv", "changes.parquet")


def write_tables(run: Run, folder: Path, format: Format, delivery: str | None) -> dict[str, str]:
    """Gives each file's SHA-256."""
    rows = outputs.accepted(run, delivery)
    writers: dict[str, Callable[[Path], object]] = {
        "findings.csv": outputs.findings(run, _inert).sink_csv,
        "quarantine.parquet": partial(_write_some, outputs.quarantine(run), run.outcome.rows.quarantined),
        "changes.parquet": partial(_write_some, outputs.changes(run), len(run.outcome.changes)),
    }
    early = _early_file(run)
    if run.outcome.verdict != "rejected":
        plain = partial(_write_csv if format == "csv" else write_parquet, rows)
        writers[f"accepted.{format}"] = partial(_place, early) if early else plain

    def write(name: str) -> tuple[str, str]:
        writers[name](folder / name)
        return name, early.sha256.result() if early and name.startswith("accepted") else sha256(folder / name)

    return dict(map(write, writers) if run.is_small else in_order(write, writers))


def _write_some(rows: pl.LazyFrame, count: int, path: Path) -> None:
    if count:
        write_parquet(rows, path)
    else:
        path.write_bytes(_empty_parquet(tuple(rows.collect_schema().items())))


@cache
def _empty_parquet(schema: tuple[tuple[str, pl.DataType], ...]) -> bytes:
    pl.DataFrame(schema=dict(schema)).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def _write_csv(rows: pl.LazyFrame, path: Path) -> None:
    # Empty text is written as "" only where its line would otherwise be blank.
    plain = rows.with_columns(pl.selectors.list().list.join(";")).with_columns(pl.selectors.string().replace("", None))
    plain.sink_csv(path, null_value='""' if len(rows.collect_schema()) == 1 else "")


def _early_file(run: Run) -> EarlyFile | None:
    """The file that was written on the way, if nothing has overturned it since."""
    written = [part.accepted for part in run.parts if isinstance(part.accepted, Written) and not part.amended]
    whole = written and len(written) == len(run.parts) and written[0].file.schema == outputs.accepted_schema(run)
    return written[0].file if whole else None


def _place(early: EarlyFile, target: Path) -> None:
    source = early.whole()
    try:
        os.link(source, target)
    except OSError:  # on another disk
        shutil.copyfile(source, target)


def _inert(texts: pl.Series) -> pl.Series:
    """An apostrophe before text that a spreadsheet would take for a formula. A plain negative number is none."""
    rows = texts.str.contains(r"^(?:[\t\r]|[ \n]*[-=+@＝＋－＠])").arg_true()
    rows = rows.filter(~texts.gather(rows).str.contains(r"^-[0-9]+(?:\.[0-9]+)?$")) if rows.len() else rows
    return texts.clone().scatter(rows, "'" + texts.gather(rows)) if rows.len() else texts
