"""Fetch the rows that the HTML report shows, and count where in the file the findings lie."""

from collections import Counter, defaultdict

import polars as pl

from feedgate.contract.model import Contract
from feedgate.gate.job import LINE, Part
from feedgate.gate.run import Run
from feedgate.gate.tally import message
from feedgate.masks import mask
from feedgate.read.header import quotable
from feedgate.results import Cause, Exhibits, FaultMap, FaultyRow, Level

ROWS = 50
COLUMNS = 40
STRETCHES = 40


def exhibits(run: Run, contract: Contract) -> Exhibits:
    binding = run.job.binding
    names = {position: name for name, position in binding.matched.items()} | binding.extra
    tallies = [tally for tally in run.outcome.findings if tally.examples]
    involved = {name for tally in tallies for name in (*tally.cause.cells, tally.cause.column)} | set(run.job.plan.key)
    shown = sorted(sorted(names, key=lambda position: (names[position] not in involved, position))[:COLUMNS])
    # Every cause gets its first row before any gets a second.
    ranked = sorted((rank, order, line) for order, tally in enumerate(tallies) for rank, line in enumerate(tally.lines))
    lines = pl.Series(sorted(list(dict.fromkeys(line for _, _, line in ranked))[:ROWS]), dtype=pl.Int64)
    secret = run.job.plan.sensitive
    hidden = [n for n in shown if names[n] in secret or (secret and n in binding.extra)]
    rows = [row for part in run.parts for row in _rows(part, lines, shown, hidden, run)]
    headers = {names[position]: run.job.table.heading.names[position] or names[position] for position in shown}
    headers |= {names[n]: quotable(headers[names[n]], contract) for n in shown if n in binding.extra}
    return Exhibits(headers, tuple(rows), _fault_map(run))


def _rows(part: Part, lines: pl.Series, shown: list[int], hidden: list[int], run: Run) -> list[FaultyRow]:
    lines = lines.filter(lines.is_between(part.place.line, part.place.line + part.place.lines, "left"))
    if not lines.len():
        return []
    causes = list(run.job.causes)
    found: dict[int, list[tuple[Cause, str]]] = defaultdict(list)
    raw = {}
    for line, number, value, detail, _ in part.findings.load().filter(LINE.is_in(lines.implode())).iter_rows():
        found[line].append((causes[number], message(causes[number], detail)))
        raw[line] = value or ""
    rows = run.job.table.reread(part.place, lines)
    cells = rows.cells
    swallowing = [line for _, records in rows.doubts if run.job.plan.sensitive for line in records["line"]]
    texts = [pl.col(str(position)).fill_null("").str.head(200) for position in shown]
    texts = (
        [
            pl.when(LINE.is_in(swallowing) | (position in hidden)).then(mask(text)).otherwise(text).alias(str(position))
            for position, text in zip(shown, texts, strict=True)
        ]
        if run.job.plan.sensitive
        else texts
    )
    split = {line: tuple(row) for line, *row in cells.select("line", *texts).iter_rows()}
    return [
        FaultyRow(line, split.get(line, ()), None if line in split else raw[line], tuple(found[line])) for line in lines
    ]


def _fault_map(run: Run) -> FaultMap | None:
    parts = [part for part in run.parts if part.findings.height]
    if not parts:
        return None
    first, last = run.parts[0].place.line, run.parts[-1].place.line + run.parts[-1].place.lines - 1
    step = -(-(last - first + 1) // STRETCHES)
    causes = list(run.job.causes)
    counts: Counter[tuple[str | None, int, Level]] = Counter()
    for part in parts:
        groups = part.findings.load(["line", "cause"]).group_by("cause", (LINE - first) // step).len()
        for number, stretch, total in groups.iter_rows():
            counts[causes[number].column, stretch, causes[number].level] += total
    return FaultMap(first, last, step, counts)
