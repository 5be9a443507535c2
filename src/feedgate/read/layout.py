"""From the top of a text file: its separator, its header, and where its rows start."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from feedgate.contract.coherence import stated_separator
from feedgate.contract.model import Contract
from feedgate.read import limits, titles
from feedgate.read.cut import too_long
from feedgate.read.dialect import SEPARATORS, Dialect
from feedgate.read.source import Text
from feedgate.read.table import Refused
from feedgate.read.titles import Row
from feedgate.results import FileFinding, rejection
from feedgate.words import counted, listed, loose, quoted

_HEAD_LINES = 300
_HEAD_CHARACTERS = 1 << 18
_RARE_SEPARATORS = ":~^ \x01\x1f"


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str]
    header: Row | None
    header_text: str | None
    offset: int  # of the first line after the header
    line: int
    titles: int
    blank: int
    findings: list[FileFinding]


class _Trial(NamedTuple):
    """The top of the file, read with one separator."""

    dialect: Dialect
    rows: list[Row]
    broken: set[int]


def find_layout(text: Text, contract: Contract) -> Layout:
    lines, skipped, offset = _head(text)
    stated = stated_separator(contract.file)
    declared = re.fullmatch(r'"?sep=([\t ,;|:~^])"?\s*', lines[0]) if lines else None
    body = ["\n", *lines[1:]] if declared else lines
    separators = dict.fromkeys(filter(None, [stated, declared[1] if declared else None, *SEPARATORS]))
    sample = "".join(body)
    trials = [_trial(body, Dialect(mark), skipped) for mark in separators if mark in sample]
    trials = [trial for trial in trials if trial.rows] or [_trial(body, Dialect(stated or ","), skipped)]
    if not any(re.search(r'[^\s,;|"\x1a]', line) for line in body):
        raise Refused(rejection("empty_file", "The file is empty.", "Export it again, with its header and rows."))

    trial, index = _choose(trials, body, skipped, contract)
    if index is not None and _is_spaced(body, trial, index, skipped):
        line = trial.rows[index].line
        trial = _trial(body, trial.dialect._replace(spaced=True), skipped)
        index = next(n for n, row in enumerate(trial.rows) if row.line >= line)
    findings = _faults(trial, index, contract)
    header = None if index is None else trial.rows[index]
    if header:
        names = _fit([cell.strip() for cell in header.cells], trial.rows[(index or 0) + 1 :])
    else:
        names = list(contract.columns) if not contract.file.header else [""] * titles.usual_width(trial.rows)
    if len(names) > limits.COLUMNS:
        problem = f"The file has {len(names):,} columns, and the limit is {limits.COLUMNS:,}."
        raise Refused(rejection("unreadable", problem, "Check that each row is on a line of its own."))

    above = header.line - 1 - skipped if header else int(bool(declared))
    used = above + (header.lines if header else 0)
    title_lines = sum(row.lines for row in trial.rows[: index or 0]) + bool(declared)
    return Layout(
        trial.dialect,
        names,
        header,
        "".join(lines[above:used]).rstrip("\r\n") if header else None,
        offset + sum(len(line.encode()) for line in lines[:used]),
        skipped + used + 1,
        title_lines,
        skipped + above - title_lines,
        findings,
    )


def _head(text: Text) -> tuple[list[str], int, int]:
    """The first lines, how many empty ones came before them, and their offset."""
    lines: list[str] = []
    skipped, offset, size, filled = 0, text.start, 0, 0
    with text.path.open(encoding="utf-8", newline="") as file:
        file.read(1 if text.start else 0)  # the byte-order mark
        while line := file.readline(limits.RECORD_BYTES + 3):
            if len(line.rstrip("\r\n").encode()) > limits.RECORD_BYTES:
                raise too_long(skipped + len(lines) + 1)
            if not lines and line.isspace():
                skipped, offset = skipped + 1, offset + len(line.encode())
                continue
            lines.append(line)
            size, filled = size + len(line), filled + (not line.isspace())
            if filled >= _HEAD_LINES or (size > _HEAD_CHARACTERS and len(lines) >= 20) or size > limits.RECORD_BYTES:
                break
    return lines, skipped, offset


def _trial(lines: Sequence[str], dialect: Dialect, skipped: int) -> _Trial:
    rows, broken = [], set()
    for record in dialect.records(lines):
        cells = record.cells
        if cells is None:
            broken.add(record.line + skipped)
            cells = [cell.strip('" ') for cell in record.raw.split(dialect.separator)]
        if any(map(str.strip, cells)):
            rows.append(Row(record.line + skipped, record.lines, cells[: limits.COLUMNS * 50]))
    return _Trial(dialect, rows, broken)


def _choose(trials: list[_Trial], lines: list[str], skipped: int, contract: Contract) -> tuple[_Trial, int | None]:
    """The separator, and the header's index among the rows."""
    file, stated = contract.file, stated_separator(contract.file)
    plain = _trial(lines, Dialect(stated or ","), skipped) if len(contract.columns) <= 1 else None
    if not file.header:
        return plain or max(trials, key=lambda trial: _evenness(trial, len(contract.columns))), None
    ranked = sorted(trials, key=lambda trial: _evenness(trial, titles.usual_width(trial.rows)), reverse=True)
    trial = ranked[0]
    matched, named, index = _named_header(ranked, contract)
    if matched < min(2, len(contract.columns)):
        rare = [_trial(lines, Dialect(mark), skipped) for mark in _RARE_SEPARATORS if mark in "".join(lines[:20])]
        if (other := _named_header([trial, *rare], contract))[0] >= 2:
            matched, named, index = other
    found: int | None
    if matched:
        trial, found = named, index
    elif file.header_line and (at := [n for n, row in enumerate(trial.rows) if row.line == file.header_line]):
        found = at[0] if titles.contrast(trial.rows, at[0]) >= 0 else None
    else:
        found = titles.header_index(trial.rows)
    if contract.has_secrets and matched < min(2, len(contract.columns) / 2):
        found = None  # findings quote a header, and this line may be a row
    if found is not None and len(trial.rows[found].cells) == 1:
        # With one column, nothing speaks for any separator but the usual one.
        line, trial = trial.rows[found].line, plain or _trial(lines, Dialect(stated or ","), skipped)
        found = next((n for n, row in enumerate(trial.rows) if row.line >= line), None)
    return trial, found


