"""From the counts to the verdict and the account of rows."""

from collections.abc import Sequence

from feedgate.contract.coherence import most_quarantined
from feedgate.contract.model import Contract
from feedgate.gate.job import Part
from feedgate.results import Account, FileFinding, Verdict, rejection
from feedgate.words import counted


def judge(
    parts: Sequence[Part], whole: Sequence[FileFinding], contract: Contract
) -> tuple[Verdict, Account, list[FileFinding]]:
    """Also gives the findings about the contract's limits."""
    read, deleted = sum(part.read for part in parts), sum(part.deleted for part in parts)
    passed, quarantined = sum(part.passed for part in parts), sum(part.quarantine.height for part in parts)
    limits, rows = contract.limits, read - deleted
    least = 1 if limits.min_rows is None else limits.min_rows
    unread = any(cause.rule in ("empty_file", "unreadable", "truncated", "encoding") for cause, _ in whole)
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
