"""A run's tables as files."""

from pathlib import Path
from typing import Literal

import polars as pl

from feedgate.gate import outputs
from feedgate.gate.run import Run

Format = Literal["parquet", "csv"]

TABLES = ("accepted.parquet", "accepted.csv", "quarantine.parquet", "findings.csv", "changes.parquet")


def write_tables(run: Run, folder: Path, format: Format, delivery: str | None) -> None:
    if run.outcome.verdict != "rejected":
        rows = outputs.accepted(run, delivery)
        if format == "csv":
            # Empty text would be written as "", which tells a reader nothing more.
            plain = rows.with_columns(pl.selectors.list().list.join(";")).with_columns(
                pl.selectors.string().replace("", None)
            )
            plain.sink_csv(folder / "accepted.csv", null_value='""' if len(rows.collect_schema()) == 1 else "")
        else:
            rows.sink_parquet(folder / "accepted.parquet", compression="snappy")
    outputs.quarantine(run).sink_parquet(folder / "quarantine.parquet", compression="snappy")
    outputs.changes(run).sink_parquet(folder / "changes.parquet", compression="snappy")
    outputs.findings(run).with_columns(_inert(pl.selectors.string())).sink_csv(folder / "findings.csv")


def _inert(text: pl.Expr) -> pl.Expr:
    """An apostrophe before text that a spreadsheet would take for a formula. A plain negative number is none."""
    formula = text.str.contains(r"^(?:[\t\r]|[ \n]*[-=+@＝＋－＠])") & ~text.str.contains(r"^-[0-9]+(?:\.[0-9]+)?$")
    return pl.when(formula).then("'" + text).otherwise(text).name.keep()
