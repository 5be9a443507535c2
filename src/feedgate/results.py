"""What a check found, in the terms that the gate and the reports share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Level = Literal["error", "warning"]
Verdict = Literal["passed", "partial", "rejected"]


class Cause(NamedTuple):
    """One reason for findings, with what the sender should do about it."""

    rule: str
    problem: str
    fix: str
    column: str | None = None
    level: Level = "error"
    rejects: bool = False
    cells: tuple[str, ...] = ()  # the columns involved, where there are several
    custom: bool = False  # the contract words the message, and each finding's detail is all of it


class FileFinding(NamedTuple):
    """A finding about the whole file, as against one of its rows."""

    cause: Cause
    line: int | None = None


def rejection(rule: str, problem: str, fix: str, line: int | None = None, column: str | None = None) -> FileFinding:
    return FileFinding(Cause(rule, problem, fix, column, rejects=True), line)


def unit_of(read_as: Mapping[str, Any]) -> str:
    """What a finding's `line` counts: line, row or record."""
    return str(read_as.get("numbered_by", "line"))


class Example(NamedTuple):
    """The first of the sampled values that share a mask."""

    mask: str
    value: str
    line: int | None
    alike: int
    detail: str | None


class Tally(NamedTuple):
    """The findings of one cause."""

    cause: Cause
    total: int
    message: str
    lines: tuple[int, ...]
    examples: tuple[Example, ...]
    sampled: int  # how many findings the examples were drawn from
    header: str | None = None  # the sender's name for the column, where it is not the contract's


class ChangeTally(NamedTuple):
    rule: str
    column: str | None
    total: int
    rescued: int


class Account(NamedTuple):
    """Where every row went."""

    read: int = 0
    inserted: int = 0
    accepted: int = 0
    quarantined: int = 0
    deleted: int = 0
    skipped: int = 0
    withheld: int = 0

    @property
    def balances(self) -> bool:
        return self.read + self.inserted == (
            self.accepted + self.quarantined + self.deleted + self.skipped + self.withheld
        )


@dataclass(frozen=True)
class Outcome:
    file: str
    feed: str | None
    verdict: Verdict
    read_as: Mapping[str, Any]
    rows: Account
    findings: tuple[Tally, ...]
    changes: tuple[ChangeTally, ...]
    masked: bool = False  # findings show masks in place of some values
    output: str | None = None
    sha256: Mapping[str, Any] | None = None

    @property
    def unit(self) -> str:
        return unit_of(self.read_as)

    def summary(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "feed": self.feed,
            "verdict": self.verdict,
            "output": self.output,
            "read_as": dict(self.read_as),
            "rows": self.rows._asdict(),
            "findings": [
                {
                    "rule": tally.cause.rule,
                    "column": tally.cause.column,
                    "level": tally.cause.level,
                    "count": tally.total,
                    "message": tally.message,
                    "lines": list(tally.lines),
                }
                for tally in self.findings
            ],
            "changes": [
                {"rule": change.rule, "column": change.column, "count": change.total, "rescued": change.rescued}
                for change in self.changes
            ],
            **({"sha256": dict(self.sha256)} if self.sha256 else {}),
        }


class FaultyRow(NamedTuple):
    """A row to show in a report. One that could not be split into cells has only `raw`."""

    line: int
    cells: tuple[str, ...]
    raw: str | None
    findings: tuple[tuple[Cause, str], ...]


class FaultMap(NamedTuple):
    """How many findings each column has in each stretch of `step` lines, from line `first` to line `last`."""

    first: int
    last: int
    step: int
    counts: Mapping[tuple[str | None, int, Level], int]


class Exhibits(NamedTuple):
    """What the HTML report shows beyond the outcome."""

    columns: Mapping[str, str]  # the names that findings use, and the sender's own
    rows: tuple[FaultyRow, ...]
    faults: FaultMap | None
