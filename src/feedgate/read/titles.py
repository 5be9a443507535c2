"""Which of a table's first rows is its header, when no contract says what the header holds."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_KINDS = {
    "year": re.compile(r"(19|20)\d\d"),
    "date": re.compile(r"\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}([T ].*)?|\d\d?:\d\d(:\d\d)?"),
    "number": re.compile(r"[-+−(]?[£$€]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?[%)]?"),
    "address": re.compile(r"[^@\s]+@[^@\s]+|https?://\S+"),
    "code": re.compile(r"[A-Za-z]{1,4}[-_]?\d{3,}"),
}
_MOST_TITLES = 100
_ROWS_COMPARED = 20
_LONGEST_NAME = 120


class Row(NamedTuple):
    """A record that is not blank."""

    line: int
    lines: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells; the greatest of those that tie. Titles and notes of one cell have no vote."""
    counts = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _kind(cell: str) -> str:
    cell = cell.strip()
    if not cell or len(cell) > _LONGEST_NAME:
        return "text" if cell else ""
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(cell)), "text")


def contrast(rows: Sequence[Row], index: int) -> int:
    """Above zero when a row's cells name what stands below them, and below zero when they are more of the same."""
    cells = rows[index].cells[:200]
    below = [row.cells for row in rows[index + 1 : index + 1 + _ROWS_COMPARED] if len(row.cells) >= len(cells)]
    if not below:
        kinds = [kind for cell in cells if (kind := _kind(cell))]
        return -1 if 2 * sum(kind not in ("text", "year", "code") for kind in kinds) > len(kinds) else 0
    votes = 0
    for position, cell in enumerate(cells):
        own = _kind(cell)
        kinds = [kind for row in below if (kind := _kind(row[position]))]
        typed = [kind for kind in kinds if kind != "text"]
        if own and 2 * len(typed) > len(kinds):
            usual = Counter(typed).most_common(1)[0][0]
            if own == usual or (own, usual) == ("number", "year"):
                votes -= 1
            elif own != "year" or "year" not in typed:  # among other numbers, a year is no sign either way
                votes += 1
    return votes


def _is_title(rows: Sequence[Row], index: int, header: int, contrasts: bool) -> bool:
    row, names = rows[index], rows[header]
    filled = row.filled
    apart = any(rows[n].line + rows[n].lines < rows[n + 1].line for n in range(index, header))
    if filled[0].startswith("#") and not names.filled[0].startswith("#") and len(filled) != len(names.filled):
        return True
    if len(filled) == 1:
        return apart or contrasts or " " in filled[0] or len(row.cells) > 1 or len(names.filled) > 2
    if len(filled) == 2 and filled[0].endswith(":"):
        return True
    smaller = len(filled) < len(names.filled)
    unlike = smaller or len(row.cells) != len(names.cells)
    return (unlike and (apart or contrasts)) or (smaller and 2 * len(filled) <= len(names.filled))


def header_index(rows: Sequence[Row]) -> int | None:
    """None if the table starts with data."""
    width = usual_width(rows)
    if width == 1:
        return _header_of_one_column(rows)
    best = None
    for index, row in enumerate(rows[:_MOST_TITLES]):
        if len(row.filled) < 2 or not _spans(row, width):
            continue
        votes = contrast(rows, index)
        if not all(_is_title(rows, above, index, votes > 0) for above in range(index)):
            continue
        if votes < 0 or (index and not votes and max(map(len, row.filled)) > _LONGEST_NAME):
            return best if best is not None else _just_above(rows, index)
        best = index
        if len(row.filled) >= width and not row.filled[0].endswith(":"):
            break
    if best is not None:
        return best
    # The header and the rows disagree in width. Taking a row for the header would hide that.
    first = next((n for n, row in enumerate(rows) if len(row.filled) > 1 or " " not in row.filled[0]), 0)
    return None if contrast(rows, first) < 0 else first


def _spans(row: Row, width: int) -> bool:
    """As wide as the table, give or take a separator at the end of the line."""
    return abs(len(row.cells) - width) <= 1 and len(row.filled) <= width


def _just_above(rows: Sequence[Row], index: int) -> int | None:
    """The line right above the data is its header, however few columns it names."""
    if index and rows[index - 1].line + rows[index - 1].lines == rows[index].line:
        above = rows[index - 1]
        if len(above.cells) > 1 or " " not in above.filled[0]:
            return index - 1
    return None


def _header_of_one_column(rows: Sequence[Row]) -> int | None:
    # Only a blank line and a name above typed values can tell a title from a header here.
    for index in range(1, min(len(rows), 4)):
        apart = rows[index - 1].line + rows[index - 1].lines < rows[index].line
        if apart and _kind(rows[index].cells[0]) == "text" and contrast(rows, index) > 0:
            return index
    return None if contrast(rows, 0) < 0 else 0
