"""Which of JSON's forms a file has, and where its records start."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from json import JSONDecodeError
from typing import Any, NamedTuple

from feedgate.contract.model import Contract
from feedgate.read.json import faults
from feedgate.read.json.cursor import Cursor
from feedgate.read.json.misfits import refuse_nested
from feedgate.read.json.split import Run
from feedgate.read.json.values import DECODER, SPACE, is_header, printable
from feedgate.read.json.wrapper import Extent, Outline
from feedgate.read.naming import named_columns, refuse_too_wide
from feedgate.read.source import Text
from feedgate.read.table import Refused, empty_file
from feedgate.results import FileFinding, rejection

_TOP_LINES = 20
_TOP_BYTES = 1 << 16
_LINE_CHARACTERS = 1 << 20
_TOP_ITEMS = 5


class Layout(NamedTuple):
    run: Run
    line: int
    header: Sequence[str] | None = None  # of a list of lists
    records: str | None = None  # the list's path in a wrapper
    findings: Sequence[FileFinding] = ()
    opening: int | None = None  # where the list starts, if what follows it has not been seen


def find_layout(text: Text, contract: Contract, known: Mapping[int, Extent] | None = None) -> Layout:
    """With no `known` extents of lists this is a quick guess, which `confirmed` tests once the records are read."""
    newline, lines = _top(text)
    cursor = Cursor(text.path, text.start, newline)
    if not (sign := cursor.peek()):
        raise empty_file()
    start, values = cursor.offset, [_whole(line) for line in lines] if lines[1:] else []
    if is_header(values[0] if values else None) and type(values[1]) is list:
        header = _header(cursor.value(), contract)
        below = cursor.offset + cursor.bytes_between(cursor.offset, cursor.offset + _TOP_BYTES).find(newline.encode())
        start = below + 1 if contract.file.header else text.start
        return Layout(Run("lines", start, newline), cursor.line_of(start), header)
    if values and _are_records(lines, values):
        refuse_nested(values[0], contract)
        return Layout(Run("lines", text.start, newline), 1)
    if sign == "[":
        layout = _list(cursor, contract)
        if layout.run.form == "empty":
            cursor.finish()
        return layout._replace(opening=start)
    outline = Outline(cursor, contract, known)
    end = cursor.offset
    if outline.whole and cursor.peek() == "{":
        return Layout(Run("objects", start, newline, _glue(cursor, end)), cursor.line_of(start))
    if outline.whole:
        cursor.finish()
    found, findings = outline.choice()
    if found is None:
        return Layout(Run("objects", start, newline), cursor.line_of(start))
    if not found.items:
        return Layout(Run("empty", 0, newline), 1, records=found.path)
    cursor.jump(found.start)
    opening = None if outline.whole else found.start
    return _list(cursor, contract)._replace(records=found.path, findings=findings, opening=opening)


def confirmed(layout: Layout, text: Text, contract: Contract, extent: Extent) -> Layout:
    """The layout, now that the end of its records is known."""
    if layout.opening is None:
        return layout
    if layout.records is not None:
        return find_layout(text, contract, {layout.opening: extent})
    if layout.run.form == "list":
        Cursor(text.path, extent.end, layout.run.newline).finish()
    return layout._replace(opening=None)


def _top(text: Text) -> tuple[str, list[str]]:
    """The file's line end, and its first lines that are not blank."""
    lines: list[str] = []
    with text.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        size = 0
        while len(lines) < _TOP_LINES and (size < _TOP_BYTES or len(lines) < 3):
            line = file.readline(_LINE_CHARACTERS)
            size += len(line)
            lines += [line] if line.strip(SPACE) else []
            if not line.endswith(("\n", "\r")):
                break
        return "\r" if file.newlines == "\r" else "\n", lines


def _whole(line: str) -> Any:
    """The object or list that a line holds, if it holds just that."""
    with suppress(JSONDecodeError, RecursionError):
        return DECODER.decode(line) if line.lstrip(SPACE).startswith(("{", "[")) else None
    return None


def _are_records(lines: Sequence[str], values: Sequence[Any]) -> bool:
    """Whether these are JSON Lines, of which any may be broken."""
    most = 2 * sum(type(value) is tuple for value in values[1:]) > len(values) - 1
    if type(values[0]) is tuple:
        return most or not any(line.strip(SPACE) == "{" for line in lines)
    first = lines[0].strip(SPACE)
    opens = values[0] is None and (first.startswith("[") or first.endswith(("[", "{")))
    return most and not opens


def _list(cursor: Cursor, contract: Contract) -> Layout:
    header, start, end, glue = None, None, None, ""
    for n, _ in enumerate(islice(cursor.items(), _TOP_ITEMS)):
        if end is not None and not (glue.startswith("}") and glue.endswith("{")):
            glue = _glue(cursor, end)
        here, value = cursor.offset, cursor.value()
        end = cursor.offset
        if not n:
            refuse_nested(value, contract)
        if not n and type(value) is list and cursor.peek() and not _before_object(cursor):
            header = _header(value, contract)
        if start is None and (n or header is None or not contract.file.header):
            start = here
    if start is None:
        return Layout(Run("empty", 0, cursor.newline), 1)
    return Layout(Run("list", start, cursor.newline, glue), cursor.line_of(start), header)


def _before_object(cursor: Cursor) -> bool:
    return cursor.bytes_between(cursor.offset, cursor.offset + 256).lstrip(f",{SPACE}".encode()).startswith(b"{")


def _glue(cursor: Cursor, end: int) -> str:
    glue = cursor.bytes_between(end - 1, min(cursor.offset + 1, end + _TOP_BYTES)).decode("latin-1")
    return glue if glue.isascii() else ""


def _header(first: list[Any], contract: Contract) -> list[str]:
    refuse_too_wide(len(first), faults.IDS_AS_KEYS)
    if not contract.file.header:
        return list(contract.columns)
    names = [printable(name or "").strip() for name in first] if is_header(first) else []
    if not names or (contract.columns and not named_columns(names, contract)):
        problem = "The file is a list of lists, and the first does not name the columns."
        fix = "Start with a list of the columns' names, or have the contract say `file: {header: false}`."
        raise Refused(rejection("header_missing", problem, fix))
    return names
