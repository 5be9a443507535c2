"""The report as Markdown."""

import re

from feedgate.report import story
from feedgate.results import Outcome, Tally
from feedgate.words import shortened, visible

# What could start markup or a link. An underscore inside a word can't, and is common in names.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def as_markdown(outcome: Outcome) -> str:
    blocks = [
        f"# {_prose(outcome.file)}: {story.TITLES[outcome.verdict]}",
        f"**{story.headline(outcome)}**",
        story.account(outcome.rows),
        story.privacy(outcome),
    ]
    for section in story.sections(outcome):
        blocks.append(f"## {section.title}")
        for tally in section.tallies:
            blocks += _cause(tally, outcome.unit)
    if outcome.findings:
        blocks.append(f"Every finding is in `findings.csv`. {story.numbering(outcome)}")
    for title, sentences in (("What was changed", story.changes(outcome)), ("How it was read", story.reading(outcome))):
        if sentences:
            blocks += [f"## {title}", "\n".join(f"- {_prose(sentence)}" for sentence in sentences)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cause(tally: Tally, unit: str) -> list[str]:
    examples = [
        f"- {unit.title()} {example.line}: {_code(shortened(example.value, 200))} "
        f"{_prose(story.aside(example, tally))}".rstrip()
        for example in story.examples(tally)
    ]
    return [
        f"### {_prose(tally.cause.problem)}",
        " ".join(filter(None, [_prose(story.where(tally, unit, 20)), f"(rule {_code(tally.cause.rule)})"])),
        "\n".join(examples),
        story.sampling(tally, len(tally.examples)),
        f"**Fix:** {_prose(story.advice(tally))}",
    ]


def _code(text: str) -> str:
    if not text:
        return "(empty)"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if text.strip() and text.strip("` ") != text else ""
    return f"{fence}{space}{visible(text)}{space}{fence}"


def _prose(text: str) -> str:
    pieces = re.split("`([^`]+)`", text)
    return "".join(_code(piece) if n % 2 else _MARKUP.sub(r"\\\g<0>", visible(piece)) for n, piece in enumerate(pieces))
