"""The sentences that every form of the report shares."""

from typing import NamedTuple

from feedgate.read.dialect import SEPARATORS
from feedgate.results import Account, Example, Outcome, Tally
from feedgate.words import counted, listed, quoted

TITLES = {"passed": "Passed", "partial": "Partly accepted", "rejected": "Rejected"}
_FATES = {
    "accepted": "accepted",
    "quarantined": "quarantined (set aside until they are fixed)",
    "withheld": "withheld (no fault of their own)",
    "deleted": "left out, as agreed",
    "skipped": "skipped (received before)",
}
_CHANGES = {
    "trim": "Spaces removed around values",
    "normalise": "Accents joined to their letters",
    "leave_out": "Lines left out",
}


class Section(NamedTuple):
    title: str
    tone: str
    tallies: list[Tally]


def headline(outcome: Outcome) -> str:
    rows = outcome.rows
    if outcome.verdict == "partial":
        needs = "needs" if rows.quarantined == 1 else "need"
        return f"{rows.accepted:,} of {counted(rows.read, 'row')} got through. {rows.quarantined:,} {needs} fixing."
    if outcome.verdict == "passed":
        advice = "Please look at the warnings." if outcome.findings else "There is nothing to fix."
        return f"{counted(rows.accepted, 'row')} got through. {advice}"
    reason = "" if any(tally.cause.rejects for tally in outcome.findings) else "Every row has a fault. "
    return f"{reason}Nothing was accepted. Fix what is listed here, and send the whole file again."


def fates(rows: Account) -> list[tuple[str, int, str]]:
    counts = rows._asdict()
    return [(name, counts[name], words) for name, words in _FATES.items() if counts[name] or name == "accepted"]


def account(rows: Account) -> str:
    return f"{counted(rows.read, 'row')} read: " + ", ".join(f"{n:,} {words}" for _, n, words in fates(rows)) + "."


def privacy(outcome: Outcome) -> str:
    hidden = outcome.masked and any(examples(tally) for tally in outcome.findings)
    return "Values that may be private are shown only by their shape: A or a for a letter, 9 for a digit." * hidden


def sections(outcome: Outcome) -> list[Section]:
    whole = [tally for tally in outcome.findings if tally.cause.rejects]
    errors = [tally for tally in outcome.findings if tally.cause.level == "error" and not tally.cause.rejects]
    warnings = [tally for tally in outcome.findings if tally.cause.level == "warning"]
    every = [
        Section("Why the file was rejected", "error", whole),
        Section("Rows to fix", "error", errors),
        Section("Warnings, which stop nothing", "warning", warnings),
    ]
    return [section for section in every if section.tallies]


def advice(tally: Tally) -> str:
    return tally.message if tally.cause.custom else tally.cause.fix


def where(tally: Tally, unit: str, most: int = 10) -> str:
    """How many rows, and on which lines."""
    if not tally.lines:
        return ""
    shown = [str(line) for line in tally.lines[:most]]
    if tally.total > len(shown):
        shown.append(f"{tally.total - len(shown):,} more")
    lines = f"{unit}{'s' if tally.total > 1 else ''} {listed(shown, most=most + 1)}"
    column = f", in the column headed {quoted(tally.header)}" if tally.header else ""
    return (
        f"{counted(tally.total, 'record' if unit == 'record' else 'row')}{column}: {lines}"
        if tally.examples
        else lines.capitalize()
    )


def examples(tally: Tally) -> list[Example]:
    return [example for example in tally.examples if example.value or example.detail]


def aside(example: Example, tally: Tally) -> str:
    alike = f"(and {example.alike - 1:,} more like it)" if example.alike > 1 else ""
    return " ".join(filter(None, [None if example.detail == tally.message else example.detail, alike]))


def sampling(tally: Tally, shown: int) -> str:
    """Says so when the examples don't cover every finding."""
    if not examples(tally) or sum(example.alike for example in tally.examples[:shown]) == tally.total:
        return ""
    among = f"the first {tally.sampled:,} of {tally.total:,}" if tally.sampled < tally.total else f"the {tally.total:,}"
    return f"These are the commonest shapes among {among}."


def changes(outcome: Outcome) -> list[str]:
    told = []
    for rule, column, total, rescued in outcome.changes:
        place = f" in {column}: {counted(total, 'cell')}" if column else f": {total:,}"
        saved = f", which let {counted(rescued, 'row')} through" if rescued else ""
        told.append(f"{_CHANGES.get(rule, rule)}{place}{saved}.")
    return told


def numbering(outcome: Outcome) -> str:
    if "sheet" in outcome.read_as:
        return "Rows are numbered as in the sheet."
    if outcome.unit == "line":
        return "Lines are numbered as a text editor shows them."
    return f"{outcome.unit.title()}s are counted from 1."


def _source(outcome: Outcome) -> str:
    facts = outcome.read_as
    header = f"the header on {outcome.unit} {facts['header_line']}" if facts.get("header_line") else "no header"
    if "separator" in facts:
        separator = SEPARATORS.get(facts["separator"])
        between = f"{separator}s" if separator else quoted(facts["separator"])
        return f"Read as {facts['encoding'].upper()} text, with {between} between the cells and {header}."
    if "sheet" in facts:
        return f"Read from the sheet {quoted(facts['sheet'])}, with {header}."
    if "header_line" in facts:
        return f"Read as {facts['encoding'].upper()} text in columns of fixed width, with {header}."
    if facts.get("records"):
        return f"Read as {facts['format'].upper()}, with a row for each record in {quoted(facts['records'])}."
    return ""


def reading(outcome: Outcome) -> list[str]:
    facts, told = outcome.read_as, [text for text in [_source(outcome)] if text]
    kinds = [kind for kind in ("title", "blank") if facts.get(f"{kind}_lines")]
    if passed := [counted(facts[f"{kind}_lines"], f"{kind} {outcome.unit}") for kind in kinds]:
        told.append(f"Not counted as data: {listed(passed)}.")
    readings = {
        ("date_order", "day-first"): "Dates were read with the day first",
        ("date_order", "month-first"): "Dates were read with the month first",
        ("decimal_mark", ","): "Numbers were read with a decimal comma",
    }
    for (key, choice), words in readings.items():
        if names := [name for name, settled in facts.get("columns", {}).items() if settled.get(key) == choice]:
            told.append(f"{words} in {listed(names)}.")
    return told