def _evenness(trial: _Trial, width: int) -> tuple[int, int]:
    even = sum(len(row.cells) == width and row.line not in trial.broken for row in trial.rows)
    return (even, width) if width > 1 else (0, 0)


def _named_header(trials: Sequence[_Trial], contract: Contract) -> tuple[int, _Trial, int]:
    """The first row that names the most of the contract's columns: how many, under which separator, and its index."""
    owners = {loose(text): name for name, column in contract.columns.items() for text in (name, *column.aliases)}
    best = (0, trials[0], 0)
    for index in range(max(len(trial.rows) for trial in trials) if owners else 0):
        for trial in trials:
            if index < len(trial.rows):
                row = trial.rows[index]
                cells = row.cells[: limits.COLUMNS]
                count = len({owners[key] for cell in cells if len(cell) < 1000 and (key := loose(cell)) in owners})
                # One cell of a row of data may happen to spell a column's name.
                if count > best[0] and (count > 1 or titles.contrast(trial.rows, index) >= 0):
                    best = (count, trial, index)
        if best[0] == len(contract.columns):
            break
    return best


def _is_spaced(lines: Sequence[str], trial: _Trial, index: int, skipped: int) -> bool:
    separator, row = trial.dialect.separator, trial.rows[index]
    line = lines[row.line - 1 - skipped]
    return separator != " " and len(row.cells) > 1 and line.count(separator) == line.count(separator + " ")


def _fit(names: list[str], rows: Sequence[Row]) -> list[str]:
    """Allow for a separator that ends only the header, or only the rows. One row is too few to show a habit."""
    wide = [row for row in rows if len(row.cells) > 1]
    width = titles.usual_width(wide)
    if wide and width < len(names) and not any(names[width:]):
        return names[:width]
    if len(wide) > 1 and all(len(row.cells) == len(names) + 1 and not row.cells[-1].strip() for row in wide):
        return [*names, ""]
    return names


def _spoken(separator: str) -> str:
    return f"{SEPARATORS[separator]}s" if separator in SEPARATORS else quoted(separator)


def _faults(trial: _Trial, index: int | None, contract: Contract) -> list[FileFinding]:
    findings = []
    file, stated, used = contract.file, stated_separator(contract.file), trial.dialect.separator
    if used != stated and (stated or used in _RARE_SEPARATORS):
        wanted = _spoken(stated) if stated else listed([_spoken(mark) for mark in reversed(SEPARATORS)], "or")
        problem = f"The cells are separated by {_spoken(used)}, but they must be separated by {wanted}."
        findings.append(rejection("separator", problem, f"Save the file with {wanted} between the cells."))
    if index is None:
        if file.header:
            line = file.header_line or next((row.line for row in trial.rows if len(row.filled) > 1), 1)
            columns = listed(list(contract.columns))
            problem = "No line names the columns." if columns else f"Line {line} looks like data, not a header."
            fix = (
                f"Add a header that names {columns or 'the columns'}. A feed with no header needs "
                "`file: {header: false}` in its contract, and one with unusual names needs them under `columns`."
            )
            findings.append(rejection("header_missing", problem, fix, line))
        return findings
    header = trial.rows[index]
    if header.line in trial.broken:
        problem = "A quote mark in the header is not closed, or has text after it."
        findings.append(rejection("unreadable", problem, 'Close the quote, and double ("") any inside.', header.line))
    if file.header_line and header.line != file.header_line:
        problem = f"The header is on line {header.line}, but it must be on line {file.header_line}."
        findings.append(rejection("header_not_first", problem, f"Move it to line {file.header_line}.", header.line))
    elif not file.header_line and (data := _data_above(trial.rows, index)):
        problem = f"The header is on line {header.line}, below {counted(data, 'line')} that may be data."
        fix = f"Move the header to the top. For titles, the contract can say `file: {{header_line: {header.line}}}`."
        findings.append(rejection("header_not_first", problem, fix, header.line))
    return findings


def _data_above(rows: Sequence[Row], index: int) -> int:
    """How many lines above the header are as full as rows, as when a sort has moved the header down."""
    header = rows[index]
    count, line = 0, header.line
    for row in reversed(rows[:index]):
        if row.line + row.lines < line and len(header.cells) <= 2:
            break  # in a narrow file, only the blank line tells labelled values from rows
        line = row.line
        full = len(row.cells) == len(header.cells) and 2 * len(row.filled) > len(header.filled)
        labelled = len(row.filled) == 2 and (row.filled[0].endswith(":") or row.line + row.lines < header.line)
        count += full and not labelled and not row.filled[0].startswith("#")
    return count
