"""What every reader gives the gate."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import polars as pl

from feedgate.contract.model import Contract
from feedgate.results import Cause, FileFinding, rejection

Result = TypeVar("Result")

# Traits: what a cheap test has proved of every cell in a chunk.
ASCII = "ascii"
NULLED = "nulled"  # an empty cell is null, and was empty text in the source

# What a source's own types say that a cell is. Its text then has a decimal point, or is ISO 8601, `true` or `false`.
KIND = pl.Enum(["number", "moment", "boolean"])


class Refused(Exception):
    """The file can't be read any further."""

    def __init__(self, finding: FileFinding) -> None:
        super().__init__(finding)
        self.finding = finding


def empty_file() -> Refused:
    return Refused(rejection("empty_file", "The file is empty.", "Export it again, with its data."))


class Restart(Exception):
    """What was read so far is void. Start again with this table."""

    def __init__(self, table: "Table") -> None:
        self.table = table


class Stray(NamedTuple):
    """Rows that have a row's shape but look like something else."""

    error: Cause
    warning: Cause
    rows: pl.DataFrame  # line, label


class Flaw(NamedTuple):
    """A fault that the source itself shows in a cell. It stands for every other finding about that cell."""

    position: int
    rule: str
    problem: str  # follows the column's name
    fix: str


class Rows(NamedTuple):
    """One chunk. Each record in it is blank, or stands in just one of `cells`, `unparsed` and `left_out`."""

    cells: pl.DataFrame  # line, and a column of text for each position, named "0", "1", ...
    records: int
    blank: int = 0
    unparsed: Sequence[tuple[Cause, pl.DataFrame]] = ()  # line, raw, detail
    left_out: pl.DataFrame | None = None  # line, raw
    doubts: Sequence[tuple[Cause, pl.DataFrame]] = ()  # line, detail: warnings about rows in `cells`
    strays: Sequence[Stray] = ()
    traits: Collection[str] = ()
    typed: Mapping[int, pl.Series | str] = {}  # by position: the KIND of each cell (null for text), or of them all
    raw: pl.Expr = pl.col("raw")  # a row of `cells` as it came
    flaws: Mapping[Flaw, pl.Series] = {}  # the lines that have each


class Place(NamedTuple):
    """Where a chunk lies in its source, in the source's own units, and the lines that it covers."""

    offset: int
    size: int
    line: int
    lines: int


class Heading(NamedTuple):
    """What the top of a source says."""

    names: Sequence[str]
    line: int | None
    read_as: Mapping[str, Any]
    findings: Sequence[FileFinding] = ()
    evidence: frozenset[str] = frozenset()  # what the format says about every column
    named: bool = True  # false when the header is missing, and `names` only holds places
    garbled: bool = False  # some bytes could not be decoded
    flaws: Sequence[Flaw] = ()  # every one that its chunks can give


class Table(Protocol):
    """A record's `line` is its number, which ascends. `read_as["numbered_by"]` says `row` or `record` if it is one."""

    heading: Heading

    @property
    def causes(self) -> Sequence[Cause]:
        """Every cause that its chunks can give."""

    def sha256(self) -> str | None:
        """Of the bytes as they were delivered, if reading has given it for nothing."""

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        """Each chunk's place, the share of the source that ends with it, and the work that any thread can do."""

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        """A chunk again, or only the records that start on some of its lines."""


def restarting(table: Table, work: Callable[[Table], Result]) -> Result:
    while True:
        try:
            return work(table)
        except Restart as restart:
            table = restart.table


class Header(NamedTuple):
    names: Sequence[str]
    sheet: str | None = None
    hidden: bool = False
    has_rows: bool = True


class Document(Protocol):
    """A file of a known format. It keeps no file open between calls, and either call may raise `Refused`."""

    def headers(self, contract: Contract) -> Sequence[Header]:
        """Of each table in it, found cheaply. The contract lists the columns of every feed that it might be."""

    def table(self, contract: Contract) -> Table: ...
