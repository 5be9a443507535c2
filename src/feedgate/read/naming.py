"""Which of a table's first rows names its columns, and what is wrong with it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from feedgate.contract.model import Contract
from feedgate.read import limits, titles
from feedgate.read.table import Refused
from feedgate.read.titles import Row
from feedgate.results import Cause, FileFinding, rejection
from feedgate.words import counted, listed, loose


class Named(NamedTuple):
    """The row that names the most of a contract's columns."""

    columns: int
    reading: int
    row: int


def named_columns(cells: Sequence[str], contract: Contract) -> set[str]:
    return _named(cells, _spellings(contract))


def _spellings(contract: Contract) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for name, column in contract.columns.items():
        for text in (name, *column.aliases):
            spellings.setdefault(loose(text), []).append(name)
    return spellings


def _named(cells: Sequence[str], spellings: Mapping[str, list[str]]) -> set[str]:
    keys = {loose(cell) for cell in cells[: limits.COLUMNS] if len(cell) < 1000}
    return {name for key in keys & spellings.keys() for name in spellings[key]}


def named_header(readings: Sequence[Sequence[Row]], contract: Contract) -> Named:
    """`readings` are the same lines, split in rival ways."""
    needed = {name for name, column in contract.columns.items() if not column.optional}
    best, enough, spellings = Named(0, 0, 0), False, _spellings(contract)
    for index in range(max(map(len, readings)) if contract.columns else 0):
        # Below a good header, only a second row of names can be better. Anything later would drop rows as titles.
        if best.columns == len(contract.columns) or (enough and index > best.row + 1):
            break
        for reading, rows in enumerate(readings):
            named = _named(rows[index].cells, spellings) if index < len(rows) else set()
            # One cell of a row of data may happen to spell a column's name.
            if len(named) > best.columns and (len(named) > 1 or titles.contrast(rows, index) >= 0):
                whole = len(named) == len(rows[index].filled) > 2
                best, enough = Named(len(named), reading, index), whole or 2 * len(named & needed) > len(needed)
    return best


def header_index(rows: Sequence[Row], contract: Contract, named: Named | None = None) -> int | None:
    """None if there is no header."""
    if not (rows and contract.file.header):
        return None
    named = named or named_header([rows], contract)
    if contract.has_secrets and named.columns < min(2, sum(not own.optional for own in contract.columns.values())):
        return None  # findings quote a header, and this line may be a row
    if named.columns:
        return named.row
    if stated := [n for n, row in enumerate(rows) if row.line == contract.file.header_line]:
        return stated[0] if titles.contrast(rows, stated[0]) >= 0 else None
    return titles.header_index(rows)


def given_names(rows: Sequence[Row], index: int | None, contract: Contract) -> list[str]:
    """The header's names; the contract's, for a feed with no header; or empty names, where the header is missing."""
    if index is not None:
        names = [cell.strip() for cell in rows[index].cells]
    elif contract.file.header:
        names = [""] * titles.usual_width(rows)
    else:
        names, width = list(contract.columns), titles.usual_width(rows)
        names = names[:width] if all(contract.columns[name].optional for name in names[width:]) else names
    refuse_too_wide(len(names), "Check that each row is on a line of its own.")
    return names


def refuse_too_wide(columns: int, fix: str) -> None:
    if columns > limits.COLUMNS:
        problem = f"The file has {columns:,} columns, and the limit is {limits.COLUMNS:,}."
        raise Refused(rejection("unreadable", problem, fix))


def header_faults(rows: Sequence[Row], index: int | None, contract: Contract, unit: str) -> Iterator[FileFinding]:
    """`unit` is line or row."""
    file = contract.file
    if index is None:
        if file.header:
            line = file.header_line or next((row.line for row in rows if len(row.filled) > 1), 1)
            columns = listed(list(contract.columns))
            problem = (
                f"No {unit} names the columns." if columns else f"{unit.title()} {line} looks like data, not a header."
            )
            fix = (
                f"Add a header that names {columns or 'the columns'}. A feed with no header needs "
                "`file: {header: false}` in its contract, and one with unusual names needs them under `columns`."
            )
            yield rejection("header_missing", problem, fix, line)
        return
    line = rows[index].line
    if file.header_line and line != file.header_line:
        problem = f"The header is on {unit} {line}, but it must be on {unit} {file.header_line}."
        yield rejection("header_not_first", problem, f"Move it to {unit} {file.header_line}.", line)
    elif not file.header_line and (data := titles.data_above(rows, index)):
        problem = f"The header is on {unit} {line}, below {counted(data, unit)} that may be data."
        fix = f"Move the header to the top. For titles, the contract can say `file: {{header_line: {line}}}`."
        yield rejection("header_not_first", problem, fix, line)
    yield from _split_header(rows, index, contract, unit)
    if not contract.columns and (rival := titles.rival_header(rows, index)):
        problem = (
            f"{unit.title()} {line} was taken for the header, but {unit} {rival.line} looks like one too. "
            "It was read as data."
        )
        fix = "Keep one header, at the top of the file, or use a contract that names the columns."
        yield FileFinding(Cause("stray_row", problem, fix, level="warning"), rival.line)


def _split_header(rows: Sequence[Row], index: int, contract: Contract, unit: str) -> Iterator[FileFinding]:
    """Merged headings leave gaps in both of their rows."""
    header, spellings = rows[index], _spellings(contract)
    named = _named(header.cells, spellings)
    for other in rows[max(0, index - 1) : index + 2] if 0 < len(named) < len(contract.columns) else ():
        # Below a column's own name, a word is one of its values.
        pairs = zip_longest(other.cells, header.cells, fillvalue="")
        more = _named([cell for cell, own in pairs if loose(own) not in spellings], spellings) - named
        needed = any(not contract.columns[name].optional for name in more)
        if (needed or len(more) > 1) and not all(map(str.strip, other.cells + header.cells)):
            problem = f"The header takes two {unit}s: {unit} {other.line} names {listed(sorted(more))}."
            yield rejection("header_split", problem, f"Put every column's name on one {unit}.", header.line)
