"""Write the accepted rows while later chunks are still being checked, in the hope that nothing will overturn them.

A duplicate or new evidence can do that. The file then serves as a spool, and the real one is written from it.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from queue import Full, Queue
from typing import BinaryIO, NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from feedgate.spool import Spool

_GROUP_CELLS = 1_750_000  # in a row group, which the writer holds whole


class Written(NamedTuple):
    """Some of an early file's rows."""

    file: "EarlyFile"
    start: int
    height: int

    def load(self) -> pl.DataFrame:
        return pl.scan_parquet(self.file.whole(), glob=False).slice(self.start, self.height).collect()


class EarlyFile:
    def __init__(self, spool: Spool, schema: pl.Schema) -> None:
        self._spool = spool
        self._path: Path = spool.scratch()
        self.schema = schema
        self.height = 0
        self._queue: Queue[pl.DataFrame | None] = Queue(1)
        pool = ThreadPoolExecutor(2)
        self._writing = pool.submit(self._write, self._path.open("wb"))
        self.sha256 = pool.submit(self._digest)
        pool.shutdown(wait=False)

    def _write(self, file: BinaryIO) -> None:
        with file:
            write_parquet(register_io_source(self._batches, schema=self.schema), file)

    def _digest(self) -> str:
        """Parquet is only appended to, so this follows the writer, and little is left to do when that ends."""
        digest, buffer, whole = hashlib.sha256(), memoryview(bytearray(1 << 20)), False
        with self._path.open("rb", buffering=0) as file:
            while not whole:
                whole = bool(wait([self._writing], timeout=0.05).done)
                while size := file.readinto(buffer):
                    digest.update(buffer[:size])
        return digest.hexdigest()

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
        """No more rows will come. The last are written while the caller goes on."""
        self._send(None)

    def whole(self) -> Path:
        self._writing.result()
        return self._path


def write_parquet(rows: pl.LazyFrame, target: Path | BinaryIO) -> None:
    group = min(max(_GROUP_CELLS // max(1, len(rows.collect_schema())), 10_000), 250_000)
    try:
        rows.sink_parquet(target, compression="snappy", row_group_size=group)
    except pl.exceptions.ComputeError as error:
        # Polars reports a full disk as a fault in the file's format.
        if refusal := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(refusal[1]), os.strerror(int(refusal[1]))) from error
        raise
