"""Integers, decimals and floats, as people spell them."""

from typing import Any, NamedTuple

import polars as pl

from feedgate.contract.model import Column
from feedgate.steps import Evidence, Sample
from feedgate.words import counted

MOST_PLACES = 20  # where no scale is stated: this leaves 18 of a decimal's 38 digits for the whole part

_MARKS = {"point": ".", "comma": ","}
_GAPS = " \u00a0\u202f\u2009'’"


def _spelling(mark: str) -> str:
    """An unsigned number with this decimal mark. Groups are of three digits, or of two and then three as in India."""
    group = "," if mark == "." else r"\."
    grouped = "|".join(f"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+" for gap in (group, f"[{_GAPS}]"))
    whole = f"(?:[0-9]+|{grouped}|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}})"
    return f"^(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)$"


class NumberReading(NamedTuple):
    type: str
    mark: str | None  # None while the evidence is for both or for neither
    stated: bool
    scale: int = 0
    fixed_scale: bool = True

    @property
    def dtype(self) -> pl.DataType:
        return {"integer": pl.Int64(), "number": pl.Float64()}.get(self.type) or pl.Decimal(38, self.scale)

    def quick(self, text: pl.Expr, sample: Sample | None = None) -> pl.Expr:
        if self.type == "integer":
            return text.cast(pl.Int64, strict=False)
        plain = text.str.replace(",", ".", literal=True) if self.mark == "," else text
        value = plain.cast(self.dtype, strict=False)
        if self.type == "number":
            sound = value.is_finite()
            return pl.when(sound if self.mark == "." else sound & ~text.str.contains(".", literal=True)).then(value)
        # The cast would round extra places in silence.
        if self.mark and self.scale in (1, 2) and sample is not None:
            # In a column of money, two bytes prove the places: the mark, and no `e` after it.
            byte = text.cast(pl.Binary).bin.get
            even = (byte(-self.scale - 1, null_on_oob=True) == ord(self.mark)) & (
                byte(-2, null_on_oob=True) <= ord("9")
            )
            if ((some := sample()).str.slice(-self.scale - 1, 1) == self.mark).sum() >= 0.98 * some.count():
                return pl.when(even).then(value)
        fraction = f"(?:[{self.mark}][0-9]{{1,{self.scale}}})?" if self.mark and self.scale else ""
        return pl.when(text.str.contains(f"^-?[0-9]+{fraction}$")).then(value)

    def careful(self, texts: pl.LazyFrame) -> pl.LazyFrame:
        c = pl.col
        minus = "[-−–]"
        signed = c("text").str.replace(r"^\((.*)\)$", "-${1}").str.replace(f"^(.*){minus}$", "-${1}")
        parts = r"^(?:\+|(?P<minus>" + minus + r") ?)?(?P<body>[^eE]*)(?:[eE](?P<power>[-+]?[0-9]{1,3}))?$"
        point, comma = c("point"), c("comma")
        either = point & comma & c("body").str.contains("[.,]")
        by_comma = (comma & ~point) | (either & pl.lit(self.mark == ","))
        digits = (
            pl.when(by_comma)
            .then(c("body").str.replace_all("[^0-9,]", "").str.replace(",", ".", literal=True))
            .otherwise(c("body").str.replace_all("[^0-9.]", ""))
        )
        fraction = c("digits").str.extract(r"\.([0-9]*)$").fill_null("")
        power = c("power").cast(pl.Int32).fill_null(0)
        exact = c("minus").is_not_null().replace_strict({True: "-", False: ""}) + c("digits")
        exact += ("e" + c("power")).fill_null("")
        frame = (
            texts.with_columns(signed.str.extract_groups(parts).struct.unnest())
            .with_columns(
                (c("body").str.contains(_spelling(mark)).fill_null(False) & self._allows(mark)).alias(name)
                for name, mark in _MARKS.items()
            )
            .with_columns(digits=digits, either=either)
            .with_columns(
                exact=exact,
                places=fraction.str.len_bytes().cast(pl.Int32) - power,
                needed=fraction.str.strip_chars_end("0").str.len_bytes().cast(pl.Int32) - power,
            )
            .with_columns(value=self._value(c("exact")))
        )
        exact_type = pl.lit(self.type != "number")
        # A spreadsheet shows a long number as 1.23457E+11, and saves it with the other digits gone. 2.5e6 is meant.
        shortened = (c("places") < 0) & (power > 5) & c("power").str.starts_with("+")
        fault = (
            pl.when(~point & ~comma)
            .then(pl.lit("spelling"))
            .when(c("either") & pl.lit(self.mark is None))
            .then(pl.lit("ambiguous"))
            .when(exact_type & (shortened | (power > 15)))
            .then(pl.lit("rounded"))
            .when(exact_type & (c("needed") > self.scale))
            .then(pl.lit("places"))
            .when(c("value").is_null())
            .then(pl.lit("size"))
        )
        return frame.select("text", "value", fault=fault, evidence=self._evidence())

    def _allows(self, mark: str) -> pl.Expr:
        return pl.lit(not self.stated or mark == self.mark)

    def _value(self, exact: pl.Expr) -> pl.Expr:
        if self.type == "integer":
            return exact.cast(pl.Decimal(38, 0), strict=False).cast(pl.Int64, strict=False)
        value = exact.cast(self.dtype, strict=False)
        return pl.when(value.is_finite()).then(value) if self.type == "number" else value

    def _evidence(self) -> pl.Expr:
        """This depends on the text alone, so that the order in which chunks are read can't matter."""
        point, comma, body, places = pl.col("point"), pl.col("comma"), pl.col("body"), pl.col("places")
        # A value that fails anyway, as 1.5 does among integers, says nothing about the others.
        most = self.scale if self.fixed_scale else MOST_PLACES
        fits = (pl.col("needed") <= most) | pl.lit(self.type == "number")
        # Nor does the point that feedgate itself wrote in a number that the source had typed.
        fits &= pl.lit(not self.stated)
        words: list[pl.Expr] = [pl.when(fits & (point ^ comma) & pl.col(name)).then(pl.lit(name)) for name in _MARKS]
        if not self.fixed_scale:
            words.append(
                pl.when(pl.col("either"))
                .then(pl.when(body.str.contains(".", literal=True)).then(pl.lit("three.")).otherwise(pl.lit("three,")))
                .when((point | comma) & (pl.col("needed") <= MOST_PLACES))
                .then(pl.format("places:{}", places.clip(0, MOST_PLACES)))
            )
        return pl.concat_str(words, separator=" ", ignore_nulls=True)

    def publish(self, value: pl.Series) -> pl.Series:
        return value

    def settled(self) -> dict[str, Any]:
        found: dict[str, Any] = {"decimal_mark": self.mark} if self.mark and not self.stated else {}
        return found if self.fixed_scale else found | {"scale": self.scale}


