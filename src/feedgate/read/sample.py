"""The top of a text file, and the choice of separator and header that reads it best."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from feedgate.contract.coherence import stated_separator
from feedgate.contract.model import Contract
from feedgate.read import limits, titles
from feedgate.read.cut import too_long
from feedgate.read.dialect import SEPARATORS, Dialect
from feedgate.read.naming import header_index, named_header
from feedgate.read.source import Text
from feedgate.read.titles import Row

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
    named = named_header([trial.rows for trial in trials], contract)
    trial = trials[named.reading]
    if named.columns < min(2, len(contract.columns)):
        rare = [sample.read(Dialect(mark)) for mark in RARE_SEPARATORS if mark in "".join(sample.lines[:20])]
        if (other := named_header([trial.rows, *(own.rows for own in rare)], contract)).columns >= 2:
            named, trial = other, [trial, *rare][other.reading]
    return trial, header_index(trial.rows, contract, named)
