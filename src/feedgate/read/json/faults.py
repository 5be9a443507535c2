"""What can be wrong with a JSON file, or with one of its records."""

from feedgate.read import limits
from feedgate.read.table import Refused
from feedgate.results import Cause, rejection

_BY_PROGRAM = "Have the program that made the file write it again, without edits by hand."

BROKEN = Cause("bad_record", "The line is not valid JSON.", "Write one whole record, from { to }, on each line.")
NO_OBJECT = Cause(
    "bad_record", "The entry is not a record of named values.", 'Write each record as {"name": "value", ...}.'
)
NO_LIST = Cause("bad_record", "The entry is not a list of values, as the first is.", 'Write each row as ["a", ...].')
TWICE = Cause("bad_record", "The record has two values under one name.", "Keep the right one, and remove the other.")
HALF = Cause(
    "bad_record",
    "The record holds half of a character, as when text is cut short in the middle of an emoji.",
    "Remove what is left of the character (a code from \\ud800 to \\udfff), or send the whole text.",
)
RAGGED = Cause("field_count", "The row does not have one value for each column.", "Write null for an empty cell.")
CAUSES = (BROKEN, NO_OBJECT, NO_LIST, TWICE, HALF, RAGGED)

IDS_AS_KEYS = "Send a list of records that all use the same names. An id belongs among a record's values."

# How the standard library's complaints begin.
NO_NAME, NO_COMMA, NO_COLON, MORE = "Expecting property name", "Expecting ','", "Expecting ':'", "Extra data"
NO_START = "Expecting a bracket"
_EXPECTED = {
    NO_START: "something other than the data stands before the first bracket",
    "Expecting value": "a value is missing or misspelt, or a comma is spare",
    NO_NAME: "a name in double quotes is missing, or a comma is spare",
    NO_COMMA: "a comma or a closing bracket is missing, or a quote mark inside text has no \\ before it",
    NO_COLON: "a colon is missing after a name",
    "Illegal trailing comma": "a comma is spare",
    "Invalid control": "text holds a line break or a tab, or lacks its closing quote mark",
    "Invalid \\": "text holds a \\ that should be written \\\\",
    "Unterminated": "text lacks its closing quote mark",
    MORE: "there is more after the closing bracket",
}


class BadRecord(Exception):
    def __init__(self, cause: Cause, detail: str | None = None) -> None:
        self.cause, self.detail = cause, detail


class Stop(Exception):
    """A fault of the whole file, met where only its distance from some known line is known."""

    def __init__(self, rule: str, problem: str, fix: str, below: int = 0) -> None:
        self.rule, self.problem, self.fix, self.below = rule, problem, fix, below

    def refusal(self, known: int) -> Refused:
        line = known + self.below
        return Refused(rejection(self.rule, self.problem.replace("LINE", f"line {line:,}"), self.fix, line))


def explained(complaint: str) -> str:
    return next((words for start, words in _EXPECTED.items() if complaint.startswith(start)), "it can't be read")


def broken(complaint: str, below: int = 0) -> Stop:
    return Stop("unreadable", f"The file is not valid JSON: on LINE, {explained(complaint)}.", _BY_PROGRAM, below)


def truncated(below: int = 0) -> Stop:
    problem = "The file is cut off: it stops on LINE, before its data is complete."
    return Stop("truncated", problem, "Export it again, and check that the whole file is sent.", below)


def too_deep(below: int = 0) -> Stop:
    problem = f"The data on LINE has brackets within brackets more than {limits.NESTING} deep, which is the limit."
    return Stop("unreadable", problem, "Send flatter records.", below)


def too_long(below: int = 0) -> Stop:
    problem = f"The record on LINE is longer than {limits.RECORD_BYTES >> 20} MiB, which is the limit for one record."
    return Stop("unreadable", problem, "Send a list of records, with one for each row.", below)
