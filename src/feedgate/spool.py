"""Partial results. They stay in memory while they are small, and go to a private temporary folder after that."""

import os
import shutil
import threading
import weakref
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import polars as pl

MEMORY_BYTES = 32 << 20


class Spool:
    """Its folder lasts for as long as anything that it holds is in use."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._numbers = count()
        self._room = MEMORY_BYTES
        self._lock = threading.Lock()

    def scratch(self) -> Path:
        with self._lock:
            if self._folder is None:
                import tempfile

                # Its removal is arranged first, since Ctrl-C can come between any two steps.
                folder = Path(tempfile.gettempdir(), f"feedgate-{os.urandom(8).hex()}")
                self._remove = weakref.finalize(self, _remove, folder, os.getpid())
                self._folder = folder
                folder.mkdir(0o700)
            return self._folder / str(next(self._numbers))

    def close(self) -> None:
        if self._folder:
            self._remove()

    def hold(self, frame: pl.DataFrame) -> "Held":
        size = int(frame.estimated_size()) + 16 * frame.height * frame.width
        with self._lock:
            fits = size < min(self._room, MEMORY_BYTES // 32)
            self._room -= size * fits
        if fits or not frame.height:
            return Held(self, copied(frame), frame.height)
        path = self.scratch()
        frame.write_ipc(path, compression="uncompressed")
        return Held(self, path, frame.height)

    def hold_by_line(self, frame: pl.DataFrame) -> "Held":
        """For a frame whose first column, `line`, ascends. Where it has no gaps, its first value stands for it."""
        if not frame.height or frame["line"][-1] - frame["line"][0] != frame.height - 1:
            return self.hold(frame)
        return _Numbered(self.hold(frame.drop("line")), frame["line"][0], frame.height)


def copied(frame: pl.DataFrame) -> pl.DataFrame:
    """A few rows of text would otherwise keep the whole of their chunk in memory."""
    if not frame.height:
        return frame.schema.to_frame()
    return frame.with_columns(pl.selectors.string() + "") if pl.String in frame.dtypes else frame


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's folder alone
        for _ in range(2):  # a writer that was interrupted as it started may add its file meanwhile
            shutil.rmtree(folder, ignore_errors=True)


class Held:
    def __init__(self, spool: Spool, content: pl.DataFrame | Path, height: int) -> None:
        self._spool = spool
        self._content = content
        self.height = height

    def load(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if isinstance(self._content, Path):
            with self._content.open("rb") as file:
                return pl.read_ipc(file, columns=list(columns) if columns else None)
        return self._content.select(columns) if columns else self._content


class _Numbered(Held):
    def __init__(self, rest: Held, first: int, height: int) -> None:
        self._rest, self._first, self.height = rest, first, height

    def load(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if columns and "line" not in columns:
            return self._rest.load(columns)
        line = pl.int_range(self._first, self._first + self.height, eager=True).alias("line")
        frame = pl.DataFrame([line, *self._rest.load()])
        return frame.select(columns) if columns else frame
