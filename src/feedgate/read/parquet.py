"""A Parquet file as a document."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from feedgate.contract.model import Contract
from feedgate.read.naming import refuse_too_wide
from feedgate.read.packing import refuse_expansion
from feedgate.read.sliced import Sliced
from feedgate.read.table import Header, Refused, Table
from feedgate.read.values import Values, flattened
from feedgate.results import rejection
from feedgate.spool import Spool


def open_document(path: Path, _: Spool) -> "Parquet":
    return Parquet(path)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except pl.exceptions.DuplicateError:
        problem = "Two columns have the same name."
        raise Refused(rejection("duplicate_column", problem, "Give each column a name of its own.")) from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # without a number, it is a codec's word for bad bytes
            raise
        if "_interval" in str(error):
            problem = "The Parquet file has a column of the type INTERVAL, which can't be read."
            raise Refused(rejection("unreadable", problem, "Export that column as text or a number.")) from None
        problem = "The Parquet file is damaged, or uses a feature that can't be read."
        raise Refused(rejection("unreadable", problem, "Export it again, or send the table as CSV.")) from None


class Parquet:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._size = file.seek(-4, 2) + 4
            if file.read() != b"PAR1":
                raise Refused(rejection("truncated", "The Parquet file is cut off.", "Send the whole file again."))
        with _reading():
            self._rows = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
            self._empty = self._rows.collect_schema().to_frame()

    def headers(self, contract: Contract) -> Sequence[Header]:
        return [Header([name for name, _ in _columns(self._empty, contract)])]

    def table(self, contract: Contract) -> Table:
        columns = _columns(self._empty, contract)
        refuse_too_wide(len(columns), "Send fewer columns.")
        with _reading():
            height = self._rows.select(pl.len()).collect().item()
        refuse_expansion(height * len(columns), self._size)  # a cell takes at least a byte

        def read(start: int, size: int) -> list[Values]:
            with _reading():
                rows = self._rows.slice(start, size).collect().rechunk()
                if rows.height != size:
                    raise pl.exceptions.ShapeError
            values = [own for _, own in _columns(rows, contract)]
            # A long text that a dictionary holds once can stand in every row.
            texts = [own for own in values if isinstance(own, pl.Series) and own.dtype == pl.String]
            refuse_expansion(sum(int(own.estimated_size()) for own in texts), self._size)
            return values

        return Sliced("parquet", columns, height, read)


def _columns(rows: pl.DataFrame, contract: Contract) -> list[tuple[str, Values]]:
    # pandas stores an index with no name under this one. It is no column of the sender's table.
    kept = (own for own in rows if own.name != "__index_level_0__" or not own.dtype.is_integer())
    return [pair for own in kept for pair in flattened(own.name, own, contract)]
