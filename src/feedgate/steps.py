"""What a contract compiles to. The gate runs these, and knows no kind of rule by name."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, Protocol

import polars as pl

from feedgate.results import Cause

Evidence = frozenset[str]
Sample = Callable[[], pl.Series]  # draws some of a long column's cells


# A cell has three forms. The prefixes also keep users' names apart from the gate's own, and from Polars' wildcards.
def sent(column: str) -> str:
    return f"sent:{column}"


def text(column: str) -> str:
    """The cell after its changes; null when it is empty."""
    return f"text:{column}"


def value(column: str) -> str:
    """The cell after its cast; null when it is empty or the cast failed."""
    return f"value:{column}"


class Change(NamedTuple):
    """Rewrites the text of some columns, but never a text that a strict cast or check takes as it is."""

    rule: str
    columns: tuple[str, ...]
    new: Callable[[pl.Expr], pl.Expr]
    # Cheap, and true at least of every cell that would change. None where the chunk's traits prove that none would.
    suspect: Callable[[pl.Expr, Collection[str]], pl.Expr | None]


class Reading(Protocol):
    """One way to type a column's text. Readings that are equal give equal results."""

    def __hash__(self) -> int: ...

    @property
    def dtype(self) -> pl.DataType: ...

    def quick(self, text: pl.Expr, sample: Sample | None = None) -> pl.Expr:
        """The value of the usual spelling, and null for any text that fails or could be new evidence.

        A sample of a long column may show a quicker way. That can leave more to `careful`, but changes no result.
        """

    def careful(self, texts: pl.LazyFrame) -> pl.LazyFrame:
        """From `text`: its `value`, or its `fault`, and the `evidence` that it gives, as words."""

    def publish(self, value: pl.Series) -> pl.Series:
        """The value as the accepted rows hold it."""

    def settled(self) -> dict[str, Any]:
        """What the evidence decided, for `read_as`."""


class Cast(NamedTuple):
    """Types a column. `read` takes the column's evidence, and whether the source itself typed the cells."""

    column: str
    kind: str  # a cell that the source typed as this kind is taken as it is
    missing: tuple[str, ...]
    read: Callable[[Evidence, bool], Reading] | None  # None for text
    causes: Mapping[str, Cause]  # by the `fault` of a reading
    detail: pl.Expr | None
    strict: bool  # its quick reading takes only ASCII text with no white space around it


class Check(NamedTuple):
    """A row fails where `fails` is true and, if there is one, the costlier `confirm` is true too."""

    cause: Cause
    fails: pl.Expr
    reads: tuple[str, ...]
    own: bool = True  # a check of one column's cell, as against a rule about the row
    confirm: pl.Expr | None = None
    detail: pl.Expr | None = None
    strict: bool = False  # it reads one column of text, and passes only texts that need no cleaning


class Unique(NamedTuple):
    columns: tuple[str, ...]
    conflict: Cause  # rows share the values and differ elsewhere
    copy: Cause  # a row repeats an earlier one in every cell
    detail: pl.Expr | None = None


class Link(NamedTuple):
    """The values of `columns` must stand together in the columns `to` of an accepted row."""

    columns: tuple[str, ...]
    to: tuple[str, ...]
    unknown: Cause  # no row has them
    refused: Cause  # only a row that was not accepted has them
    detail: pl.Expr | None = None


class Plan(NamedTuple):
    changes: tuple[Change, ...] = ()
    casts: tuple[Cast, ...] = ()
    checks: tuple[Check, ...] = ()
    uniques: tuple[Unique, ...] = ()
    key: tuple[str, ...] = ()
    sensitive: frozenset[str] = frozenset()
    links: tuple[Link, ...] = ()
    offers: tuple[tuple[str, ...], ...] = ()  # the columns that links, here or in other feeds, lead to

    @property
    def linked(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys([*(link.columns for link in self.links), *self.offers]))

    @property
    def causes(self) -> list[Cause]:
        return [
            *(cause for cast in self.casts for cause in cast.causes.values()),
            *(check.cause for check in self.checks),
            *(cause for unique in self.uniques for cause in (unique.conflict, unique.copy)),
            *(cause for link in self.links for cause in (link.unknown, link.refused)),
        ]

    def without(self, absent: Collection[str], missing: Collection[str]) -> "Plan":
        """The plan for a file that lacks the columns `absent`, of which it had to have those `missing`."""
        checks = (c for c in self.checks if not any(name in (absent if c.own else missing) for name in c.reads))
        return self._replace(checks=tuple(checks))
