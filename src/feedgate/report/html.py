"""The report as one page, with no script and nothing to load. All that isn't `Markup` is escaped."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup, escape

from feedgate.report import story
from feedgate.results import Exhibits, FaultMap, FaultyRow, Outcome, Tally
from feedgate.words import counted, shortened, visible

_MAP_COLUMNS = 20
_PAGE = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{file}: {title}</title>
<style>{style}</style>
</head>
<body>
<main>
<header class="{verdict}">
<p class="file">{file}{feed}</p>
<h1>{title}</h1>
<p class="headline">{headline}</p>
{account}
</header>
{sections}
<footer>Checked by feedgate. {numbering}</footer>
</main>
</body>
</html>
""")


def as_html(outcome: Outcome, shown: Exhibits) -> str:
    sections = [
        _section(section.title, _all(_cause(tally, section.tone, outcome.unit) for tally in section.tallies))
        for section in story.sections(outcome)
    ]
    if shown.faults:
        sections.append(_section("Where the faults are", _fault_map(shown.faults, outcome.unit)))
    if shown.rows:
        sections.append(_section("The faults in their rows", _rows(shown, outcome)))
    for title, sentences in (("What was changed", story.changes(outcome)), ("How it was read", story.reading(outcome))):
        if sentences:
            items = _all(_html("<li>{}</li>", visible(sentence)) for sentence in sentences)
            sections.append(_section(title, _html("<ul>{}</ul>", items)))
    return _PAGE.format(
        style=Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8")),
        file=visible(outcome.file),
        feed=f" · checked as {visible(outcome.feed)}" if outcome.feed else "",
        verdict=outcome.verdict,
        title=story.TITLES[outcome.verdict],
        headline=story.headline(outcome),
        account=_account(outcome) + _note(story.privacy(outcome)),
        sections=_all(sections),
        numbering=story.numbering(outcome),
    )


def _html(template: str, *values: object) -> Markup:
    # The same as Markup.format, in a tenth of the time.
    return Markup(template.format(*(value if isinstance(value, int | float) else escape(value) for value in values)))


def _all(parts: Iterable[Markup]) -> Markup:
    return Markup("\n").join(parts)


def _section(title: str, body: Markup) -> Markup:
    return _html("<section>\n<h2>{}</h2>\n{}\n</section>", title, body)


def _note(text: str) -> Markup:
    return _html('<p class="note">{}</p>', visible(text)) if text else Markup()


def _prose(text: str) -> Markup:
    pieces = re.split("`([^`]+)`", visible(text))
    return Markup().join(_html("<code>{}</code>", piece) if n % 2 else piece for n, piece in enumerate(pieces))


def _value(text: str) -> Markup:
    return _html("<bdi>{}</bdi>", visible(shortened(text, 200))) if text else Markup("<i>empty</i>")


def _account(outcome: Outcome) -> Markup:
    fates = story.fates(outcome.rows)
    bar = _all(_html('<span class="{}" style="flex-grow:{}"></span>', name, n) for name, n, _ in fates if n)
    items = _all(_html('<li><span class="{}"></span><b>{:,}</b> {}</li>', *fate) for fate in fates)
    template = '<div class="bar" aria-hidden="true">{}</div>\n<ul class="account"><li><b>{}</b> read</li>{}</ul>'
    return _html(template, bar, counted(outcome.rows.read, "row"), items)


def _cause(tally: Tally, tone: str, unit: str) -> Markup:
    examples = _all(
        _html(
            '<li><span class="line">{} {}</span> <span><samp>{}</samp> <span class="note">{}</span></span></li>',
            unit.title(),
            example.line,
            _value(example.value),
            visible(story.aside(example, tally)),
        )
        for example in story.examples(tally)
    )
    return _html(
        '<article class="{}">\n<h3>{}</h3>\n{}{}{}\n<p class="fix"><b>Fix</b> <span>{}</span></p>\n</article>',
        tone,
        visible(tally.cause.problem),
        _note(story.where(tally, unit, 20)),
        _html('<ul class="examples">{}</ul>', examples) if examples else "",
        _note(story.sampling(tally, len(tally.examples))),
        _prose(story.advice(tally)),
    )


