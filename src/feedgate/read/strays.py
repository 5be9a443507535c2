"""Lines among the rows that may not be data: blanks, notes, totals and repeated headers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from feedgate.contract.model import Contract, LeaveOut
from feedgate.read.cut import RAW
from feedgate.read.dialect import Dialect, literal
from feedgate.read.table import Refused
from feedgate.results import Cause, rejection

_TOTAL = (
    r"(?:grand |sub[ -]?)?totals?(?: (?:amount|sales|value|cost|[0-9]{4}|\([ 0-9a-z]*\)|(?:for|of|all) [ 0-9a-z]*))?"
    r"|sum|summe|gesamt|totaal|totale|totalt"
)
_NOTE = (
    r"#\s|\*+\s*[a-z]|//|(?:notes?|sources?|n\.?b\.?)\s*:|end of (?:file|report)|\(?[0-9]+ (?:rows?|records?)"
    r"|page [0-9]|(?:generated|exported|printed|created):? (?:on|at|by|[0-9])"
)
_SPACE = r" \t\x{a0}\x{1a}\x{feff}"  # 1A ends a DOS file, and FEFF starts each of several files joined together
_NAMES = 20  # a repeated header may start with any of the first names


def _causes(what: str, key: str) -> tuple[Cause, Cause]:
    fix = f"Remove it from the file, or have the contract leave it out with `file: {{leave_out: {{{key}}}}}`."
    error = Cause("stray_row", f"The line looks like {what}, not a row of data.", fix)
    return error, error._replace(level="warning", problem=f"The line looks like {what}, but was kept as a row of data.")


TOTAL = _causes("a total", "first_cell: [...]")
NOTE = _causes("a note", "starting_with: [...]")
HEADER, _ = _causes("the header again", "repeated_header: true")
RAGGED = {
    kind: error._replace(rule="field_count", problem=f"{error.problem} It has the wrong number of cells.")
    for kind, (error, _) in {"total": TOTAL, "note": NOTE}.items()
}
CAUSES = (*TOTAL, *NOTE, HEADER, *RAGGED.values())


class Finder(NamedTuple):
    """Patterns over whole records. Nearly every row fails `suspect` within its first cell."""

    suspect: str
    kinds: dict[str, str]
    header: list[str]
    dialect: Dialect
    leave_header: bool
    expected: list[str]  # labels that the contract allows as values
    ids_are_data: bool  # no name or label has a digit second, so only a note can start like an id

    def any_among_cells(self) -> pl.Expr:
        """Whether any full row with no quotes may be one. Such a row shows it in its first cell."""
        first = pl.col("0")
        if self.ids_are_data:
            # Most tables start with an id or a date, which one byte can rule out. A note has no second cell.
            digit = first.cast(pl.Binary).bin.get(1, null_on_oob=True).is_between(ord("0"), ord("9"))
            first = first.filter(~(digit & pl.col("1").is_between(pl.lit("#"), pl.lit("~"))).fill_null(False))
        return first.fill_null("").str.contains(self.suspect).any()

    def find(self, records: pl.DataFrame) -> pl.DataFrame:
        """`line`, `raw`, `kind` and `label` of the records that are blank, left_out, header, total or note."""
        suspects = records.filter(RAW.str.contains(self.suspect))
        if not suspects.height:
            return suspects.with_columns(kind=pl.lit(None, pl.String), label=pl.lit(None, pl.String))
        mark = self.dialect.mark
        label = RAW.str.extract(rf'^[{mark}\s]*(?:""{mark}\s*)*("[^"]*"|[^{mark}]*)').str.strip_chars('" \t')
        kinds: list[pl.Expr] = [
            pl.when(RAW.str.contains(pattern)).then(pl.lit(kind)) for kind, pattern in self.kinds.items()
        ]
        if any(self.header):
            cells = _bare(RAW, self.dialect.separator).str.split(self.dialect.separator)
            same = cells.list.join("\n").str.strip_chars_end("\n") == "\n".join(self.header).rstrip("\n")
            moved = cells.list.sort().list.join("") == "".join(sorted(self.header))
            again = pl.lit("left_out" if self.leave_header else "header")
            kinds.insert(1, pl.when(same).then(again).when(moved).then(pl.lit("moved")))
        kind = pl.col("kind")
        usual = kind.is_in(["total", "note"]) & pl.col("label").is_in(self.expected)
        found = suspects.with_columns(kind=pl.coalesce(kinds), label=label).filter(kind.is_not_null() & ~usual)
        for line in found["line"].filter(found["kind"] == "moved"):
            problem = "The header stands again among the rows, with its columns in other places."
            fix = "Put the columns of the rows below it in the order of the first header, and then remove it."
            raise Refused(rejection("stray_row", problem, fix, line))
        return found


def _bare(text: pl.Expr, separator: str) -> pl.Expr:
    return text.str.replace_all(f'["{_SPACE}--{literal(separator)}]', "").str.to_lowercase()


def finder(dialect: Dialect, names: Sequence[str], contract: Contract) -> Finder:
    enums = (column.enum for column in contract.columns.values() if isinstance(column.enum, tuple))
    return _finder(dialect, tuple(names), contract.file.leave_out, tuple(text for enum in enums for text in enum))


@lru_cache(maxsize=32)
def _finder(dialect: Dialect, names: tuple[str, ...], leave: LeaveOut, expected: tuple[str, ...]) -> Finder:
    mark = dialect.mark
    gap = f"[{_SPACE}--{mark}]*"
    empty = f'{gap}(?:"{gap}"{gap})?'
    lead = f'^(?:{empty}{mark})*{gap}"?{gap}'
    end = f'{gap}"?{gap}(?:{mark}|$)'
    # In a file of one column, "" is how a writer tells an empty cell from a blank line.
    kinds = {"blank": f"^{empty}(?:{mark}{empty})*$" if len(names) > 1 else f"^[{_SPACE}{mark}]*$"}
    chosen = [f"(?i:{literal(text.strip())}){end}" for text in leave.first_cell]
    chosen += [f"(?i:{literal(text.strip())})" for text in leave.starting_with]
    if chosen:
        kinds["left_out"] = f"{lead}(?:{'|'.join(chosen)})"
    if len(names) > 1:
        kinds["total"] = f"{lead}(?i-u:{_TOTAL}):?{end}"
        prose = f"(?:[^ {mark}]+ +){{4}}[^{mark}]*"
        alone = f'(?:"(?:[^ "]+ +){{4}}[^"]*"|{prose}|"(?i-u:{_NOTE})[^"]*"|(?i-u:{_NOTE})[^{mark}]*)'
        kinds["note"] = f"^{alone}(?:{mark}{empty})*$"
    starts = list(kinds.values())
    # A name that is long, or that needs quotes, is known by its start.
    words = [re.match(r'[^"\r\n' + re.escape(dialect.separator) + "]{0,40}", name) for name in names if name][:_NAMES]
    for ending, whole in ((end, True), ("", False)):
        if chosen := [literal(word[0]) for word in words if word and (word[0] == word.string) == whole]:
            starts.append(f"{lead}(?i:{'|'.join(chosen)}){ending}")
    joined = pl.lit(dialect.separator.join(names))
    header = pl.select(_bare(joined, dialect.separator)).item().split(dialect.separator)
    suspect = "^(?:" + "|".join(pattern[1:] for pattern in starts) + ")"
    labels = (text.strip() for text in (*names, *leave.first_cell))
    ids = len(names) > 1 and not any(re.match(r"\d|.\d", label) for label in labels) and not leave.starting_with
    return Finder(suspect, kinds, header, dialect, leave.repeated_header, list(expected), ids)
