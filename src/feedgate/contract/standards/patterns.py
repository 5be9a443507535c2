"""Other standards' regular expressions and string formats, as whole-value patterns in Rust's syntax."""

import re

import polars as pl

_HEX = "[0-9A-Fa-f]"
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_ATOM = r"[^\x00-\x20\x7f()<>\[\]:;@\\,.\x22]+"
_BASE64 = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_SPAN = r"T(\d+H(\d+M)?(\d+(\.\d+)?S)?|\d+M(\d+(\.\d+)?S)?|\d+(\.\d+)?S)"

FORMATS = {
    "email": rf'({_ATOM}(\.{_ATOM})*|"([^"\\]|\\.)*")@({_ATOM}(\.{_ATOM})*|\[[^\[\]\s]+\])',
    "uuid": f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}",
    "uri": rf"[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=-]|%{_HEX}{{2}})*",
    "hostname": rf"{_LABEL}(\.{_LABEL})*\.?",
    "ipv4": rf"{_OCTET}(\.{_OCTET}){{3}}",
    "base64": _BASE64,
}
YEAR = r"\d{4}"
YEAR_MONTH = r"\d{4}-(0[1-9]|1[0-2])"
DURATION = rf"-?P((\d+Y(\d+M)?(\d+D)?|\d+M(\d+D)?|\d+D)({_SPAN})?|{_SPAN})"
OFFSET = r"(Z|[+-]\d\d(:?\d\d)?)"
# A format can't make the offset optional. Typed sources spell their datetimes with a space.
DATETIME = rf"\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?{OFFSET}?"

_ANYTHING = r"[\s\S]*"
_TOKEN = re.compile(r"\[\^?(?:\\.|[^]\\])*\]\]?|\\[pPux]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_LITERAL = {r"\<": "<", r"\>": ">", "{": r"\{", "}": r"\}", r"\0": r"\x00", "[^]": r"[\s\S]"}
_ASCII = {r"\w": "[0-9A-Za-z_]", r"\W": "[^0-9A-Za-z_]", r"\b": r"(?-u:\b)", r"\B": r"(?-u:\B)"}


def from_xml_schema(pattern: str) -> str:
    """Table Schema's. People anchor these out of habit, so `^` and `$` stay anchors."""
    return "".join(_translated(token, ecma=False) for token in _TOKEN.findall(pattern))


def from_ecma(pattern: str) -> str:
    """JSON Schema's and ODCS's, which may match anywhere in a value."""
    tokens = [_translated(token, ecma=True) for token in _TOKEN.findall(pattern)]
    if has_branches(pattern):
        tokens = ["(", *tokens, ")"]
    tokens = tokens[1:] if tokens[:1] == ["^"] else [_ANYTHING, *tokens]
    return "".join(tokens[:-1] if tokens[-1:] == ["$"] else [*tokens, _ANYTHING])


def has_branches(pattern: str) -> bool:
    depth = 0
    for token in _TOKEN.findall(pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            return True
    return False


def _translated(token: str, ecma: bool) -> str:
    spellings = _LITERAL | _ASCII if ecma else _LITERAL
    if token in spellings or len(token) < 3 or token[0] != "[":
        return spellings.get(token, token)
    if not ecma and (minus := re.fullmatch(r"(.*[^\\])-(\[.*\])\]", token, re.DOTALL)):
        return f"[{_translated(minus[1] + ']', ecma)}--{_translated(minus[2], ecma)}]"

    # Inside brackets, Rust gives meanings to [, &&, ~~ and --, and refuses a hyphen beside a class such as \w.
    def member(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] != "\\":
            return "".join("\\" + letter for letter in text)
        escape = r"\x08" if text[:2] == r"\b" else spellings.get(text[:2], text[:2])
        return escape + r"\-" * (len(text) - 2)

    return "[" + re.sub(r"\\[dDwWsS]-|\\.|\[|&&+|~~+|-(?=\\[dDwWsS])|(?<=-)-", member, token[1:], flags=re.DOTALL)


def obstacle(pattern: str) -> str | None:
    """Why the pattern can't be run."""
    try:
        for text in (pattern, f"^(?:{pattern})$"):
            pl.Series([""]).str.contains(text.replace(r"\d", "[0-9]"))
    except pl.exceptions.PolarsError as error:
        last = str(error).rpartition("error: ")[2]
        return "look-around is not supported" if "look-around" in last else last.splitlines()[0].rstrip(".")
    return None


def is_portable(pattern: str) -> bool:
    """Whether other engines are sure to read it as Rust's does."""
    tokens = _TOKEN.findall(pattern)
    classes = (re.sub(r"\\.", "_", token[1:]) for token in tokens if token[0] == "[")
    others = "".join("_" if token[0] in "[\\" else token for token in tokens)
    return not (
        any(re.search(r"\[|&&|~~|--|\|\|", inner) for inner in classes)
        or any(re.match(r"\\([pPAzU<>]|[ux]\{)", escape) for escape in re.findall(r"\\[ux]\{|\\.", pattern))
        or re.search(r"\(\?[^:]", others)
    )
