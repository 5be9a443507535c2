"""From the counts to the verdict and the account of rows."""

from collections.abc import Sequence

from feedgate.contract.coherence import most_quarantined
from feedgate.contract.model import Contract
from feedgate.gate.job import Part
from feedgate.results import Account, Cause, FileFinding, Verdict, rejection
from feedgate.words import counted


def unchecked(contract: Contract) -> list[FileFinding]:
    if not contract.unchecked:
        return []
    shown = [text.rstrip(".") for text in contract.unchecked[:5]]
    more = f"; and {len(contract.unchecked) - 5:,} more" if contract.unchecked[5:] else ""
    problem = f"Part of what was agreed was not checked: {'; '.join(shown)}{more}."
    fix = "The sender need do nothing. The contract's owner can restate these rules, or remove them from it."
    return [FileFinding(Cause("not_checked", problem, fix, level="warning"))]


def judge(
    parts: Sequence[Part], whole: Sequence[FileFinding], contract: Contract, unread: bool
) -> tuple[Verdict, Account, list[FileFinding]]:
    """Also gives the findings about the contract's limits. `unread` says that a fault stopped the reading."""
    read, deleted = sum(part.read for part in parts), sum(part.deleted for part in parts)
    passed, quarantined = sum(part.passed for part in parts), sum(part.quarantine.height for part in parts)
    limits, rows = contract.limits, read - deleted
    least = 1 if limits.min_rows is None else limits.min_rows
    unread = unread or any(cause.rule in ("unreadable", "truncated", "encoding") for cause, _ in whole)
    findings = []
    if not rows and least:
        if not unread:
            findings.append(rejection("no_rows", "The file has no rows.", "Export it again, with its data."))
    elif passed < least and limits.min_rows is not None:
        problem = f"Only {counted(passed, 'row')} passed, and a file needs at least {least:,}."
        findings.append(
            rejection("min_rows", problem, "Check that the export is complete, and fix the rows that failed.")
        )
    most = most_quarantined(contract, rows)
    if most is not None and quarantined > most:
        problem = f"{quarantined:,} of {counted(rows, 'row')} failed, and the limit is {limits.max_quarantined}."
        findings.append(
            rejection("max_quarantined", problem, "Fix the rows that failed, and send the whole file again.")
        )

    rejected = passed < least or any(cause.rejects for cause, _ in (*whole, *findings))
    account = Account(
        read,
        accepted=0 if rejected else passed,
        quarantined=quarantined,
        deleted=deleted,
        withheld=passed if rejected else 0,
    )
    if not account.balances:
        raise AssertionError(f"The rows don't add up: {account}")
    return "rejected" if rejected else "partial" if quarantined else "passed", account, findings
