"""A whole table through the gate."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from feedgate.contract.model import Contract
from feedgate.gate.chunk import check_chunk
from feedgate.gate.duplicates import find_duplicates
from feedgate.gate.job import Job, Known, Part
from feedgate.gate.spool import Spool
from feedgate.gate.tally import tally_changes, tally_findings
from feedgate.gate.threads import in_order
from feedgate.gate.verdict import judge
from feedgate.read.header import TAGS, bind, judge_extra
from feedgate.read.table import Place, Refused, Rows, Table
from feedgate.results import FileFinding, Outcome
from feedgate.steps import Plan, Reading

Progress = Callable[[float], None]


class Run(NamedTuple):
    outcome: Outcome
    job: Job
    parts: Sequence[Part]
    whole: Sequence[FileFinding]
    readings: Mapping[str, Reading]
    extra: Mapping[int, str]  # the unlisted columns that the accepted rows keep


def run_gate(
    name: str, table: Table, contract: Contract, plan: Plan, spool: Spool, *, keep: bool, tag: bool, progress: Progress
) -> Run:
    heading = table.heading
    binding = bind(heading, contract, TAGS if tag else ())
    plan = plan.without(contract.columns.keys() - binding.matched.keys(), set(binding.missing))
    numbers = {cause: number for number, cause in enumerate(dict.fromkeys([*table.causes, *plan.causes]))}
    job = Job(table, plan, binding, spool, numbers, keep)
    known = {cast.column: heading.evidence for cast in plan.casts if cast.read}
    whole = [*heading.findings, *binding.findings]
    try:
        parts = find_duplicates(_check_chunks(job, known, progress), job)
    except Refused as refusal:
        # How many rows came before the fault would depend on the size of a chunk.
        parts, known = [], dict.fromkeys(known, heading.evidence)
        whole.append(refusal.finding)

    extra, about_extra = judge_extra(heading, binding, contract, {n for part in parts for n in part.filled})
    verdict, account, about_limits = judge(parts, whole + about_extra, contract)
    whole += about_extra + about_limits
    readings = job.readings(known)
    read_as: dict[str, Any] = dict(heading.read_as)
    if "blank_lines" in read_as:
        read_as["blank_lines"] += sum(part.blank for part in parts)
    if settled := {name: facts for name in binding.matched if name in readings and (facts := readings[name].settled())}:
        read_as["columns"] = settled
    findings, changes = tally_findings(parts, job, whole), tally_changes(parts, job, verdict != "rejected")
    outcome = Outcome(name, contract.name, verdict, read_as, account, tuple(findings), tuple(changes))
    return Run(outcome, job, parts, whole, readings, extra)


def _check_chunks(job: Job, known: dict[str, frozenset[str]], progress: Progress) -> list[Part]:
    """Each chunk is typed by the evidence so far, which gathers in `known`, and redone if more overturns it."""

    def first(chunk: tuple[Place, float, Callable[[], Rows]]) -> tuple[Part, float]:
        place, share, rows = chunk
        return check_chunk(place, rows(), job, dict(known)), share

    parts = []
    for part, share in in_order(first, job.table.chunks()):
        parts.append(part)
        known.update({name: known[name] | words for name, words in part.known.items()})
        progress(share)
    final: Known = known
    readings = job.readings(final)

    def again(part: Part) -> Part:
        return check_chunk(part.place, job.table.reread(part.place), job, final)

    stale = [index for index, part in enumerate(parts) if part.known != final and job.readings(part.known) != readings]
    for index, part in zip(stale, in_order(again, [parts[index] for index in stale]), strict=True):
        parts[index] = part
    return parts
