import io
import random
import uuid
from datetime import date
from decimal import Decimal

import polars as pl
import pytest

import feedgate


def saved(frame, **options):
    buffer = io.BytesIO()
    pl.DataFrame(frame).write_parquet(buffer, **options)
    return buffer.getvalue()


def rules(result):
    return [finding["rule"] for finding in result.summary()["findings"]]


@pytest.mark.parametrize("size", [1, 1000])
def test_values_stay_exact_and_findings_count_rows(size, write, chunk_size):
    chunk_size(size)
    big = Decimal("12345678901234567890.123")
    rows = {"id": [2**62, 2, 2], "sum": [big, Decimal("1.000"), None], "day": [date(2026, 4, 3)] * 3}
    contract = {
        "key": "id",
        "columns": {"id": {"type": "integer"}, "sum": {"type": "decimal"}, "day": {"type": "date"}},
    }
    result = feedgate.check(write(saved(rows, row_group_size=2), "x[1].parquet"), contract)
    assert result.accepted.collect().rows() == [(2**62, big, date(2026, 4, 3))]
    assert result.findings.select("line", "rule").collect().rows() == [(2, "unique"), (3, "unique")]
    assert "See row 3." in result.findings.collect()["message"][0]


NESTED = [{"id": 1, "to": {"city": "Oslo", "geo": {"lat": 59.9}}, "tags": ["a"]}, {"id": 2, "to": None, "tags": []}]


@pytest.mark.parametrize("kind", ["parquet", "frame", "dicts"])
def test_nested_fields_have_dotted_names(kind, write):
    source = {"parquet": write(saved(NESTED), "a.parquet"), "frame": pl.DataFrame(NESTED), "dicts": NESTED}[kind]
    assert feedgate.check(source).accepted.collect().to_dicts()[0] == {
        "id": "1",
        "to.city": "Oslo",
        "to.geo.lat": "59.9",
        "tags": '["a"]',
    }
    whole = feedgate.check(source, {"columns": {"to.geo": {}}, "extra_columns": "drop"})
    assert whole.accepted.collect().rows() == [('{"lat":59.9}',), (None,)]


def test_bytes_that_are_not_text_are_a_finding(write):
    result = feedgate.check(write(saved({"a": [b"ok", b"\xff"]}), "a.parquet"), {"columns": {"a": {}}})
    assert result.findings.select("line", "rule", "value").collect().rows() == [(2, "encoding", "\\xff")]


def test_faults_of_the_whole_file(write):
    whole = saved({"a": range(100)})
    assert rules(feedgate.check(write(whole[:-20], "a.parquet"))) == ["truncated"]
    assert rules(feedgate.check(write(whole[:30] + whole[-8:], "a.parquet"))) == ["unreadable"]
    assert rules(feedgate.check(write(saved(pl.DataFrame(schema={"a": pl.Int8})), "a.parquet"))) == ["no_rows"]
    assert rules(feedgate.check(write(whole, "a.csv"))) == ["file_type"]
    assert feedgate.check(write("PAR1,PAR2\nx,y\n")).verdict == "passed"


def test_a_small_file_that_stands_for_a_vast_one_is_refused(write):
    vast = pl.select(a=pl.repeat("x" * 100_000, 2000))
    result = feedgate.check(write(saved(vast, statistics=False), "a.parquet"))
    assert "unpacks to more" in result.summary()["findings"][0]["message"]


def test_damage_anywhere_is_a_result(write):
    whole, dice = saved({"a": range(50), "b": ["x", "y"] * 25}), random.Random(1)
    verdicts = set()
    for _ in range(40):
        at = dice.randrange(5, len(whole) - 8)
        verdicts.add(feedgate.check(write(whole[:at] + b"\xff\x00\xff" + whole[at + 3 :], "a.parquet")).verdict)
    assert "rejected" in verdicts


def test_uuids_and_text_of_their_length(check, write):
    key = uuid.UUID("57f41fb7-b3c3-4724-952b-0123456789ab")
    content = saved({"key": [key.bytes, None], "text": [b"sixteen letters.", None]})
    assert check(write(content, "data.parquet")).accepted.collect().row(0) == (str(key), "sixteen letters.")


def test_many_equal_dates(check, write):
    days = [date(2026, 1, 1 + n % 3) if n % 7 else None for n in range(2000)]
    result = check(write(saved({"day": days, "n": range(2000)}), "data.parquet"), "columns: {day: {type: date}, n: {}}")
    assert result.accepted.collect()["day"].to_list() == days
