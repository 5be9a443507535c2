"""Write the accepted rows while later chunks are still being checked, in the hope that nothing will overturn them.

A duplicate or new evidence can do that. The file then serves as a spool, and the real one is written from it.
"""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Full, Queue
from typing import NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from feedgate.spool import Spool
from feedgate.storage import sha256


class Written(NamedTuple):
    """Some of an early file's rows."""

    file: "EarlyFile"
    start: int
    height: int

    def load(self) -> pl.DataFrame:
        return pl.scan_parquet(self.file.path, glob=False).slice(self.start, self.height).collect()


class EarlyFile:
    def __init__(self, spool: Spool, schema: pl.Schema) -> None:
        self._spool = spool
        self.path: Path = spool.scratch()
        self.schema = schema
        self.height = 0
        self._queue: Queue[pl.DataFrame | None] = Queue(1)
        pool = ThreadPoolExecutor(1)
        self._writing = pool.submit(write_parquet, register_io_source(self._batches, schema=schema), self.path)
        self.sha256 = pool.submit(sha256, self.path)
        pool.shutdown(wait=False)

    def _batches(self, *_: object) -> Iterator[pl.DataFrame]:
        while (rows := self._queue.get()) is not None:
            yield rows

    def _send(self, rows: pl.DataFrame | None) -> None:
        while not self._writing.done():
            with suppress(Full):
                self._queue.put(rows, timeout=0.1)
                return
        with suppress(Full):
            self._queue.put_nowait(None)  # the writer has failed, but its reader may still be waiting
        self._writing.result()

    def add(self, rows: pl.DataFrame) -> Written:
        self._send(rows)
        self.height += rows.height
        return Written(self, self.height - rows.height, rows.height)

    def close(self) -> None:
        self._send(None)
        self._writing.result()


def write_parquet(rows: pl.LazyFrame, path: Path) -> None:
    try:
        rows.sink_parquet(path, compression="snappy")
    except pl.exceptions.ComputeError as error:
        # Polars reports a full disk as a fault in the file's format.
        if refusal := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(refusal[1]), os.strerror(int(refusal[1]))) from error
        raise
