"""What is wrong with a file's XML, in words for its sender. None quotes the file, which may hold secrets."""

import re
from xml.parsers.expat import ExpatError, errors

from feedgate.read import limits
from feedgate.read.table import Refused
from feedgate.results import rejection

_AGAIN = "Export the file again."
_BARE_LESS = ('has a "<" that starts no proper tag', 'Inside a value, write "<" as "&lt;".')
_CONTROL = ("holds a control character, which XML does not allow", "Remove the character.")
_CUT_OFF = (
    errors.XML_ERROR_NO_ELEMENTS,
    errors.XML_ERROR_UNCLOSED_TOKEN,
    errors.XML_ERROR_PARTIAL_CHAR,
    errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
)
_BY_MESSAGE = {
    errors.XML_ERROR_TAG_MISMATCH: (
        "closes an element other than the one that is open",
        "Give each element a closing tag with exactly its name, on or above that line.",
    ),
    errors.XML_ERROR_DUPLICATE_ATTRIBUTE: ("gives an element the same attribute twice", "Remove one of the two."),
    errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: (
        "goes on after the outermost element has ended",
        "Put all the records inside one element, and send one document in each file.",
    ),
    errors.XML_ERROR_UNDEFINED_ENTITY: (
        'uses a named entity, like "&nbsp;", that is not one of the five of XML',
        'Write the character itself, and write a plain "&" as "&amp;".',
    ),
    errors.XML_ERROR_BAD_CHAR_REF: _CONTROL,
    errors.XML_ERROR_MISPLACED_XML_PI: (
        'has "<?xml", which may stand only at the very start of a file',
        "Remove whatever comes before it, even a space or an empty line.",
    ),
}
# Each is matched against the bytes before the fault, a marker, and the bytes from the fault on.
_BY_SURROUNDINGS = {
    rb"\xff[\x00-\x08\x0b\x0c\x0e-\x1f]": _CONTROL,
    rb"&[^\s;<>&]*\xff": ('has a bare "&"', 'Inside a value, write "&" as "&amp;".'),
    rb"<\xff|\xff<": _BARE_LESS,
    rb"=\s*\xff": ("has an attribute whose value is not in quotes", "Put quote marks around the value."),
    rb"\]\]\xff>": ('has "]]>" in a value', 'Inside a value, write ">" as "&gt;".'),
}
_OTHER = ("has a tag that is written wrongly", 'Mend the tag. Inside a value, write "<" as "&lt;".')


def malformed(error: ExpatError, line: int, before: bytes, after: bytes) -> Refused:
    message = errors.messages[error.code]
    if message in _CUT_OFF:
        return cut_off(line)
    around = before + b"\xff" + after
    seen = (words for pattern, words in _BY_SURROUNDINGS.items() if re.search(pattern, around))
    problem, fix = _BY_MESSAGE.get(message) or next(seen, _OTHER)
    return Refused(rejection("unreadable", f"The file is not valid XML: line {line:,} {problem}.", fix, line))


def cut_off(line: int) -> Refused:
    problem = f"The file is cut off: its XML is still unfinished at line {line:,}."
    return Refused(rejection("truncated", problem, "Send the whole file again.", line))


def has_entities(line: int) -> Refused:
    problem = "The file's DOCTYPE has entities of its own, and those are never read."
    return Refused(rejection("unreadable", problem, "Remove the DOCTYPE, and write each value out in full.", line))


def too_deep(line: int) -> Refused:
    problem = f"Elements are nested more than {limits.NESTING} deep, which is the limit, from line {line:,} on."
    return Refused(rejection("unreadable", problem, f"Check that every element is closed. {_AGAIN}", line))


def too_large(line: int) -> Refused:
    problem = f"What starts on line {line:,} is larger than {limits.RECORD_BYTES >> 20} MiB, the limit for one record."
    fix = "Check that every element is closed, and that each row is an element of its own."
    return Refused(rejection("unreadable", problem, fix, line))


def is_workbook(what: str) -> Refused:
    problem = f"The file is not a list of XML records: it is {what}."
    return Refused(rejection("unreadable", problem, "Open it, and save it as an Excel workbook (.xlsx)."))
