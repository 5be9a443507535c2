"""Formats of dates and times: Python's, Java's, and what feedgate can read by them."""

import re

ISO_DATE = "%Y-%m-%d"
ISO_TIME = "%H:%M:%S%.f"

_CODE = re.compile(r"%\.f|%[369]f|%:z|%.|.", re.DOTALL)
_SHORT = {"%F": ISO_DATE, "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y"}
_DIGITS = {"%Y": r"\d{4}", "%y": r"\d\d", "%m": "(0?[1-9]|1[0-2])", "%H": r"([01]?\d|2[0-3])"}
# The first spelling of each code is the one that is written.
_JAVA = {
    "%Y": ("yyyy", "uuuu", "YYYY", "y", "u"),
    "%y": ("yy", "uu"),
    "%m": ("MM", "M"),
    "%b": ("MMM",),
    "%B": ("MMMM",),
    "%d": ("dd", "d"),
    "%j": ("DDD",),
    "%a": ("EEE", "E", "EE"),
    "%A": ("EEEE",),
    "%H": ("HH", "H"),
    "%I": ("hh", "h"),
    "%M": ("mm", "m"),
    "%S": ("ss", "s"),
    "%p": ("a",),
    "%z": ("XXX", "X", "XX", "x", "xx", "xxx", "Z", "ZZ", "ZZZ", "ZZZZZ"),
    "%3f": ("SSS",),
    "%6f": ("S" * 6,),
    "%9f": ("S" * 9,),
}
_FROM_JAVA = {spelling: code for code, spellings in _JAVA.items() for spelling in spellings}


def _codes(form: str) -> list[str]:
    return [own for code in _CODE.findall(form) for own in _CODE.findall(_SHORT.get(code, code))]


def has_clock(form: str) -> bool:
    return bool({"%H", "%I"} & set(_codes(form)))


def is_readable(form: str, kind: str) -> bool:
    """The format must give a whole date, or an hour and minute, as its type needs."""
    codes = {code for code in _codes(re.sub("[.,]%f", "%.f", form)) if code[0] == "%"} - {"%%"}
    clock = codes & {"%H", "%I", "%M", "%S", "%p", "%.f", "%3f", "%6f", "%9f"}
    timed = "%M" in codes and ({"%I", "%p"} <= codes or ("%H" in codes and not codes & {"%I", "%p"}))
    timed = timed and ("%S" in codes or not any(code.endswith("f") for code in codes))
    if not codes <= {*_JAVA, "%.f"} or (clock and not timed) or ("%z" in codes and (kind != "datetime" or not timed)):
        return False
    if kind == "time":
        return timed and codes == clock
    return bool(codes & {"%Y", "%y"} and ("%j" in codes or ("%d" in codes and codes & {"%m", "%b", "%B"})))


def as_pattern(form: str) -> str | None:
    """For a format that gives only part of a date, such as a month."""
    codes = _codes(form)
    if "%" not in form or any(code[0] == "%" and code not in _DIGITS for code in codes):
        return None
    return "".join(_DIGITS.get(code) or re.escape(code) for code in codes)


def from_java(form: str) -> str | None:
    # The standard's own text writes YYYY-MM-DD for a calendar date, though Java reads DD as the day of the year.
    written = ""
    for token in re.finditer(r"\[\.S+\]|'((?:[^']|'')*)'|([A-Za-z])\2*|.", form, re.DOTALL):
        text = "dd" if token[0] == "DD" and "M" in form else token[0]
        if token[1] is not None:
            written += (token[1].replace("''", "'") or "'").replace("%", "%%")
        elif text.startswith("[."):
            written += "%.f"
        elif text[0] == "S" and written.endswith((".", ",")):
            written += _FROM_JAVA.get(text, "%f")
        elif text in _FROM_JAVA:
            written += _FROM_JAVA[text]
        elif text != "T" and (token[2] or text in "[]{}#'"):
            return None
        else:
            written += text.replace("%", "%%")
    return written


def to_java(form: str) -> str | None:
    written = ""
    for code in _codes(form.replace(".%f", "%.f")):
        if code in ("%.f", "%:z", *_JAVA):
            written += "[.SSSSSSSSS]" if code == "%.f" else _JAVA[code.replace(":", "")][0]
        elif code == "'" or (code[0] == "%" and code != "%%"):
            return None
        elif code.isalpha() or code in "[]{}#":
            written = f"{written[:-1]}{code}'" if written.endswith("'") else f"{written}'{code}'"
        else:
            written += code[0]
    return written


def to_python(form: str) -> str | None:
    codes = _codes(re.sub("%[369]f", "%f", form).replace("%:z", "%z").replace("%-", "%"))
    return "".join(codes) if all(code[0] != "%" or code in (*_JAVA, "%f", "%%") for code in codes) else None
