import io
import random
from datetime import date
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import ean, iban, luhn

from feedgate import spool
from feedgate.gate import casting, duplicates
from feedgate.masks import masked
from feedgate.read import limits
from feedgate.read.dialect import Dialect
from feedgate.rules.digits import is_valid

ENDS = st.sampled_from(["\n", "\n", "\r\n", "\r"])
PIECES = ["a", "é", "7", " ", '"', '""', "\n", "\r\n", "\r", ",", ";", "\t", "\0", "x^", "\\"]


@st.composite
def messy_files(draw):
    dialect = Dialect(draw(st.sampled_from(",;\t|")), draw(st.sampled_from([False, False, False, True])))
    width = draw(st.integers(2, 4))
    text = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
    plain = st.text("ab7 é", max_size=3)
    cell = st.one_of(plain, text, text.map(lambda inside: '"' + inside.replace('"', '""') + '"'))
    full = [st.lists(kind, min_size=width, max_size=width) for kind in (plain, cell)]
    rows = draw(st.lists(st.one_of(*full, st.lists(plain, max_size=5), st.lists(cell, max_size=5)), max_size=12))
    separator, usual = dialect.separator + " " * dialect.spaced, draw(ENDS)
    names = [f"h{position}" for position in range(width)]
    lines = [separator.join(row) + draw(st.one_of(st.just(usual), ENDS)) for row in [names, ["x"] * width, *rows]]
    return dialect, names, "".join(lines).removesuffix(draw(st.sampled_from(["", "\n"])))


def plainly(dialect, width, content):
    """What the `csv` module makes of a file: its rows, and its faulty records."""
    rows, faults = [], []
    for line, _, raw, cells in list(dialect.records(list(io.StringIO(content, newline=""))))[1:]:
        spare = (cell.strip(" \t") for cell in raw.split(dialect.separator))
        if all(not cell or (len(cell) > 1 and cell[0] + cell[1:-1].strip(" \t") + cell[-1] == '""') for cell in spare):
            continue
        if cells is not None and len(cells) == width:
            rows.append((*cells, line))
        else:
            faults.append((line, raw, ["quoting" if cells is None else "field_count"]))
    return rows, faults


@settings(max_examples=settings().max_examples * 2)
@given(messy_files(), st.sampled_from([1, 7, 30, 1000]), st.sampled_from([60, 1 << 20]))
def test_fast_path_agrees_with_the_csv_module(check, chunk_size, monkeypatch, file, size, longest):
    dialect, names, content = file
    chunk_size(size)
    monkeypatch.setattr(limits, "RECORD_BYTES", longest)
    monkeypatch.setattr("feedgate.read.source._refuse_binary", lambda *_: None)
    untouched = ", ".join(f"{name}: {{trim: false}}" for name in names)
    result = check(content, f"columns: {{{untouched}}}", tag=True)
    rows, faults = plainly(dialect, len(names), content)
    assert result.accepted.select(pl.col(names).fill_null(""), "_line").collect().rows() == rows
    assert result.quarantine.collect().rows() == faults


CONTRACT = """
key: [id]
columns:
  id: {type: decimal}
  day: {type: datetime}
  tag: {unique: true, max_length: 2, level: warning}
rules: [{name: small, check: id < 1000}]
"""
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["1", "1.0", "2", "3", "4", "1.000", "1,000", "2,5", "2.25", " 2", "", "x", "Total"]),
        st.sampled_from(["2026-01-05", "03/04/2026", "25/06/2026", "06/25/2026", "2026-01-05T10:00:00Z", "", "x;y"]),
        st.sampled_from(["a", "b", "c ", "e\u0301", "long", '"q\nr"', ""]),
    ),
    max_size=10,
)


