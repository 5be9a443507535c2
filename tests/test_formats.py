"""One table, saved in every format."""

import csv
import gzip
import json
from datetime import date, datetime
from decimal import Decimal
from xml.sax.saxutils import escape

import polars as pl
import pytest
from workbooks import FORMATS, write_workbook

import feedgate

COLUMNS = {
    "id": {"pattern": r"\d{3}"},
    "name": {"required": True, "max_length": 12},
    "qty": {"type": "integer", "minimum": 1},
    "price": {"type": "decimal", "scale": 2},
    "day": {"type": "date"},
    "seen": {"type": "datetime"},
    "gift": {"type": "boolean"},
    "boss": {},
}
CONTRACT = {"name": "orders", "key": ["id"], "columns": COLUMNS, "references": [{"columns": ["boss"]}]}
DAY, SEEN = date(2026, 4, 3), datetime(2026, 4, 3, 14, 30, 5)
ROWS = [
    ["007", 'Zoë "Z" <&>', 1000, 1.1, DAY, SEEN, True, None],
    ["008", "NA", None, 19.99, None, None, False, "007"],
    ["009", None, 0, 1.999, DAY, SEEN, None, "007"],
    ["010", "far too long a name", 2, 3.0, DAY, SEEN, True, "009"],
    ["011", "twin", 2, 3.0, DAY, SEEN, True, None],
    ["011", "twain", 2, 3.0, DAY, SEEN, True, None],
    ["012", "orphan", 2, 3.0, DAY, SEEN, True, "999"],
]
ACCEPTED = [
    ("007", 'Zoë "Z" <&>', 1000, Decimal("1.10"), DAY, SEEN, True, None),
    ("008", "NA", None, Decimal("19.99"), None, None, False, "007"),
]
FINDINGS = [
    (3, "009", "price", "type", "1.999"),
    (3, "009", "name", "required", ""),
    (3, "009", "qty", "minimum", "0"),
    (4, "010", "name", "max_length", "far too long a name"),
    (4, "010", "boss", "references", "009"),
    (5, "011", "id", "unique", "011"),
    (6, "011", "id", "unique", "011"),
    (7, "012", "boss", "references", "999"),
]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
TEXTS = [list(COLUMNS), *(["" if cell is None else str(cell) for cell in row] for row in ROWS)]


def as_csv(path):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(TEXTS)


def text(content):
    return lambda path: path.write_text(content, encoding="utf-8")


def element(row):
    return "<order>" + "".join(f"<{n}>{escape(cell)}</{n}>" for n, cell in zip(COLUMNS, row, strict=True)) + "</order>"


LINES = "".join(json.dumps(record, default=str) + "\n" for record in RECORDS)
# Each format's writer, and how many lines or rows stand above the first record.
SAVED = {
    "csv": (as_csv, 1),
    "txt": (text("".join("".join(cell.ljust(20) for cell in row) + "\n" for row in TEXTS)), 1),
    "json": (text(json.dumps(RECORDS, default=str)), 0),
    "jsonl": (text(LINES), 0),
    "jsonl.gz": (lambda path: path.write_bytes(gzip.compress(LINES.encode())), 0),
    "xml": (text("\n".join(["<orders>", *map(element, TEXTS[1:]), "</orders>"])), 1),
    "parquet": (pl.DataFrame(RECORDS).write_parquet, 0),
    **dict.fromkeys(FORMATS, (lambda path: write_workbook(path, [["Orders"], [], list(COLUMNS), *ROWS]), 3)),
}


@pytest.mark.parametrize("detected", [False, True], ids=["named", "detected"])
@pytest.mark.parametrize("extension", SAVED)
def test_every_format_gives_the_same_result(extension, detected, contracts, tmp_path):
    save, above = SAVED[extension]
    save(path := tmp_path / f"data.{extension}")
    contract = CONTRACT | {"columns": {name: own | {"width": 20} for name, own in COLUMNS.items()}}
    contract = contract if extension == "txt" else CONTRACT
    if detected:
        contract = contracts({"orders": json.dumps(contract), "other": "columns: {id: {}, colour: {}}"})
    result = feedgate.check(path, contract, out=tmp_path / "out")
    assert pl.read_parquet(tmp_path / "out/data/accepted.parquet").rows() == ACCEPTED
    found = result.findings.select(pl.col("line") - above, "entry", "column", "rule", pl.col("value").fill_null(""))
    assert found.collect().rows() == FINDINGS
    assert "far too long a name" in (tmp_path / "out/data/report.html").read_text(encoding="utf-8")


SHEETS = {
    "Orders": [["order", "town"], [1, "Oslo"], [2, "Rome"]],
    "More orders": [["order", "town"], [3, "Oslo"]],
    "Towns": [["town", "people"], ["Oslo", 5]],
}
FEEDS = {
    "orders": "columns: {order: {}, town: {}}\nreferences: [{columns: town, feed: towns}]",
    "towns": "key: town\ncolumns: {town: {}, people: {}}",
}


def test_the_sheets_of_a_workbook_may_be_related_feeds(contracts, tmp_path):
    path, feeds = write_workbook(tmp_path / "book.xlsx", SHEETS), contracts(FEEDS)
    orders, towns = (result.summary() for result in feedgate.check_all(path, feeds, out=tmp_path / "out"))
    assert [finding["rule"] for finding in orders["findings"]] == ["references", "unread_sheet"]
    assert "More orders" in orders["findings"][1]["message"]
    assert (towns["verdict"], towns["output"]) == ("passed", str(tmp_path / "out/book.towns"))
    assert feedgate.check(path, feeds, sheet="TOWNS").summary()["feed"] == "towns"
    assert [own["rule"] for own in feedgate.check(path, feeds, sheet="Town").summary()["findings"]] == ["missing_sheet"]
