"""Count findings by cause and changes by rule, and draw the examples that reports show."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from feedgate.gate.job import LINE, Job, Part
from feedgate.masks import mask
from feedgate.results import Cause, ChangeTally, Example, FileFinding, Tally
from feedgate.spool import copied
from feedgate.words import loose, shortened

SAMPLED = 1000  # findings of each cause
EXAMPLES = 5
LINES = 20


def message(cause: Cause, detail: str | None = None) -> str:
    return detail if cause.custom and detail else " ".join(filter(None, [cause.problem, detail, cause.fix]))


def tally_findings(parts: Sequence[Part], job: Job, whole: Sequence[FileFinding]) -> list[Tally]:
    totals: Counter[int] = Counter()
    samples = []
    for part in parts:
        if not part.findings.height:
            continue
        counts = dict(part.findings.load(["cause"])["cause"].value_counts().iter_rows())
        if wanted := {cause: SAMPLED - totals[cause] for cause in counts if totals[cause] < SAMPLED}:
            room = pl.col("cause").replace_strict(wanted, default=0)
            sample = part.findings.load().filter(pl.int_range(pl.len()).over("cause") < room)
            samples.append(copied(sample.select("line", "cause", pl.col("value", "detail").str.head(500))))
        totals.update(counts)
    tallies = [Tally(cause, 1, message(cause), (line,) if line else (), (), 1) for cause, line in whole]
    if samples:
        causes = list(job.causes)
        sample = pl.concat(samples).with_columns(mask=mask(pl.col("value").fill_null("")))
        rows: dict[int, list[tuple[int, str | None, str | None, str]]] = {number: [] for number in sorted(totals)}
        for line, number, value, detail, shape in sample.iter_rows():
            rows[number].append((line, value, detail, shape))
        tallies += [_tally(causes[number], totals[number], own, job) for number, own in rows.items()]
    return sorted(tallies, key=lambda tally: (not tally.cause.rejects, tally.cause.level, -tally.total))


def _tally(cause: Cause, total: int, rows: Sequence[tuple[int, str | None, str | None, str]], job: Job) -> Tally:
    firsts = {row[3]: row for row in reversed(rows)}
    common = Counter(row[3] for row in rows).most_common(EXAMPLES)
    examples = [Example(shape, firsts[shape][1] or "", firsts[shape][0], n, firsts[shape][2]) for shape, n in common]
    shared = cause.custom or (total == len(rows) and len({row[2] for row in rows}) == 1)
    lines = tuple(row[0] for row in rows[:LINES])
    detail = rows[0][2] and shortened(rows[0][2], 499)
    position = job.binding.matched.get(cause.column or "")
    header = None if position is None else job.table.heading.names[position]
    header = header if header and loose(header) != loose(cause.column or "") else None
    return Tally(cause, total, message(cause, detail if shared else None), lines, tuple(examples), len(rows), header)


def tally_changes(parts: Sequence[Part], job: Job, published: bool) -> list[ChangeTally]:
    totals: Counter[tuple[str, str | None]] = Counter()
    rescued: Counter[tuple[str, str | None]] = Counter()
    for part in parts:
        totals.update(part.changed)
        if published and part.rescues.height:
            kept = part.rescues.load().filter(~LINE.is_in(part.quarantine.load()["line"].implode()))
            rescued.update({(rule, column): n for rule, column, n in kept.group_by("rule", "column").len().iter_rows()})
    order = [("leave_out", None), *((change.rule, name) for change in job.plan.changes for name in change.columns)]
    return [ChangeTally(*key, totals[key], rescued[key]) for key in order if key in totals]