@settings(max_examples=settings().max_examples // 3)
@given(ROWS, st.integers(1, 60))
def test_results_do_not_depend_on_chunks(check, chunk_size, monkeypatch, tmp_path, rows, size):
    def everything():
        content = "\n".join(";".join(row) for row in [("id", "day", "tag"), *rows]) + "\n"
        result = check(content, CONTRACT, out=tmp_path / "out")
        summary = result.summary()
        files = {path.name: path for path in (tmp_path / "out/data").iterdir() if path.name != "summary.json"}
        tables = {name: pl.read_parquet(path) for name, path in files.items() if name.endswith("parquet")}
        texts = {name: path.read_text() for name, path in files.items() if name not in tables}
        del summary["sha256"]["outputs"]
        return summary, texts, {name: (table.schema, table.rows()) for name, table in tables.items()}

    chunk_size(1000)
    whole = everything()
    with monkeypatch.context() as patch:
        chunk_size(size)
        patch.setattr(spool, "MEMORY_BYTES", 0)
        patch.setattr(duplicates, "HASHES_AT_ONCE", 3)
        patch.setattr(duplicates, "SUSPECTS_AT_ONCE", 2)
        assert everything() == whole


def test_equal_hashes_alone_are_no_duplicate(check, monkeypatch):
    for module in ("chunk", "duplicates"):
        monkeypatch.setattr(f"feedgate.gate.{module}.key_hash", lambda _: pl.col("line").cast(pl.UInt64) * 0)
    result = check("id\na\nb\na\n", "columns: {id: }\nkey: id")
    assert result.accepted.collect().rows() == [("a",), ("b",)]


@settings(max_examples=30)
@given(st.lists(st.decimals(-(10**15), 10**15, places=2), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_written_numbers_read_back(check, numbers, marks):
    lines = [f"x;{number:,}".translate(str.maketrans(",.", marks)) for number in numbers]
    accepted = check("\n".join(["a;n", *lines]), "columns: {a: , n: {type: decimal}}").accepted.collect()
    assert accepted["n"].to_list() == [Decimal(number) for number in numbers]


@settings(max_examples=30)
@given(st.lists(st.dates(date(1000, 1, 1))), st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%d %b %Y", "%B %d, %Y"]))
def test_written_dates_read_back(check, days, form):
    days = [*days, date(2026, 12, 31)]
    content = "\n".join(["a;day", *(f"x;{day:{form}}" for day in days)])
    assert check(content, "columns: {a: , day: {type: date}}").accepted.collect()["day"].to_list() == days


@given(st.lists(st.none() | st.text("aZ5 é田Ж٣.\0\n")))
def test_masks(texts):
    def shape(text):
        return "".join("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else c for c in text)

    assert masked(pl.Series(texts, dtype=pl.String)).to_list() == [text and shape(text) for text in texts]


@pytest.mark.parametrize(
    ("scheme", "oracle"),
    [("luhn", luhn.is_valid), ("gtin", ean.is_valid), ("iban", lambda text: iban.is_valid(text, check_country=False))],
)
def test_check_digits_agree_with_stdnum(scheme, oracle):
    draw = random.Random(1)
    texts = ["".join(draw.choices("0123456789", k=draw.randint(1, 24))) for _ in range(3000)]
    for start in ("DE", "GB", "NO", "FR", "XX"):
        for digits in texts[:600]:
            account = "WEST" * (start == "GB") + digits
            texts += [start + iban.calc_check_digits(f"{start}00{account}") + account, f"{start}11{account}"]
    got = pl.DataFrame({"text": texts}).select(is_valid(scheme, pl.col("text"))).to_series().to_list()
    assert got == [oracle(text) for text in texts]
    assert sum(got) > 20


@pytest.mark.parametrize("column", ["type: date", "type: datetime", "type: decimal", "type: decimal, scale: 2"])
def test_a_sample_changes_no_result(column, check, monkeypatch):
    usual = "2026-03-01" if "date" in column else "1.25"
    odd = [
        " 1.25",
        "1.255",
        "1.e2",
        "1.5e1",
        "1e-.25",
        "7",
        "",
        "2026-02-30",
        " 2026-03-01",
        "25/12/2026",
        "2026-03-02",
    ]
    content = "\n".join(["a,b", *(f"x,{text}" for text in [usual] * 999 + odd)])

    def results():
        result = check(content, f"columns: {{a: , b: {{{column}}}}}")
        return result.summary(), result.accepted.collect().rows(), result.findings.collect().rows()

    unsampled = results()
    monkeypatch.setattr(casting, "SAMPLED_FROM", 1)
    assert results() == unsampled


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from(["", "1", "2", "x", "y"]), st.sampled_from("12"))))
def test_uniqueness_agrees_with_a_plain_count(check, rows):
    content = "\n".join(",".join(row) for row in [("k", "m", "n"), *rows])
    result = check(content, "columns: {k: {unique: true}, m: {type: integer}, n: {type: integer}}")
    wanted = [
        index + 2
        for index, row in enumerate(rows)
        if row in rows[:index] or any(other[0] == row[0] and other != row for other in rows)
    ]
    assert result.findings.filter(rule="unique").collect()["line"].to_list() == wanted


@pytest.mark.parametrize("last", ["7,5", "7.5"])
def test_what_the_first_rows_settle_changes_no_result(last, check, monkeypatch):
    text = "id;sum\n" + "".join(f"{n};{n},25\n" for n in range(40)) + f"40;1,250\n41;{last}\n"
    results = []
    for rows in (1, 1000):
        monkeypatch.setattr("feedgate.gate.chunk._FORETASTE", rows)
        result = check(text, "columns: {id: {}, sum: {type: decimal}}")
        results.append((result.summary(), result.accepted.collect().rows()))
    assert results[0] == results[1]


@pytest.mark.parametrize("allowed", ["[a, é, '']", "[a, ' b']", "[]"])
def test_the_shortcuts_for_long_columns_change_no_result(allowed, check, monkeypatch):
    cells = ["a", " a", "e\u0301", "é", " b", "b", "", " ", "NA", "x\t"]
    text = "code,sum,day\n" + "".join(f"{cell},{n}.50,2026-01-0{n % 2 + 1}\n" for n, cell in enumerate(cells * 3))
    code = f"{{enum: {allowed}, missing: [NA]}}" if allowed != "[]" else "{}"
    contract = f"columns: {{code: {code}, sum: {{type: decimal, scale: 2}}, day: {{type: date}}}}"
    results = []
    for rows in (1, 1000):
        monkeypatch.setattr("feedgate.gate.casting.SAMPLED_FROM", rows)
        result = check(text, contract)
        results.append((result.summary(), result.accepted.collect().rows(), result.changes.collect().rows()))
    assert results[0] == results[1]
