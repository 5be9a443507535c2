"""The top of a text file, and the choice of separator and header that reads it best."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from feedgate.contract.coherence import stated_separator
from feedgate.contract.model import Contract
from feedgate.read import limits, titles
from feedgate.read.cut import too_long
from feedgate.read.dialect import SEPARATORS, Dialect
from feedgate.read.source import Text
from feedgate.read.titles import Row
from feedgate.words import loose

RARE_SEPARATORS = ":~^ \x01\x1f"

_LINES = 300
_CHARACTERS = 1 << 18


class Trial(NamedTuple):
    """The sample, read with one separator."""

    dialect: Dialect
    rows: list[Row]
    broken: set[int]  # lines whose quotes are broken, and which were split at every separator


class Sample(NamedTuple):
    lines: list[str]
    skipped: int  # empty lines before them
    offset: int

    @property
    def declared(self) -> str | None:
        """The separator that a first line such as `sep=;` gives."""
        match = re.fullmatch(r'"?sep=([\t ,;|:~^])"?\s*', self.lines[0]) if self.lines else None
        return match[1] if match else None

    @property
    def body(self) -> list[str]:
        return ["\n", *self.lines[1:]] if self.declared else self.lines

    def read(self, dialect: Dialect) -> Trial:
        rows, broken = [], set()
        for line, lines, raw, cells in dialect.records(self.body):
            if cells is None:
                broken.add(line + self.skipped)
                cells = [cell.strip('" ') for cell in raw.split(dialect.separator)]
            if any(map(str.strip, cells)):
                rows.append(Row(line + self.skipped, lines, cells))
        return Trial(dialect, rows, broken)


def take_sample(text: Text) -> Sample:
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
            if filled >= _LINES or (size > _CHARACTERS and len(lines) >= 20) or size > limits.RECORD_BYTES:
                break
    return Sample(lines, skipped, offset)


def choose(sample: Sample, contract: Contract) -> tuple[Trial, int | None]:
    """The best reading, and the header's index among its rows."""
    stated, text = stated_separator(contract.file), "".join(sample.body)
    marks = dict.fromkeys(filter(None, [stated, sample.declared, *SEPARATORS]))
    # With one column nothing speaks for a separator, but a decimal comma speaks against one.
    commas = "," in (contract.file.decimal_mark, *(column.decimal_mark for column in contract.columns.values()))
    usual = Dialect(stated or (";" if commas else ","))
    trials = [trial for mark in marks if mark in text and (trial := sample.read(Dialect(mark))).rows]
    trials = trials or [sample.read(usual)]
    if not contract.file.header:
        if len(contract.columns) == 1:
            return sample.read(usual), None
        width = len(contract.columns)
        return max(trials, key=lambda t: (_evenness(t, width), _evenness(t, titles.usual_width(t.rows)))), None

    trials.sort(key=lambda trial: -_evenness(trial, titles.usual_width(trial.rows)))
    trial, index = _find_header(trials, sample, contract)
    if index is None:
        return trial, None
    header, separator = trial.rows[index], trial.dialect.separator
    line = sample.lines[header.line - 1 - sample.skipped]
    if len(header.cells) == 1:
        trial = sample.read(usual)
    elif separator != " " and line.count(separator) == line.count(separator + " "):
        trial = sample.read(Dialect(separator, spaced=True))
    return trial, next((n for n, row in enumerate(trial.rows) if row.line >= header.line), None)


def _evenness(trial: Trial, width: int) -> int:
    return sum(len(row.cells) == width > 1 and row.line not in trial.broken for row in trial.rows)


def _find_header(trials: Sequence[Trial], sample: Sample, contract: Contract) -> tuple[Trial, int | None]:
    matched, trial, index = _named_header(trials, contract)
    if matched < min(2, len(contract.columns)):
        rare = [sample.read(Dialect(mark)) for mark in RARE_SEPARATORS if mark in "".join(sample.lines[:20])]
        if (other := _named_header([trial, *rare], contract))[0] >= 2:
            matched, trial, index = other
    if contract.has_secrets and matched < min(2, sum(not column.optional for column in contract.columns.values())):
        return trial, None  # findings quote a header, and this line may be a row
    if matched:
        return trial, index
    stated = [n for n, row in enumerate(trial.rows) if row.line == contract.file.header_line]
    if stated:
        return trial, stated[0] if titles.contrast(trial.rows, stated[0]) >= 0 else None
    return trial, titles.header_index(trial.rows)


def named_columns(cells: Sequence[str], contract: Contract) -> set[str]:
    keys = {loose(cell) for cell in cells[: limits.COLUMNS] if len(cell) < 1000}
    columns = contract.columns.items()
    return {name for name, column in columns if any(loose(text) in keys for text in (name, *column.aliases))}


def _named_header(trials: Sequence[Trial], contract: Contract) -> tuple[int, Trial, int]:
    """The row that names the contract's columns: how many, under which separator, and its index."""
    needed = {name for name, column in contract.columns.items() if not column.optional}
    best, enough = (0, trials[0], 0), False
    for index in range(max(len(trial.rows) for trial in trials) if contract.columns else 0):
        # Below a good header, only a second row of names can be better. Anything later would drop rows as titles.
        if best[0] == len(contract.columns) or (enough and index > best[2] + 1):
            break
        for trial in (trial for trial in trials if index < len(trial.rows)):
            named = named_columns(trial.rows[index].cells, contract)
            # One cell of a row of data may happen to spell a column's name.
            if len(named) > best[0] and (len(named) > 1 or titles.contrast(trial.rows, index) >= 0):
                best, enough = (len(named), trial, index), 2 * len(named & needed) > len(needed)
    return best
