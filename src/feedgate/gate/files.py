"""A run's tables as files."""

import os
import shutil
from pathlib import Path
from typing import Literal

import polars as pl

from feedgate.gate import outputs
from feedgate.gate.early import EarlyFile, Written, write_parquet
from feedgate.gate.run import Run
from feedgate.storage import sha256

Format = Literal["parquet", "csv"]

TABLES = ("accepted.parquet", "accepted.csv", "quarantine.parquet", "findings.csv", "changes.parquet")


def write_tables(run: Run, folder: Path, format: Format, delivery: str | None) -> dict[str, str]:
    """Gives each file's SHA-256."""
    write_parquet(outputs.quarantine(run), folder / "quarantine.parquet")
    write_parquet(outputs.changes(run), folder / "changes.parquet")
    outputs.findings(run, _inert).sink_csv(folder / "findings.csv")
    digests = {path.name: sha256(path) for path in folder.iterdir()}
    if run.outcome.verdict == "rejected":
        return digests
    path = folder / f"accepted.{format}"
    if early := _early_file(run):
        _place(early.path, path)
        return digests | {path.name: early.sha256.result()}
    (_write_csv if format == "csv" else write_parquet)(outputs.accepted(run, delivery), path)
    return digests | {path.name: sha256(path)}


def _write_csv(rows: pl.LazyFrame, path: Path) -> None:
    # Empty text is written as "" only where its line would otherwise be blank.
    plain = rows.with_columns(pl.selectors.list().list.join(";")).with_columns(pl.selectors.string().replace("", None))
    plain.sink_csv(path, null_value='""' if len(rows.collect_schema()) == 1 else "")


def _early_file(run: Run) -> EarlyFile | None:
    """The file that was written on the way, if nothing has overturned it since."""
    written = [part.accepted for part in run.parts if isinstance(part.accepted, Written) and not part.amended]
    whole = written and len(written) == len(run.parts) and written[0].file.schema == outputs.accepted_schema(run)
    return written[0].file if whole else None


def _place(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # on another disk
        shutil.copyfile(source, target)


def _inert(texts: pl.Series) -> pl.Series:
    """An apostrophe before text that a spreadsheet would take for a formula. A plain negative number is none."""
    rows = texts.str.contains(r"^(?:[\t\r]|[ \n]*[-=+@＝＋－＠])").arg_true()
    rows = rows.filter(~texts.gather(rows).str.contains(r"^-[0-9]+(?:\.[0-9]+)?$")) if rows.len() else rows
    return texts.clone().scatter(rows, "'" + texts.gather(rows)) if rows.len() else texts
