"""The report for a terminal."""

import textwrap

from feedgate.report import story
from feedgate.results import Outcome, Tally
from feedgate.words import quoted, visible

_STYLES = {"passed": "1;32", "partial": "1;33", "rejected": "1;31", "error": "1;31", "warning": "1;33", "bold": "1"}
_CAUSES = 20  # in each section
_EXAMPLES = 3


def as_text(outcome: Outcome, width: int, colour: bool) -> str:
    feed = f" ({outcome.feed})" if outcome.read_as.get("feed_by") else ""
    lines = [
        (f"{outcome.file}{feed}: {story.TITLES[outcome.verdict]}", 0, outcome.verdict),
        (story.headline(outcome), 0, ""),
        (story.account(outcome.rows), 0, ""),
    ]
    lines += [(note, 0, "") for note in [story.privacy(outcome)] if note]
    for section in story.sections(outcome):
        lines += [("", 0, ""), (section.title, 0, section.tone)]
        for tally in section.tallies[:_CAUSES]:
            lines += [("", 0, ""), *_cause(tally, outcome.unit)]
        if more := section.tallies[_CAUSES:]:
            lines += [("", 0, ""), (f"And {len(more):,} more, which --json and the reports of --out list.", 2, "")]
    changes = story.changes(outcome)
    if len(changes) > _CAUSES:
        changes[_CAUSES:] = [f"And {len(changes) - _CAUSES:,} more kinds of change."]
    notes = [*changes, *story.reading(outcome)]
    if outcome.output:
        notes.append(f"Every finding, and report.html for the sender, are in {outcome.output}")
    lines += [(note, 0, "") for note in ["", *notes] if notes]

    def drawn(text: str, indent: int, style: str) -> str:
        margin = " " * indent
        text = textwrap.fill(
            visible(text),
            width,
            initial_indent=margin,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and style else text

    return "\n".join(drawn(*line) for line in lines)


def _cause(tally: Tally, unit: str) -> list[tuple[str, int, str]]:
    details = [story.where(tally, unit)]
    for example in story.examples(tally)[:_EXAMPLES]:
        details.append(f"- {unit} {example.line}: {quoted(example.value)}  {story.aside(example, tally)}")
    details += [story.sampling(tally, _EXAMPLES), f"Fix: {story.advice(tally)}"]
    return [(f"{tally.cause.problem} [{tally.cause.rule}]", 2, "bold"), *((text, 4, "") for text in details if text)]
