import csv
import io

import polars as pl
import pytest
from cases import CASES, CELLS, FAILS, RULE_COLUMNS, RULE_FILE, RULES


@pytest.mark.parametrize("whole", [True, False], ids=["whole", "chunked"])
@pytest.mark.parametrize("name", CASES)
def test_delivery(name, whole, check, chunk_size, tmp_path):
    case = CASES[name]
    if not whole:
        chunk_size(max(1, len(case.content) // 20))
    result = check(case.content, case.contract, out=tmp_path / "out")
    findings = result.findings.collect()
    assert findings.select("line", "rule").rows() == case.findings
    assert result.verdict == case.verdict
    assert case.says in " ".join(findings["message"])
    assert result.summary()["read_as"].items() >= case.read_as.items()
    accepted = result.accepted.collect()
    assert case.accepted is None or accepted.rows() == case.accepted
    rows = result.summary()["rows"]
    assert (rows["accepted"], rows["quarantined"]) == (accepted.height, result.quarantine.collect().height)
    if case.verdict != "rejected":
        assert pl.read_parquet(tmp_path / "out/data/accepted.parquet").equals(accepted)


@pytest.mark.parametrize(("column", "cells"), CELLS, ids=[column for column, _ in CELLS])
def test_cells(column, cells, check):
    content = io.StringIO()
    csv.writer(content).writerows([("text", "cell"), *((f"<{text}>", text) for text in cells)])
    result = check(content.getvalue(), f"columns: {{text: {{normalise: false}}, cell: {{{column}}}}}\nkey: text")
    got = dict(result.accepted.collect().rows()) | dict(result.findings.select("entry", "rule").collect().rows())
    assert got == {f"<{text}>": value for text, value in cells.items()}
    assert result.findings.collect().height == sum(isinstance(value, FAILS) for value in cells.values())


@pytest.mark.parametrize("rule", RULES)
def test_rule(rule, check):
    result = check(RULE_FILE, f"{RULE_COLUMNS}rules: [{{name: mine, {rule}}}]")
    assert result.findings.select("line", "rule").collect().rows() == [(line, "mine") for line in RULES[rule]]


def test_nanoseconds_are_kept(check):
    result = check("at\n2026-03-01 10:00:00\n2026-03-01 10:00:00.1234567\n", "columns: {at: {type: datetime}}")
    assert result.accepted.collect()["at"].dt.nanosecond().to_list() == [0, 123_456_700]


def test_values_from_files(check, write):
    write("\ufeffGB\r\n\r\n NO \r\n", "countries.txt")
    write("Name;Code\nTest;XX\n", "banned.csv")
    contract = "columns: {a: {enum: {file: countries.txt}}, b: {forbidden: {file: banned.csv, column: code}}}"
    result = check("a,b\nGB,Test\nNO,XX\nFR,x\n", contract)
    assert result.findings.select("line", "rule").collect().rows() == [(3, "forbidden"), (4, "enum")]
