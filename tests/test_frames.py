import gc
import time
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import feedgate
from feedgate import spool

CONTRACT = """
key: [id]
file: {decimal_mark: ','}
columns:
  id: {}
  qty: {type: integer, minimum: 1}
  price: {type: decimal}
  day: {type: date, format: '%d/%m/%Y'}
  at: {type: datetime}
  gift: {type: boolean, true_values: J, false_values: N}
"""
AT = datetime(2026, 3, 1, 10, tzinfo=UTC)
ROWS = [
    {"id": "007", "qty": 1000, "price": 1.125, "day": date(2026, 4, 3), "at": AT, "gift": True},
    {"id": 'a,"b"', "qty": 0, "price": 2.0, "day": None, "at": None, "gift": False},
    {"id": "c ", "qty": None, "price": None, "day": None, "at": None, "gift": None},
]
SOURCES = {
    "dicts": list,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "pandas": pd.DataFrame,
    "pandas with an index": lambda rows: pd.DataFrame(rows).set_index("id"),
    "arrow": pa.Table.from_pylist,
}


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize("kind", SOURCES)
def test_typed_values_are_never_in_doubt(kind, size, check, chunk_size):
    chunk_size(size)
    result = check(SOURCES[kind](ROWS), CONTRACT)
    expected = [("007", 1000, Decimal("1.125"), date(2026, 4, 3), AT, True), ("c", None, None, None, None, None)]
    assert result.accepted.collect().rows() == expected
    assert result.quarantine.collect().rows() == [(2, '"a,""b""",0,2,,,false', ["minimum"])]


def test_text_among_typed_values_is_read_as_text(check):
    rows = [{"n": 1.125}, {"n": "1.125"}, {"n": Decimal("1E+2")}, {"n": float("nan")}, {}]
    result = check(rows, "columns: {n: {type: decimal, decimal_mark: ','}}")
    assert result.accepted.collect()["n"].to_list() == [Decimal("1.125"), 1125, 100, None, None]


def test_a_typed_number_is_no_evidence_of_how_text_is_spelled(check):
    result = check([{"n": 2.5}, {"n": "1.000"}], "columns: {n: {type: decimal}}")
    assert result.findings.select("line", "rule").collect().rows() == [(2, "type")]


def test_duplicates_and_reports(check, tmp_path):
    result = check([{"id": 1, "v": "a"}, {"id": 2}, {"id": 1, "v": "b"}], "columns: {id: , v: }\nkey: id", out=tmp_path)
    assert result.findings.select("line", "rule").collect().rows() == [(1, "unique"), (3, "unique")]
    assert pl.read_parquet(tmp_path / "frame/accepted.parquet").rows() == [("2", None)]


@pytest.mark.parametrize("source", [[], [{}], pl.DataFrame(), pl.DataFrame(schema={"a": pl.String})])
def test_nothing_to_check(source):
    assert [finding["rule"] for finding in feedgate.check(source).summary()["findings"]] == ["no_rows"]


def test_other_sources_are_refused():
    with pytest.raises(feedgate.FeedgateError, match="list of dicts"):
        feedgate.check({"a": [1]})


def test_a_lazy_frame_outlives_its_result_and_then_cleans_up(check, chunk_size, monkeypatch, tmp_path):
    chunk_size(4)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    accepted = check("a,b\nx,y\np,q\nr,s\n").accepted
    gc.collect()
    assert accepted.filter(pl.col("a") != "x").select("b").head(1).collect().rows() == [("q",)]
    assert list(tmp_path.glob("feedgate-*"))
    del accepted
    deadline = time.monotonic() + 10
    while list(tmp_path.glob("feedgate-*")) and time.monotonic() < deadline:
        pl.select(1)  # Polars lets go of a reader that it stopped early at one of its next calls
        gc.collect()
    assert not list(tmp_path.glob("feedgate-*"))


def test_pandas_columns_that_polars_cannot_take():
    frame = pd.DataFrame(
        {"id": [1], "month": pd.period_range("2026-01", periods=1, freq="M"), "mixed": pd.Categorical([1], [1, "a"])}
    )
    assert feedgate.check(frame.set_index("id", drop=False)).accepted.collect().rows() == [("1", "2026-01", "1")]
    with pytest.raises(feedgate.FeedgateError, match="Series"):
        feedgate.check(frame["id"])


@pytest.mark.parametrize("kind", [list, pl.DataFrame])
def test_a_number_in_a_date_column_follows_the_format(kind, check):
    result = check(kind([{"day": 20260102}]), "columns: {day: {type: date, format: '%Y%d%m'}}")
    assert result.accepted.collect().item() == date(2026, 2, 1)
