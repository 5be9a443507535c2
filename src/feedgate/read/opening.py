"""Any source to its table."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from feedgate.contract.model import Contract
from feedgate.errors import attempting
from feedgate.read.delimited import Delimited
from feedgate.read.frames import Frame
from feedgate.read.source import Scratch, as_text, stored
from feedgate.read.table import Heading, Place, Refused, Rows, Table
from feedgate.results import Cause
from feedgate.storage import sha256


def path_of(source: Any) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def name_of(source: Any) -> str:
    path = path_of(source)
    if path is None or path == "-":
        return "stdin" if path else "frame"
    # A name that is not valid in the system's encoding would fail in every report.
    return os.fsencode(PurePath(path).name).decode(errors="replace")


def open_table(source: Any, contract: Contract, encoding: str | None, scratch: Scratch, hashed: bool = False) -> Table:
    """`hashed` says that the table's `sha256` will be wanted."""
    path = path_of(source)
    if path is None:
        return Frame(source)

    def opened(trusting: bool) -> Table:
        heading = Heading([], None, {"format": "csv"})
        try:
            text = as_text(original, encoding, scratch, trusting)
            heading = heading._replace(read_as=text.read_as, findings=text.findings)
            return Delimited(original, text, contract, hashed, lambda: opened(trusting=False))
        except UnicodeDecodeError:
            if not trusting:
                raise
            return opened(trusting=False)
        except Refused as refusal:
            return _Unread(original, heading._replace(findings=[*heading.findings, refusal.finding]))

    with attempting(f"read {path}"):
        original = stored(path, scratch)
        return opened(trusting=True)


class _Unread:
    """A file that was refused before its first row."""

    causes: Sequence[Cause] = ()

    def __init__(self, original: Path, heading: Heading) -> None:
        self._original = original
        self.heading = heading

    def sha256(self) -> str:
        return sha256(self._original)

    def chunks(self) -> Iterator[tuple[Place, float, Callable[[], Rows]]]:
        return iter(())

    def reread(self, place: Place, lines: pl.Series | None = None) -> Rows:
        raise LookupError(place)
