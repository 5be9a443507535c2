"""How a text file is laid out: its columns, where its rows start, and what is wrong with its header."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feedgate.contract.coherence import stated_separator
from feedgate.contract.model import Contract
from feedgate.read import titles
from feedgate.read.dialect import SEPARATORS, Dialect
from feedgate.read.naming import given_names, header_faults, named_columns
from feedgate.read.sample import RARE_SEPARATORS, Trial, choose, take_sample
from feedgate.read.source import Text
from feedgate.read.table import Refused, empty_file
from feedgate.read.titles import Row
from feedgate.results import FileFinding, rejection
from feedgate.words import listed, quoted


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str]
    spare: int  # how many last columns come only of separators at the ends of lines
    header_line: int | None
    offset: int  # of the first line after the header
    line: int
    titles: int
    blank: int
    cell_bytes: float  # on average, in the first lines
    findings: list[FileFinding]


def find_layout(text: Text, contract: Contract) -> Layout:
    sample = take_sample(text)
    if not any(re.search(r'[^\s,;|"\x1a]', line) for line in sample.body):
        raise empty_file()
    trial, index = choose(sample, contract)
    _refuse_quoted_lines(trial, contract)
    header = None if index is None else trial.rows[index]
    rows = trial.rows if index is None else trial.rows[index + 1 :]
    given = given_names(trial.rows, index, contract)
    names = _fit(given, rows)

    above = header.line - 1 - sample.skipped if header else int(bool(sample.declared))
    used = above + (header.lines if header else 0)
    title_lines = sum(row.lines for row in trial.rows[: index or 0]) + bool(sample.declared)
    return Layout(
        trial.dialect,
        names,
        _spare(names, rows) if contract.columns or len(names) > len(given) else 0,
        header and header.line,
        sample.offset + sum(len(line.encode()) for line in sample.lines[:used]),
        sample.skipped + used + 1,
        title_lines,
        sample.skipped + above - title_lines,
        sum(map(len, sample.lines)) / max(1, sum(len(row.cells) for row in trial.rows)),
        [*_separator_faults(trial, contract), *_header_faults(trial, index, contract)],
    )


def _fit(names: list[str], rows: Sequence[Row]) -> list[str]:
    """Allow for a separator that ends only the header, or only the rows. One row is too few to show a habit."""
    wide = [row for row in rows if len(row.cells) > 1]
    width = titles.usual_width(wide)
    if wide and width < len(names) and not any(names[width:]):
        return names[:width]
    ended = [row.cells for row in wide if len(row.cells) == len(names) + 1 and not row.cells[-1].strip()]
    # `Smith, John` with no quotes, before an empty last cell, would look just the same.
    pushed = any(all(cell.startswith(" ") for cell in column) for column in zip(*ended, strict=True))
    habit = len(ended) > max(1, len(wide) / 2) and not any(len(row.cells) == len(names) for row in wide)
    return [*names, ""] if habit and not pushed else names


def _spare(names: list[str], rows: Sequence[Row]) -> int:
    """A value in a last column that has no name and is mostly empty has been pushed there by a stray separator."""
    full = [row.cells for row in rows if len(row.cells) == len(names)]
    for count, name in enumerate(reversed(names)):
        if name or 2 * sum(bool(cells[-1 - count].strip()) for cells in full) > len(full):
            return count
    return 0


def _spoken(separator: str) -> str:
    return f"{SEPARATORS[separator]}s" if separator in SEPARATORS else quoted(separator)


def _refuse_quoted_lines(trial: Trial, contract: Contract) -> None:
    """A spreadsheet that opened the file as one column saves it so."""
    if trial.rows and len(cells := trial.rows[0].filled) == 1 and titles.usual_width(trial.rows) == 1:
        for mark in SEPARATORS:
            if len(named_columns(cells[0].split(mark), contract)) > 1:
                problem = "Each line is wrapped in quotes, which makes it a single cell."
                fix = 'Split it into columns (in Excel, "Text to Columns"), and save it again.'
                raise Refused(rejection("unreadable", problem, fix, trial.rows[0].line))


def _separator_faults(trial: Trial, contract: Contract) -> Iterator[FileFinding]:
    stated, used = stated_separator(contract.file), trial.dialect.separator
    if used != stated and (stated or used in RARE_SEPARATORS):
        wanted = _spoken(stated) if stated else listed([_spoken(mark) for mark in reversed(SEPARATORS)], "or")
        problem = f"The cells are separated by {_spoken(used)}, but they must be separated by {wanted}."
        yield rejection("separator", problem, f"Save the file with {wanted} between the cells.")


def _header_faults(trial: Trial, index: int | None, contract: Contract) -> Iterator[FileFinding]:
    if index is not None and (line := trial.rows[index].line) in trial.broken:
        problem = "A quote mark in the header is not closed, or has text after it."
        yield rejection("unreadable", problem, 'Close the quote, and double ("") any inside.', line)
    yield from header_faults(trial.rows, index, contract, "line")
