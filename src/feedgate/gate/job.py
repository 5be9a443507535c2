"""What stays the same for every chunk of one run, and what each chunk leaves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from feedgate import steps
from feedgate.gate.early import Written
from feedgate.read.header import Binding
from feedgate.read.table import Flaw, Place, Table
from feedgate.results import Cause, Level
from feedgate.spool import Held, Spool
from feedgate.steps import Evidence, Plan, Reading

LINE = pl.col("line")
FINDINGS = pl.Schema(
    {"line": pl.Int64, "cause": pl.UInt32, "value": pl.String, "detail": pl.String, "entry": pl.String}
)
CHANGES = pl.Schema({"line": pl.Int64} | dict.fromkeys(["entry", "column", "rule", "old", "new"], pl.String))

Known = Mapping[str, Evidence]  # by column


def among(lines: pl.Series, some: pl.Series) -> pl.Series:
    """Which of `lines`, which ascend, are in `some`. Searching for a few is quicker than testing the many."""
    found = lines.is_null().rechunk()
    if not (some.len() and lines.len()):
        return found
    if some.len() * 20 > lines.len():
        return lines.is_in(some.implode())
    places = lines.search_sorted(some).clip(upper_bound=lines.len() - 1)
    return found.scatter(places.filter(lines.gather(places) == some).unique(maintain_order=True), True)


@dataclass(frozen=True)
class Job:
    table: Table
    plan: Plan
    binding: Binding
    extra: Mapping[int, str]  # the unlisted columns that accepted rows may keep
    spool: Spool
    causes: Mapping[Cause, int]  # a finding holds its cause's number
    flaws: Mapping[Flaw, Cause]  # those in the columns that matter
    keep: bool  # false when only the outcome is wanted, and no rows

    def readings(self, known: Known) -> dict[str, Reading]:
        return {cast.column: cast.read(known[cast.column], False) for cast in self.plan.casts if cast.read}

    def published(self, rows: pl.DataFrame, known: Known, nulled: bool) -> pl.DataFrame:
        """Typed values and extra cells as users get them. An extra cell is untouched, so empty text stays text."""
        readings = self.readings(known)
        columns = []
        for name in (cast.column for cast in self.plan.casts):
            value = rows[steps.value(name)]
            columns.append((readings[name].publish(value) if name in readings else value).alias(name))
        for position, name in self.extra.items():
            columns.append((rows[str(position)].fill_null("") if nulled else rows[str(position)]).alias(name))
        return pl.DataFrame(columns)

    def is_error(self) -> pl.Expr:
        levels = pl.Series([cause.level == "error" for cause in self.causes], dtype=pl.Boolean)
        return pl.lit(levels).gather(pl.col("cause"))


class Part(NamedTuple):
    """One chunk's results. Every frame is in the order of its lines."""

    place: Place
    known: Known  # the evidence that it was typed by
    read: int
    blank: int
    deleted: int
    filled: frozenset[int]  # unnamed columns that hold text
    changed: Mapping[tuple[str, str | None], int]  # by rule and column
    findings: Held
    quarantine: Held  # line
    raws: tuple[Held, ...]  # line and raw of at least those rows, if rows are kept
    rescues: Held  # line, rule, column
    keys: Held  # line, and a hash for each set of unique columns
    runs: tuple[pl.Series | None, ...]  # for each of those, its first and last value if the values only ascend
    linked: Held  # line, and a long hash for each set of linked columns
    accepted: Held | Written | None
    accepted_lines: tuple[Held, Held] | None  # `accepted` has the lines of the first that are not in the second
    changes: Held | None
    passed: int  # rows with no error
    amended: bool = False  # `quarantine` has since taken lines that `accepted` still holds

    def amend(self, findings: pl.DataFrame, raws: Held, level: Level, spool: Spool) -> "Part":
        """With the findings of a check across rows. `raws` holds at least their rows."""
        part = self._replace(findings=spool.hold(pl.concat([self.findings.load(), findings]).sort("line", "cause")))
        if level == "warning":
            return part
        lines = self.quarantine.load().merge_sorted(findings.select("line"), "line")
        lines = lines.filter(LINE.ne_missing(LINE.shift()))
        passed = self.passed - (lines.height - self.quarantine.height)
        return part._replace(quarantine=spool.hold(lines), raws=(*self.raws, raws), passed=passed, amended=True)
