"""A whole table through the gate."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import polars as pl

from feedgate.contract.model import Contract
from feedgate.gate.chunk import check_chunk
from feedgate.gate.duplicates import find_duplicates, has_repeats
from feedgate.gate.early import EarlyFile
from feedgate.gate.flaws import flaw_causes
from feedgate.gate.job import Job, Known, Part
from feedgate.gate.tally import tally_changes, tally_findings
from feedgate.gate.verdict import judge, unchecked
from feedgate.read.header import TAGS, bind, judge_extra
from feedgate.read.table import Place, Refused, Rows, Table, restarting
from feedgate.results import Account, FileFinding, Outcome, Verdict
from feedgate.spool import Spool
from feedgate.steps import Evidence, Plan, Reading
from feedgate.threads import in_order

Progress = Callable[[float], None]


class Run(NamedTuple):
    outcome: Outcome
    job: Job
    parts: Sequence[Part]
    whole: Sequence[FileFinding]
    readings: Mapping[str, Reading]
    extra: Mapping[int, str]  # the unlisted columns that the accepted rows keep

    @property
    def is_small(self) -> bool:
        """Threads and streams would cost more than they save."""
        return len(self.parts) <= 1 and self.outcome.rows.read * len(self.job.table.heading.names) < 50_000


class Wanted(NamedTuple):
    """What will be asked of a run, beyond its outcome."""

    rows: bool
    tags: bool
    parquet: bool


class Checked(NamedTuple):
    """A table that has had every check but its references, which may wait for other tables."""

    name: str
    contract: Contract
    job: Job
    parts: Sequence[Part]
    whole: Sequence[FileFinding]
    known: Known
    unread: bool


def check_table(
    name: str, table: Table, contract: Contract, plan: Plan, spool: Spool, wanted: Wanted, progress: Progress
) -> Checked:
    return restarting(table, lambda own: _check(name, own, contract, plan, spool, wanted, progress))


def _check(
    name: str, table: Table, contract: Contract, plan: Plan, spool: Spool, wanted: Wanted, progress: Progress
) -> Checked:
    heading = table.heading
    binding = bind(heading, contract, TAGS if wanted.tags else ())
    plan = plan.without(contract.columns.keys() - binding.matched.keys(), set(binding.missing))
    extra = binding.extra if contract.extra_columns == "keep" else {}
    flaws = flaw_causes(heading.flaws, binding, extra, contract)
    causes = dict.fromkeys([*table.causes, *flaws.values(), *plan.causes])
    job = Job(table, plan, binding, extra, spool, {cause: n for n, cause in enumerate(causes)}, flaws, wanted.rows)
    known = {cast.column: heading.evidence for cast in plan.casts if cast.read}
    whole = [*heading.findings, *binding.findings, *unchecked(contract)]
    unread = not heading.names and any(cause.rejects for cause, _ in heading.findings)
    unsure = contract.columns and not all(heading.names[position] for position in job.extra)
    early = wanted.parquet and not (wanted.tags or unsure or any(cause.rejects for cause, _ in whole))
    try:
        parts = find_duplicates(_check_chunks(job, known, early, progress), job)
    except Refused as refusal:
        # How many rows came before the fault would depend on the size of a chunk.
        parts, known, unread = [], dict.fromkeys(known, heading.evidence), True
        whole.append(refusal.finding)
    return Checked(name, contract, job, parts, whole, known, unread)


def _judged(checked: Checked) -> tuple[Verdict, Account, list[FileFinding], dict[int, str]]:
    _, contract, job, parts, whole, _, unread = checked
    filled = {position for part in parts for position in part.filled}
    extra, about_extra = judge_extra(job.table.heading, job.binding, contract, filled)
    verdict, account, about_limits = judge(parts, [*whole, *about_extra], contract, unread)
    return verdict, account, [*whole, *about_extra, *about_limits], extra


def is_rejected(checked: Checked) -> bool:
    return _judged(checked)[0] == "rejected"


def finish(checked: Checked) -> Run:
    name, contract, job, parts, _, known, _ = checked
    heading, binding, plan = job.table.heading, job.binding, job.plan
    verdict, account, whole, extra = _judged(checked)
    readings = job.readings(known)
    read_as: dict[str, Any] = dict(heading.read_as)
    if "blank_lines" in read_as:
        read_as["blank_lines"] += sum(part.blank for part in parts)
    if settled := {name: facts for name in binding.matched if name in readings and (facts := readings[name].settled())}:
        read_as["columns"] = settled
    findings, changes = tally_findings(parts, job, whole), tally_changes(parts, job, verdict != "rejected")
    outcome = Outcome(
        name, contract.name, verdict, read_as, account, tuple(findings), tuple(changes), bool(plan.sensitive)
    )
    return Run(outcome, job, parts, whole, readings, extra)


def _check_chunks(job: Job, known: dict[str, Evidence], early: bool, progress: Progress) -> list[Part]:
    """Each chunk is typed by the evidence so far, which gathers in `known`, and redone if more overturns it."""

    def checked(place: Place, rows: Rows, hold: bool) -> tuple[Part, pl.DataFrame | None]:
        part, accepted = check_chunk(place, rows, job, dict(known))
        return (_holding(part, accepted, job), None) if hold else (part, accepted)

    def first(chunk: tuple[Place, float, Callable[[], Rows]]) -> tuple[Part, pl.DataFrame | None, float]:
        place, share, rows = chunk
        return *checked(place, rows(), hold=not early), share

    parts: list[Part] = []
    with ExitStack() as stack:
        file = None
        done = in_order(first, job.table.chunks(), is_last=lambda chunk: chunk[1] == 1)
        for part, accepted, share in stack.enter_context(closing(done)):
            if accepted is not None and not parts and share < 1 and not has_repeats(part):
                file = stack.enter_context(closing(EarlyFile(job.spool, accepted.schema)))
            early = early and file is not None and accepted is not None and accepted.schema == file.schema
            if early and file and accepted is not None:
                parts.append(part._replace(accepted=file.add(accepted)))
            else:
                parts.append(_holding(part, accepted, job))
            known.update({name: known[name] | words for name, words in part.known.items()})
            progress(share)

    readings = job.readings(known)
    stale = [n for n, part in enumerate(parts) if part.known != known and job.readings(part.known) != readings]
    redone = in_order(lambda place: checked(place, job.table.reread(place), True)[0], [parts[n].place for n in stale])
    for index, part in zip(stale, redone, strict=True):
        parts[index] = part
    return parts


def _holding(part: Part, accepted: pl.DataFrame | None, job: Job) -> Part:
    return part if accepted is None else part._replace(accepted=job.spool.hold(accepted))
