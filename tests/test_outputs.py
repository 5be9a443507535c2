import csv
import hashlib
import json
import os

import polars as pl
import pytest

import feedgate
from feedgate import FeedgateError

CONTRACT = "key: [id]\ncolumns: {id: , size: {enum: [big, small]}, note: {max_length: 3, level: warning}}"
CONTENT = 'id,size,note\r\n1, big ,\r\n2,"HUGE\r\n!",x\r\n3,small, long\r\n4\r\n'


def snapshot(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("size", [1, 1000])
def test_every_output(check, chunk_size, tmp_path, size):
    chunk_size(size)
    result = check(CONTENT, CONTRACT, out=tmp_path / "out")
    folder = tmp_path / "out/data"
    assert pl.read_parquet(folder / "accepted.parquet").rows() == [("1", "big", None), ("3", "small", "long")]
    assert pl.read_parquet(folder / "quarantine.parquet").to_dicts() == [
        {"line": 3, "raw": '2,"HUGE\r\n!",x', "rules": ["enum"]},
        {"line": 6, "raw": "4", "rules": ["field_count"]},
    ]
    assert pl.read_parquet(folder / "changes.parquet").to_dicts() == [
        {"line": 2, "entry": "1", "column": "size", "rule": "trim", "old": " big ", "new": "big"},
        {"line": 5, "entry": "3", "column": "note", "rule": "trim", "old": " long", "new": "long"},
    ]
    with open(folder / "findings.csv", newline="", encoding="utf-8") as file:
        assert [row[:7] for row in csv.reader(file)] == [
            ["line", "entry", "column", "rule", "level", "value", "mask"],
            ["3", "2", "size", "enum", "error", "HUGE\r\n!", "AAAA\r\n!"],
            ["5", "3", "note", "max_length", "warning", " long", " aaaa"],
            ["6", "", "", "field_count", "error", "4", "9"],
        ]
    summary = json.loads((folder / "summary.json").read_text())
    assert summary == result.summary()
    assert summary["rows"] == dict.fromkeys(summary["rows"], 0) | {"read": 4, "accepted": 2, "quarantined": 2}
    assert summary["changes"] == [
        {"rule": "trim", "column": "size", "count": 1, "rescued": 1},
        {"rule": "trim", "column": "note", "count": 1, "rescued": 0},
    ]
    digests = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in tmp_path.rglob("*.*")}
    del digests["summary.json"]
    wanted = {"input": digests.pop("data.csv"), "contract": digests.pop("contract.yaml"), "outputs": digests}
    assert summary["sha256"] == wanted


def test_a_row_that_is_quarantined_later_was_not_rescued(check):
    result = check("id,size,note\n1, big,a\n1,big,b\n2, big,c\n", CONTRACT)
    assert result.summary()["changes"] == [{"rule": "trim", "column": "size", "count": 2, "rescued": 1}]


def test_lines_left_out_are_counted_and_recorded(check):
    result = check("a,b\nx,1\nTotal,1\n", "columns: {a: , b: }\nfile: {leave_out: {first_cell: Total}}")
    assert result.summary()["rows"].items() >= {"read": 2, "accepted": 1, "deleted": 1}.items()
    assert result.changes.collect().rows() == [(3, None, None, "leave_out", "Total,1", None)]


def test_csv_with_tags(check, tmp_path):
    check(CONTENT, CONTRACT, out=tmp_path, format="csv", tag=True)
    delivery = hashlib.sha256(CONTENT.encode()).hexdigest()[:16]
    assert (tmp_path / "data/accepted.csv").read_text().splitlines() == [
        "id,size,note,_delivery,_line,_warnings",
        f"1,big,,{delivery},2,",
        f"3,small,long,{delivery},5,max_length",
    ]


def test_every_bad_row_is_kept_and_the_report_says_that_it_samples(check, tmp_path):
    result = check("n\n1\n" + "x\n" * 1500, "columns: {n: {type: integer}}", out=tmp_path)
    assert result.quarantine.collect().height == pl.read_csv(tmp_path / "data/findings.csv").height == 1500
    for name in ("report.md", "report.html"):
        assert "the first 1,000 of 1,500" in (tmp_path / "data" / name).read_text(encoding="utf-8")


def test_a_rerun_replaces_the_result_and_nothing_else(check, tmp_path):
    check(CONTENT, CONTRACT, out=tmp_path / "out")
    (tmp_path / "out/data/notes.txt").write_text("mine")
    result = check("id,size\n1,big\n", CONTRACT, out=tmp_path / "out")
    assert result.summary()["rows"]["withheld"] == 1
    assert os.listdir(tmp_path / "out") == ["data"]
    assert not (tmp_path / "out/data/accepted.parquet").exists()
    assert (tmp_path / "out/data/notes.txt").read_text() == "mine"


def test_another_folder_is_left_alone(check, write, tmp_path):
    write("mine", "data/report.md")
    with pytest.raises(FeedgateError, match="not an earlier result"):
        check(CONTENT, out=tmp_path)
    assert os.listdir(tmp_path / "data") == ["report.md"]


def test_the_input_is_never_replaced(write, tmp_path):
    feedgate.check(write(CONTENT, "findings.csv"), out=tmp_path / "out")
    with pytest.raises(FeedgateError, match="replace the input"):
        feedgate.check(tmp_path / "out/findings/findings.csv", out=tmp_path / "out")


@pytest.mark.parametrize(
    ("call", "failing"),
    [("Path.write_text", n) for n in range(3)] + [("Path.rename", n) for n in range(2)] + [("Path.mkdir", 1)],
)
def test_a_failed_write_leaves_the_earlier_result(call, failing, check, monkeypatch, tmp_path):
    check(CONTENT, CONTRACT, out=tmp_path / "out")
    before, calls = snapshot(tmp_path / "out"), iter(range(99))
    real = getattr(type(tmp_path), call.partition(".")[2])

    def flaky(path, *arguments, **options):
        if path.is_relative_to(tmp_path / "out") and next(calls) == failing:
            raise OSError(28, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(f"pathlib.{call}", flaky)
    with pytest.raises(FeedgateError, match="No space left"):
        check("a\nb\n", out=tmp_path / "out")
    assert snapshot(tmp_path / "out") == before


def test_a_file_that_changes_meanwhile_is_an_error(write):
    from contextlib import nullcontext

    from feedgate.batch.checker import Checker

    path = write("a\nb\n")
    checker = Checker(None, out=None, format="parquet", tag=False, encoding=None, sheet=None, feed=None, keep=False)
    [error] = checker.results([path], lambda _: nullcontext(lambda _: path.write_text("a\nb\nc\n")))
    assert isinstance(error, FeedgateError)
    assert "changed while" in str(error)


def test_a_rule_that_crashes_is_an_error_and_not_a_result(check, tmp_path):
    with pytest.raises(FeedgateError, match="The rule mine could not run"):
        check("a\nx\n", "columns: {a: }\nrules: [{name: mine, check: CAST(a AS int) > 0}]", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "stem"), [("a.b.CSV.gz", "a.b"), ("a.gz", "a"), ("a.20260101", "a.20260101"), ("...csv", "...csv")]
)
def test_stem(name, stem, write, tmp_path):
    assert feedgate.check(write("a\nb\n", name), out=tmp_path / "o").summary()["output"] == str(tmp_path / "o" / stem)