def read_number(column: Column, stated: str | None, evidence: Evidence, typed: bool) -> NumberReading:
    seen = [mark for name, mark in _MARKS.items() if name in evidence]
    mark = stated or (seen[0] if len(seen) == 1 else None)
    reading = NumberReading(column.type, "." if typed else mark, bool(stated) or typed, column.scale or 0)
    if column.type != "decimal" or column.scale is not None:
        return reading
    places = [int(word.removeprefix("places:")) for word in evidence if word.startswith("places:")]
    return reading._replace(scale=max([*places, 3 if f"three{mark}" in evidence else 0]), fixed_scale=False)


def number_faults(column: Column, mark: str | None) -> dict[str, tuple[str, str]]:
    whole = column.type == "integer"
    example = "1250" if whole else f"1250{mark or '.'}5"
    faults = {
        "spelling": (
            f"is not a {'whole ' if whole else ''}number",
            f"Write it in digits, such as {example}, with no unit or currency sign.",
        ),
        "ambiguous": (
            "can be read two ways: its point or comma could mark either decimals or thousands",
            "Write it with no thousands separator, or have the contract state `decimal_mark`.",
        ),
        "rounded": (
            "is in scientific notation, and may have lost digits",
            "Write it out in full. In a spreadsheet, format the column as Number or Text before saving.",
        ),
        "size": ("is too large to store", "Check that it is the right value for this column."),
    }
    if whole or column.scale == 0:
        return faults | {"places": ("has a fraction, but must be a whole number", "Give a whole number.")}
    most = counted(column.scale or MOST_PLACES, "decimal place")
    return faults | {"places": (f"has more than {most}", f"Round it to {most}.")}
