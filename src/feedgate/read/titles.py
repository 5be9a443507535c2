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
    "code": re.compile(r"[A-Za-z#]{1,4}[-_]?\d{3,}"),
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


def _votes(cells: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """For each cell: 1 if it could name the values that `rows` have there, -1 if it is one more of them, else 0."""
    below = [row.cells for row in rows[:_ROWS_COMPARED] if len(row.cells) >= len(cells)]
    votes = []
    for position, cell in enumerate(cells[:200] if below else ()):
        own = _kind(cell)
        kinds = [kind for row in below if (kind := _kind(row[position]))]
        typed = [kind for kind in kinds if kind != "text"]
        if not own or 2 * len(typed) <= len(kinds):
            votes.append(0)
        elif (usual := Counter(typed).most_common(1)[0][0]) == own or (own, usual) == ("number", "year"):
            votes.append(-1)
        else:
            votes.append(int(own != "year" or "year" not in typed))  # among other numbers, a year is no sign
    return votes


def contrast(rows: Sequence[Row], index: int) -> int:
    """Above zero when a row's cells name what stands below them, and below zero when they are more of the same."""
    if votes := _votes(rows[index].cells, rows[index + 1 :]):
        return sum(votes)
    kinds = [kind for cell in rows[index].cells[:200] if (kind := _kind(cell))]
    return -1 if 2 * sum(kind not in ("text", "year", "code") for kind in kinds) > len(kinds) else 0


def _gap_after(rows: Sequence[Row], index: int) -> bool:
    return rows[index].line + rows[index].lines < rows[index + 1].line


def data_above(rows: Sequence[Row], header: int) -> int:
    """How many lines above the header may be rows, as when a sort has moved the header down."""
    names, count, apart = rows[header], 0, False
    for index in reversed(range(header)):
        cells, filled = rows[index].cells, rows[index].filled
        apart = apart or _gap_after(rows, index)
        votes = _votes(cells, rows[header + 1 :]) if len(filled) > 1 else []
        # A label and its value, as in `Rows,20`, match the rows in the second cell at most.
        alike = bool(votes) and 1 not in votes and (votes[0] < 0 or sum(votes) < -1)
        labelled = len(filled) <= 2 and (apart or filled[0].endswith(":") or 1 in votes)
        full = len(cells) == len(names.cells) > 1 and 2 * len(filled) > len(names.filled) and len(filled) > 1
        count += alike or (full and not labelled and not filled[0].startswith("#"))
    return count


def rival_header(rows: Sequence[Row], header: int) -> Row | None:
    """A row of names above typed values, just below the header or after a gap."""
    for index in range(header + 1, min(len(rows), header + _ROWS_COMPARED)):
        row = rows[index]
        placed = index == header + 1 or _gap_after(rows, index - 1)
        words = len(row.filled) > 1 and not re.search(r"[\d@]", "".join(row.filled))
        if placed and words and row.cells != rows[header].cells and contrast(rows, index) > 0:
            return row
    return None


def _is_title(rows: Sequence[Row], index: int, header: int, contrasts: bool) -> bool:
    row, names = rows[index], rows[header]
    filled = row.filled
    apart = any(_gap_after(rows, n) for n in range(index, header))
    if filled[0].startswith("#") and not names.filled[0].startswith("#") and len(filled) != len(names.filled):
        return True
    if len(filled) == 1:
        # `Smith, John` below `full name` is a value, as `a;b` is below `tags`.
        table = not names.cells[1].startswith(" ") and (" " in filled[0] or len(names.filled) > 2)
        return apart or contrasts or table or len(row.cells) > 1
    if len(filled) == 2 and filled[0].endswith(":"):
        return True
    smaller = len(filled) < len(names.filled)
    unlike = smaller or len(row.cells) != len(names.cells)
    return (unlike and (apart or contrasts)) or (
        len(row.cells) == len(names.cells) and 2 * len(filled) <= len(names.filled)
    )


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
    first = next((n for n, row in enumerate(rows) if len(row.filled) > 1), 0)
    if first and not _is_title(rows, first - 1, first, contrast(rows, first) > 0):
        first -= 1
    return None if contrast(rows, first) < 0 else first


def _spans(row: Row, width: int) -> bool:
    """As wide as the table, give or take a separator at the end of the line."""
    return abs(len(row.cells) - width) <= 1 and len(row.filled) <= width


def _just_above(rows: Sequence[Row], index: int) -> int | None:
    """The line right above the data is its header, however few columns it names."""
    if index and not _gap_after(rows, index - 1):
        above = rows[index - 1]
        if len(above.cells) > 1 or " " not in above.filled[0]:
            return index - 1
    return None


def _header_of_one_column(rows: Sequence[Row]) -> int | None:
    # Only a blank line and a name above typed values can tell a title from a header here.
    for index in range(1, min(len(rows), 4)):
        if _gap_after(rows, index - 1) and _kind(rows[index].cells[0]) == "text" and contrast(rows, index) > 0:
            return index
    return None if contrast(rows, 0) < 0 else 0
