"""Check digits. The three common schemes work on whole columns, and python-stdnum gives the rest."""

import importlib
import re
import string
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import polars as pl

from feedgate.contract.origin import Invalid
from feedgate.words import quoted, suggestion

_LONGEST = 64


def is_valid(scheme: str, text: pl.Expr) -> pl.Expr:
    test = {"luhn": _luhn, "iban": _iban, "gtin": _gtin, "ean": _gtin}.get(scheme.lower())
    return text.map_batches(test or partial(_each, _from_stdnum(scheme)), pl.Boolean, is_elementwise=True)


def _compact(texts: pl.Series, gaps: str = " -") -> pl.Series:
    spaced = texts.str.contains(f"[{gaps}]").any()
    return texts.str.replace_many(list(gaps), [""]) if spaced else texts


def _weighted(texts: pl.Series, shape: str, even: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Whether the digits add up to a multiple of ten, once `even` has changed every second one from the right."""
    digits = _compact(texts)
    shaped = digits.str.contains(shape)
    longest = digits.str.len_bytes().filter(shaped).max() or 1
    assert isinstance(longest, int)
    places = [
        (pl.first().bin.get(-n, null_on_oob=True).cast(pl.Int16) - 48).fill_null(0) for n in range(1, longest + 1)
    ]
    total = pl.sum_horizontal(even(digit) if n % 2 else digit for n, digit in enumerate(places))
    return digits.cast(pl.Binary).to_frame().select(total % 10 == 0).to_series() & shaped


def _luhn(texts: pl.Series) -> pl.Series:
    return _weighted(texts, f"^[0-9]{{1,{_LONGEST}}}$", lambda digit: digit * 11 // 5)


def _gtin(texts: pl.Series) -> pl.Series:
    return _weighted(texts, "^(?:[0-9]{8}|[0-9]{12,14})$", lambda digit: digit * 3)


@cache
def _iban_shape() -> str:
    """Each country's length and layout, from python-stdnum's copy of the IBAN registry."""
    from stdnum import numdb

    classes = {"n": "[0-9]", "a": "[A-Z]", "c": "[A-Z0-9]"}
    countries = [
        country + "[0-9]{2}" + re.sub(r"(\d+)!([nac])", lambda part: f"{classes[part[2]]}{{{part[1]}}}", facts["bban"])
        for _, country, _, facts, _ in numdb.get("iban").prefixes
    ]
    return f"^(?:{'|'.join(countries)})$"


def _iban(texts: pl.Series) -> pl.Series:
    iban = _compact(texts, " .-").str.to_uppercase()
    shaped = iban.str.contains(_iban_shape())
    letters = {letter: str(number) for number, letter in enumerate(string.ascii_uppercase, 10)}
    digits = (iban.str.slice(4, 30) + iban.str.head(4)).str.replace_many(letters).str.zfill(70)
    # 14 digits at a time, since the whole number would overflow.
    rest = pl.lit(0, pl.Int64)
    for start in range(0, 70, 14):
        rest = (rest * 10**14 + pl.first().str.slice(start, 14).cast(pl.Int64, strict=False)) % 97
    return digits.to_frame().select(rest == 1).to_series() & shaped


def _each(test: Callable[[str], bool], texts: pl.Series) -> pl.Series:
    return texts.is_in(
        pl.Series([text for text in texts.drop_nulls().unique() if test(text)], dtype=pl.String).implode()
    )


def _from_stdnum(scheme: str) -> Callable[[str], bool]:
    import stdnum

    root = Path(stdnum.__file__).parent
    # Modules such as `in_` end in an underscore because their names are Python's keywords.
    modules = (".".join(path.relative_to(root).with_suffix("").parts) for path in root.rglob("[a-z]*.py"))
    names = {re.sub(r"_(?=\.|$)", "", module): module for module in modules}
    module = names.get(re.sub(r"_(?=\.|$)", "", scheme.lower().removeprefix("stdnum.")))
    found = importlib.import_module(f"stdnum.{module}") if module else None
    if found is None or not hasattr(found, "is_valid"):
        choices = ["luhn", "iban", "gtin", *sorted(names.keys() - {scheme})]
        raise Invalid(f"Unknown scheme {quoted(scheme)}. {suggestion(scheme, choices)}")
    return lambda text: len(text) <= _LONGEST and bool(found.is_valid(text))
