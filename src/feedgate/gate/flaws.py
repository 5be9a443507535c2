"""Findings for the faults that a source itself shows in its cells, such as a spreadsheet's #DIV/0!."""

from collections.abc import Mapping, Sequence

import polars as pl

from feedgate.contract.model import Contract
from feedgate.gate.checking import Columns, at_rows, entry
from feedgate.gate.job import LINE, Job, among
from feedgate.masks import mask
from feedgate.read.header import Binding, quotable
from feedgate.read.table import Flaw, Rows
from feedgate.results import Cause


def flaw_causes(
    flaws: Sequence[Flaw], binding: Binding, extra: Mapping[int, str], contract: Contract
) -> dict[Flaw, Cause]:
    """Nothing was agreed about an extra column, so a flaw there is only a warning."""
    listed = {position: name for name, position in binding.matched.items()}
    names = {position: quotable(name, contract) for position, name in extra.items()} | listed
    return {
        flaw: Cause(
            flaw.rule, f"{name} {flaw.problem}.", flaw.fix, name, "error" if flaw.position in listed else "warning"
        )
        for flaw in flaws
        if (name := names.get(flaw.position))
    }


def flawed_cells(rows: Rows, job: Job) -> list[tuple[Flaw, pl.Series]]:
    """The rows that have each flaw. A contract may list a text such as #N/A as `missing`, and then it is none."""
    found = []
    for flaw, lines in rows.flaws.items():
        if cause := job.flaws.get(flaw):
            missing = [text for cast in job.plan.casts if cast.column == cause.column for text in cast.missing]
            own = among(rows.cells["line"], lines).arg_true()
            own = own.filter(~rows.cells[str(flaw.position)].gather(own).is_in(missing).fill_null(False))
            found += [(flaw, own)] if own.len() else []
    return found


def with_flaws(
    findings: pl.DataFrame, flawed: Sequence[tuple[Flaw, pl.Series]], rows: Rows, columns: Columns, job: Job
) -> pl.DataFrame:
    for flaw, own in flawed:
        cause = job.flaws[flaw]
        secret = cause.column in job.plan.sensitive or (job.plan.sensitive and cause.level == "warning")
        cell = pl.col(str(flaw.position))
        new = rows.cells.select("line", cell)[own].select(
            "line",
            cause=pl.lit(job.causes[cause], pl.UInt32),
            value=mask(cell) if secret else cell,
            detail=pl.lit(None, pl.String),
            entry=at_rows(columns, own, entry(job.plan)),
        )
        # To the other checks the cell was empty, and they have nothing to add.
        others = [n for other, n in job.causes.items() if cause.column in (other.cells or (other.column,))]
        others = [n for n in others if n not in {job.causes[each] for each in job.flaws.values()}]
        repeats = LINE.is_in(new["line"].implode()) & pl.col("cause").is_in(others)
        findings = pl.concat([findings.filter(~repeats), new])
    return findings
