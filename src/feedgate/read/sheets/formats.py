"""Excel's number formats: which of them mean a date, and how the others show a number."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from feedgate.read.sheets.book import BOOLEAN, DATE, DURATION, MINUTES, NUMBER, TIME

# Those of money are left out, since their sign depends on the reader's country.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    46: "[h]:mm:ss",
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59), 71, 72, 73, 74, 77, 81], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47, 75, 76, 78, 80], "h:mm:ss"),
}
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[-+]|am/pm|a/p|.', re.IGNORECASE | re.DOTALL)
_LONGEST = 255  # as in Excel


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


@lru_cache(maxsize=1024)
def _type_of(code: str) -> int:
    if code == '"TRUE";"TRUE";"FALSE"':  # as LibreOffice saves a formula's truth
        return BOOLEAN
    tokens = {token.lower() for token in _sections(code)[0]}
    if elapsed := {token[1] for token in tokens if re.fullmatch(r"\[(h+|m+|s+)\]", token)}:
        return DURATION if "s" in tokens | elapsed else MINUTES
    if "#" in tokens or ("0" in tokens and "s" not in tokens) or "general" in tokens:
        return NUMBER
    clock = tokens & {"h", "s"}
    return DATE if tokens & {"y", "d"} or ("m" in tokens and not clock) else TIME if clock else NUMBER


def types_of(codes: Sequence[str]) -> list[int]:
    """The type of a cell that holds a number, for each format."""
    return [_type_of(code) for code in codes]


class _Picture(NamedTuple):
    """One section of a format."""

    texts: list[str]  # before, between and after the places of the whole part's digits
    least: int  # digits of the whole part
    grouped: bool
    places: tuple[int, int]  # the fewest and the most decimal places
    percent: bool
    suffix: str


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour, or a currency as in [$€-407]
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return token[1:-1] if token[0] == '"' else token[1:] if token[0] == "\\" else "" if token[0] in "_*" else token


def _picture(tokens: Sequence[str]) -> _Picture | None:
    """None for fractions, exponents, conditions and scaling, which are given as the plain number."""
    shape = "".join(token if token in ("0", "#", "?", ".", ",") else "x" for token in tokens)
    match = re.fullmatch(r"(x*[0#?](?:,?x*[0#?])*|x*)(?:\.([0#?]+))?(x*)", shape)
    odd = any(re.match(r"(?i)e[-+]|\[[<>=]|@|general", token) for token in tokens) or {"/", "?"} <= set(tokens)
    if not match or odd or not shape.strip("x") or tokens.count("%") > 1:
        return None
    whole, fraction, texts = match[1], match[2] or "", [""]
    for mark, token in zip(whole, tokens, strict=False):
        if mark == "x":
            texts[-1] += _literal(token)
        elif mark != ",":
            texts.append("")
    least = len(re.sub("[x,]", "", whole).lstrip("#?"))
    suffix = "".join(_literal(token) for token in tokens[match.start(3) :])
    if "," in whole and any(texts[1:]):
        return None
    return _Picture(texts, least, "," in whole, (fraction.rfind("0") + 1, len(fraction)), "%" in tokens, suffix)


def _drawn(picture: _Picture, whole: pl.Expr, fraction: pl.Expr) -> pl.Expr:
    if picture.percent:
        whole, fraction = whole + fraction.str.pad_end(2, "0").str.head(2), fraction.str.slice(2)
    digits = whole.str.strip_chars_start("0").str.pad_start(picture.least, "0")
    first, *between = picture.texts
    parts = [digits]
    if picture.grouped:
        parts = [digits.str.reverse().str.replace_all("(...)", "${1},").str.strip_suffix(",").str.reverse()]
    elif any(between):
        count = len(between)
        digits = digits.str.pad_start(count, "_")
        own = [digits.str.head(1 - count), *(digits.str.slice(n - count, 1) for n in range(1, count))]
        parts = [digit.str.strip_chars("_") + text for digit, text in zip(own, between, strict=True)]
    fewest, most = picture.places
    decimals = fraction.str.pad_end(fewest, "0")
    decimals = pl.when(decimals != "").then("." + decimals).otherwise(pl.lit(""))
    shown = pl.concat_str(pl.lit(first), *parts, decimals, pl.lit(picture.suffix))
    return pl.when(fraction.str.len_bytes() <= most).then(shown)


@lru_cache(maxsize=1024)
def shown_by(code: str) -> pl.Expr | None:
    """How the plain numbers in `text` are shown: null where digits would be lost. None if it changes nothing."""
    sections = _sections(code)
    pictures = [_picture(section) for section in sections[:3]]
    if not (usual := pictures[0]) or any(re.match(r"\[[<>=]", token) for own in sections for token in own):
        return None
    text = pl.col("text")
    parts = text.str.strip_prefix("-").str.splitn(".", 2).struct
    whole, fraction = parts.field("field_0"), parts.field("field_1").fill_null("")
    positive = _drawn(usual, whole, fraction)
    negative, zero = "-" + positive, positive
    # A section that shows the sign only by its colour would lose it.
    if pictures[1:] and (own := pictures[1]) and re.search("[-(−]", own.texts[0] + own.suffix):
        negative = _drawn(own, whole, fraction)
    if pictures[2:]:
        zero = _drawn(own, whole, fraction) if (own := pictures[2]) else text
    shown = pl.when(text == "0").then(zero).when(text.str.starts_with("-")).then(negative).otherwise(positive)
    return pl.when(shown.str.contains("[0-9]") & ~text.str.contains("[eE]")).then(shown.str.strip_chars())