def _fault_map(faults: FaultMap, unit: str) -> Markup:
    totals: Counter[str | None] = Counter()
    for (column, _, _), total in faults.counts.items():
        totals[column] += total
    columns = sorted(totals, key=lambda column: (-totals[column], column or ""))
    most = math.log1p(max(faults.counts.values()))

    def stretch(column: str | None, index: int, start: int) -> Markup:
        errors, warnings = (faults.counts.get((column, index, level), 0) for level in ("error", "warning"))
        if not errors + warnings:
            return Markup("<span></span>")
        stop = min(start + faults.step - 1, faults.last)
        lines = f"{unit.title()} {start:,}" if stop == start else f"{unit.title()}s {start:,} to {stop:,}"
        depth = min(1, 0.35 + 0.65 * math.log1p(errors + warnings) / most)
        template = '<span class="{}" style="opacity:{:.2f}" title="{}: {}"></span>'
        return _html(template, "error" if errors else "warning", depth, lines, counted(errors + warnings, "finding"))

    starts = range(faults.first, faults.last + 1, faults.step)
    strips = _all(
        _html(
            '<span class="name">{}</span><span class="strip">{}</span><span class="total">{:,}</span>',
            visible(column or "whole row"),
            Markup().join(stretch(column, index, start) for index, start in enumerate(starts)),
            totals[column],
        )
        for column in columns[:_MAP_COLUMNS]
    )
    template = '<span></span><span class="axis"><span>{0} {1:,}</span><span>{0} {2:,}</span></span>'
    axis = _html(template, unit, faults.first, faults.last)
    rest = f" These are the {_MAP_COLUMNS} with the most, of {len(columns):,}." if columns[_MAP_COLUMNS:] else ""
    key = f"Each strip is one column, from the top of the file to its end. Stronger colour means more faults.{rest}"
    return _html(
        '{}<div class="map" role="img" aria-label="Findings by column and line">{}{}</div>', _note(key), strips, axis
    )


def _rows(shown: Exhibits, outcome: Outcome) -> Markup:
    head = _all(_html('<th scope="col">{}</th>', visible(shortened(name))) for name in shown.columns.values())
    body = _all(_row(row, tuple(shown.columns)) for row in shown.rows)
    complete = sum(len(row.findings) for row in shown.rows) == sum(t.total for t in outcome.findings if t.examples)
    key = (
        "" if complete else f"These are a sample of {counted(len(shown.rows), 'row')}. findings.csv lists every fault. "
    )
    return _html(
        '{}<div class="scroll" tabindex="0" role="region" aria-label="Rows with faults"><table>\n'
        '<thead><tr><th scope="col">{}</th>{}</tr></thead>\n{}\n</table></div>',
        _note(f"{key}The cells at fault are marked. Scroll sideways if some columns are out of view."),
        outcome.unit.title(),
        head,
        body,
    )


def _row(row: FaultyRow, columns: tuple[str, ...]) -> Markup:
    def cell(name: str, text: str) -> Markup:
        own = [(cause.level, told) for cause, told in row.findings if name in (cause.cells or (cause.column,))]
        if not own:
            return _html("<td>{}</td>", _value(text) if text else "")
        told = visible(" ".join(told for _, told in own))
        return _html('<td class="{}" title="{}"><mark>{}</mark></td>', min(own)[0], told, _value(text))

    width = len(columns)
    if row.raw is None:
        cells = Markup().join(cell(name, text) for name, text in zip(columns, row.cells, strict=True))
    else:
        cells = _html('<td class="error" colspan="{}"><mark>{}</mark></td>', width, _value(row.raw))
    why = visible(" ".join(cause.problem for cause, _ in row.findings))
    template = (
        '<tbody><tr><th scope="rowgroup" rowspan="2">{}</th>{}</tr>'
        '<tr><td class="why" colspan="{}"><span>{}</span></td></tr></tbody>'
    )
    return _html(template, row.line, cells, width, why)
