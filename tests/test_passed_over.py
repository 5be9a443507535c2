"""Rows must not be lost in silence to the choice of a sheet, a list or an element."""

import json

import pytest
from workbooks import write_workbook

import feedgate

CONTRACT = "columns: {code: {}, name: {}, qty: {type: integer}}"
PAIR = "columns: {code: {}, name: {}}"
TABLE = [["code", "name", "qty"], ["A", "x", 1], ["B", "y", 2]]
MISSPELT = [["code", "name", "qyt"], *TABLE[1:]]
RECORD = {"code": "A", "name": "x"}


def rules(result):
    return [finding["rule"] for finding in result.summary()["findings"]]


def message(result):
    return result.summary()["findings"][0]["message"]


@pytest.fixture(params=["one contract", "a folder"])
def contract(request, contracts):
    folder = contracts({"stock": CONTRACT, "towns": "columns: {town: {}, people: {}, area: {}, mayor: {}}"})
    return folder if request.param == "a folder" else folder / "stock.yaml"


@pytest.mark.parametrize("other", [TABLE, MISSPELT, TABLE[1:], [[*row, "more"] for row in TABLE]])
def test_a_second_sheet_of_the_table_is_named(other, contract, tmp_path):
    result = feedgate.check(write_workbook(tmp_path / "book.xlsx", {"Jan": TABLE, "Feb": other}), contract)
    assert (result.summary()["read_as"]["sheet"], rules(result)) == ("Jan", ["unread_sheet"])
    assert '"Feb" was not read' in message(result)


def test_a_hidden_sheet_does_not_stand_in_for_a_faulty_one(contract, tmp_path):
    path = write_workbook(tmp_path / "book.xlsx", {"Old": TABLE, "New": MISSPELT}, hidden=["Old"])
    assert sorted(rules(feedgate.check(path, contract))) == ["missing_column", "unread_sheet"]


def test_a_blank_form_does_not_stand_in_for_a_filled_one(contract, tmp_path):
    result = feedgate.check(write_workbook(tmp_path / "book.xlsx", {"Form": TABLE[:1], "May": TABLE}), contract)
    assert (result.summary()["rows"]["accepted"], rules(result)) == (2, [])


def test_a_sheet_near_another_feed_is_named(contracts, tmp_path):
    folder = contracts({"stock": CONTRACT, "towns": "columns: {town: {}, people: {}, area: {}, mayor: {}}"})
    sheets = {"Stock": TABLE, "Towns": [["town", "people", "size", "head"], ["Bodø", 5, 6, "Li"]]}
    assert "nearest is towns" in message(feedgate.check(write_workbook(tmp_path / "book.xlsx", sheets), folder))


@pytest.mark.parametrize(
    ("content", "rule", "says"),
    [
        ({"senders": [RECORD], "data": []}, "no_rows", ""),
        ({"code": 200, "name": "export", "data": []}, "no_rows", ""),
        ({"data": None, "count": 0}, "no_rows", ""),
        ({"meta": [RECORD], "items": [{"code": "A", "nme": "x"}]}, "missing_column", "nme"),
        ({"code": 200, "name": "export", "data": [{"code": "A", "nme": "x"}]}, "missing_column", "nme"),
        ({"stock": [RECORD], "towns": [{"town": "Bodø"}]}, "several_lists", "towns"),
        ({"code": {"0": "A", "1": "B"}, "name": {"0": "x", "1": None}}, "unreadable", "column by column"),
        ({"code": ["A", "B"], "name": ["x", None]}, "unreadable", "column by column"),
        ({"A": RECORD, "B": RECORD}, "unreadable", "a name of its own"),
        ([{"page": 1, "data": [RECORD]}], "unreadable", '"data"'),
        ({"regions": [{"name": "N", "stock": [RECORD]}]}, "unreadable", '"stock"'),
        ({"columns": ["code", "name"], "data": [["A", "x"]]}, "header_missing", "list of lists"),
        ([RECORD, {"code": "B", "Name": "y"}], "duplicate_column", '"Name"'),
        ("<export><sender><code>A</code><name>x</name></sender><items/></export>", "no_rows", ""),
        ("<export><code>200</code><name>x</name><data/></export>", "no_rows", ""),
        ("<x><sender code='A' name='x'/><s code='B' nme='y'/><s code='C' nme='z'/></x>", "missing_column", "nme"),
        ("<rows><code>A</code><name>x</name><code>B</code><name/></rows>", "unreadable", "no element around"),
    ],
)
def test_what_surrounds_the_records_is_not_taken_for_them(content, rule, says, check, write):
    is_xml = isinstance(content, str)
    result = check(write(content, "data.xml") if is_xml else write(json.dumps(content), "data.json"), PAIR)
    assert (rules(result), says in message(result)) == ([rule], True)


@pytest.mark.parametrize(
    "content", [RECORD | {"data": None}, RECORD | {"items": []}, {"data": [RECORD], "links": [{"rel": "self"}]}]
)
def test_one_record_is_still_read(content, check, write):
    result = check(write(json.dumps(content), "data.json"), PAIR + "\nextra_columns: drop")
    assert (result.accepted.collect().rows(), rules(result)) == ([("A", "x")], [])


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("rows", "rule"),
    [
        ([*TABLE, ["name", "code", "qty"], ["z", "C", 3]], "stray_row"),
        ([["code", "name", "Amounts"], ["", "", "qty"], *TABLE[1:]], "header_split"),
    ],
)
def test_a_second_row_of_names_rejects_the_file(rows, rule, extension, check, write, tmp_path):
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    result = check(write(text) if extension == "csv" else write_workbook(tmp_path / "book.xlsx", rows), CONTRACT)
    assert (result.verdict, rules(result)[0]) == ("rejected", rule)


def test_a_value_that_spells_a_missing_column_is_no_second_header(check):
    assert rules(check("code,name\nqty,\n", CONTRACT)) == ["missing_column"]
