import random
import re
import struct
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from workbooks import FORMATS, Error, Formatted, Formula, parts_of, write_ods, write_workbook, write_zip
from xlwt.CompoundDoc import XlsDoc

from feedgate.read.sheets import markup, tabling, xls

SHEET = "xl/worksheets/sheet1.xml"
PEOPLE = [["id", "name", "age"], ["a", "Ann", 31], ["b", "Bob", 45]]
OF_PEOPLE = "columns: {id: {required: true}, name: {required: true}, age: {type: integer}}\n"
AB = "columns: {a: {trim: false}, b: {trim: false}}"


@pytest.fixture(params=FORMATS)
def book(request, tmp_path):
    return lambda rows, **options: write_workbook(tmp_path / f"data.{request.param}", rows, **options)


@pytest.fixture
def small_blocks(monkeypatch):
    for module, names in ((markup, "FIRST_BYTES BLOCK_BYTES"), (xls, "FIRST_RECORDS BLOCK_RECORDS")):
        for name in names.split():
            monkeypatch.setattr(module, name, 9000 if module is markup else 300)
    monkeypatch.setattr(tabling, "CHUNK_CELLS", 200)


def rows_of(result):
    return result.accepted.collect().rows()


def found(result):
    return sorted((own["rule"], own["level"], own["lines"]) for own in result.summary()["findings"])


def refusal(result):
    assert result.verdict == "rejected"
    [finding] = [own for own in result.summary()["findings"] if own["level"] == "error"]
    return f"{finding['rule']}: {finding['message']}"


def edited(path, name, edit):
    parts = parts_of(path)
    return write_zip(path, parts | {name: edit(parts[name].decode())})


def xlsx_with(tmp_path, rows, strings=""):
    """Below the header a, b."""
    path = tmp_path / "data.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_row(0, 0, ["a", "b"])
    edited(path, "xl/sharedStrings.xml", lambda xml: xml.replace("</sst>", f"{strings}</sst>"))
    return edited(path, SHEET, lambda xml: xml.replace("</sheetData>", f"{rows}</sheetData>"))


def ods_with(tmp_path, rows):
    """Below the header a, b. `row`, `cell` and `p` stand for their long names."""
    rows = f"<row><cell><p>a</p></cell><cell><p>b</p></cell></row>{rows}"
    rows = re.sub(r"<(/?)p>", r"<\1text:p>", re.sub(r"<(/?)(row|cell)\b", r"<\1table:table-\2", rows))
    rows = re.sub(r" (rows|columns)=", r" table:number-\1-repeated=", rows)
    return write_ods(tmp_path / "data.ods", f'<table:table table:name="S">{rows}</table:table>')


VALUES = [
    ("string", 731, "731"),
    ("string", 0.1 + 0.2, "0.3"),
    ("string", 1.5e-7, "0.00000015"),
    ("string", 123456789012345, "123456789012345"),
    ("string", -1234.57, "-1234.57"),
    ("string", True, "true"),
    ("string", date(2026, 3, 1), "2026-03-01"),
    ("string", datetime(2026, 3, 1), "2026-03-01"),
    ("string", timedelta(hours=36, seconds=5), "36:00:05"),
    ("string", "=1+1 <&> _x41_ é😀\nb", "=1+1 <&> _x41_ é😀\nb"),
    ("string", "#N/A", "#N/A"),
    *(
        ("string", Formatted(value, code, shown), (*plain, shown)[0])
        for value, code, shown, *plain in [
            (731, "00000", "00731"),
            (1.5, "0.00", "1.50"),
            (1.567, "0.00", "1.57", "1.567"),
            (0.125, "0.0%", "12.5%"),
            (-1234567, "#,##0", "-1,234,567"),
            (-5, "0.0;(0.0)", "(5.0)"),
            (-5, "0.0;[Red]0.0", "-5.0"),
            (0, '0.0;(0.0);"-"', "-", "0"),
            (12, '"days "000', "days 012"),
            (12.5, "#,##0.00\\ [$€-407]", "12.50 €"),
            (5551234, "000\\-0000", "555-1234"),
            (1200, "0.00E+00", "1.20E+03", "1200"),
            (0.5, "# ?/?", "1/2", "0.5"),
        ]
    ),
    ("integer", Formatted(731, "00000", "00731"), 731),
    ("decimal", Formatted(0.125, "0.0%", "12.5%"), Decimal("0.125")),
    ("decimal", 1.1 * 3, Decimal("3.3")),
    ("decimal, decimal_mark: ','", 1.234, Decimal("1.234")),
    ("number", 0.1234567890123456, 0.1234567890123456),
    ("boolean", False, False),
    ("date, format: '%d/%m/%Y'", date(2026, 3, 4), date(2026, 3, 4)),
    ("datetime", datetime(2026, 3, 1), datetime(2026, 3, 1)),
    ("datetime", datetime(2026, 3, 1, 23, 59, 59), datetime(2026, 3, 1, 23, 59, 59)),
    ("time", time(8, 30), time(8, 30)),
    ("time", time(0), time(0)),
]


@pytest.mark.parametrize("from_1904", [False, True])
def test_values(book, check, from_1904):
    names = [f"c{n}" for n in range(len(VALUES))]
    contract = "columns:\n" + "".join(f"  c{n}: {{type: {kind}}}\n" for n, (kind, _, _) in enumerate(VALUES))
    result = check(book([names, [value for _, value, _ in VALUES]], from_1904=from_1904), contract)
    assert found(result) == []
    assert list(rows_of(result)[0]) == [value for _, _, value in VALUES]


@pytest.mark.parametrize("name", ["data.xlsx", "data.xls"])
def test_serial_numbers(tmp_path, check, name):
    rows = [["day"], *([Formatted(serial, "d mmm yy", "")] for serial in (59, 60.5, 61, 44620, -3, 1e12))]
    contract = "columns: {day: {type: date}}"
    result = check(write_workbook(tmp_path / name, rows), contract)
    assert rows_of(result) == [(date(1900, 2, 28),), (date(1900, 3, 1),), (date(2022, 2, 28),)]
    assert found(result) == [("cell_error", "error", [3]), ("cell_error", "error", [6, 7])]
    assert rows_of(check(write_workbook(tmp_path / name, rows, from_1904=True), contract))[-1] == (date(2026, 3, 1),)


def test_cells_that_the_spreadsheet_has_spoilt(book, check):
    rows = [["c", Error("#DIV/0!"), 1], ["d", "Di", Formula("1+1")], [4111111111111110, "Ed", 2], [Formula("2+2")]]
    result = check(book(PEOPLE + rows), OF_PEOPLE)
    findings = result.findings.collect().filter(rule="cell_error").select("line", "column", "value").rows()
    assert findings == [(4, "name", "#DIV/0!"), (5, "age", None), (6, "id", "4111111111111110"), (7, "id", None)]
    assert result.summary()["rows"]["quarantined"] == 4
    assert found(check(book(PEOPLE + rows[:1]))) == [("cell_error", "warning", [4])]
    assert refusal(check(book([[Error("#REF!")], [Error("#N/A")]]))).startswith("header_missing")


def test_a_zero_that_stands_in_for_a_result(tmp_path, check):
    with xlsxwriter.Workbook(path := tmp_path / "data.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", "=1+1"])
        sheet.write_formula(2, 0, "=2+2", None, 4)
        sheet.write_formula(3, 0, '="x"', None, "x")
    result = check(path, "columns: {a: {}}")
    assert (found(result), rows_of(result)) == ([("cell_error", "error", [2])], [("4",), ("x",)])


@pytest.mark.parametrize("contract", [None, OF_PEOPLE])
def test_the_table_is_found_under_titles(book, check, contract):
    table = [[None, None, *row] for row in PEOPLE]
    result = check(book([["Staff list"], [], *table[:2], [], [None, None, " "], table[2]]), contract)
    facts = {"sheet": "Sheet1", "numbered_by": "row", "header_line": 3, "title_lines": 1, "blank_lines": 3}
    assert facts.items() <= result.summary()["read_as"].items()
    assert (found(result), result.accepted.collect().columns, len(rows_of(result))) == ([], PEOPLE[0], 2)


def test_a_row_above_the_header_is_not_a_title(book, check):
    assert refusal(check(book([PEOPLE[1], PEOPLE[0], PEOPLE[2]]), OF_PEOPLE)).startswith("header_not_first")


def test_a_remark_beside_a_list_is_not_its_header(book, check):
    rows = [["town"], *([f"Town {letter}"] for letter in "ABCDEFGH"), ["Oslo", None, "check this"], ["Bergen"]]
    assert len(rows_of(check(book(rows)))) == 10


def test_values_beside_the_header_are_kept(book, check, small_blocks):
    rows = [[None, f"id{n}", "Ann", n] for n in range(450)]
    rows[400] = ["left", "x", "Bob", 1, None, "right"]
    result = check(book([[None, *PEOPLE[0]], *rows]), OF_PEOPLE)
    assert found(result) == [("extra_column", "warning", [1])]
    assert rows_of(result)[399:401] == [("id399", "Ann", 399, "", ""), ("x", "Bob", 1, "left", "right")]


def test_no_header(book, check):
    contract = "columns: {id: {}, name: {}, age: {type: integer}}\nfile: {header: false}"
    assert rows_of(check(book([[None, *row] for row in PEOPLE[1:]]), contract)) == [("a", "Ann", 31), ("b", "Bob", 45)]
    assert rows_of(check(book([[None, "Ann", 31]]), contract)) == [(None, "Ann", 31)]
    assert refusal(check(book(PEOPLE[1:]))).startswith("header_missing")


def test_nothing_to_read(book, check):
    assert refusal(check(book({"One": [], "Two": [[" "]]}))).startswith("empty_file")
    assert refusal(check(book(PEOPLE[:1]), OF_PEOPLE)).startswith("no_rows")


@pytest.mark.parametrize("contract", [None, OF_PEOPLE])
def test_the_sheet_is_chosen_by_its_header(book, check, contract):
    cover = [["Read me"], ["Sent each month"]]
    sheets = {"Cover": cover, "Set": [["rate", 3], ["cap", 5]], "Old": PEOPLE, "May": PEOPLE, "Blank": PEOPLE[:1]}
    summary = check(book(sheets, hidden=["Old"]), contract).summary()
    [finding] = summary["findings"]
    assert (summary["read_as"]["sheet"], finding["rule"]) == ("May", "unread_sheet")
    assert '"Old"' in finding["message"]
    assert "--sheet" in finding["message"]


def test_a_sheet_by_name(book, check):
    path = book({"April": PEOPLE, "March": PEOPLE[:2]})
    result = check(path, OF_PEOPLE, sheet="MARCH")
    assert (found(result), len(rows_of(result))) == ([("unread_sheet", "warning", [])], 1)
    message = refusal(check(path, OF_PEOPLE + "file: {sheet: Marsh}"))
    assert re.match('missing_sheet.*"April" and "March". If "March"', message)


def test_each_sheet_finds_its_feed(book, write, tmp_path):
    from feedgate.api import check_all

    write(OF_PEOPLE, "feeds/people.yaml"), write("columns: {town: {}, size: {}}", "feeds/towns.yaml")
    results = check_all([book({"T": [["town", "size"], ["Oslo", 7]], "P": PEOPLE})], tmp_path / "feeds")
    assert [(own.summary()["feed"], own.verdict) for own in results] == [("towns", "passed"), ("people", "passed")]


def test_notes_and_totals_below_the_table(book, check):
    head, body = ["id", "name", "age", "pay"], [["a", "Ann", 31, 10.5], ["b", "Bob", 45, 20], ["c", "Cy", 7, 1]]
    titles = [["Some", "words", "up", None], ["over", None, "many", "cells"]]
    for below, lines in [
        ([[None, None, None, 31.5]], [6]),
        ([[None, None, None, 31.6]], []),
        ([["Total", None, 83, 31.5]], [6]),
        ([["Thanks"], [None, "for", "reading"]], [6, 7]),
        ([[], ["Draft"]], [7]),
        ([["d"]], []),
    ]:
        assert found(check(book([titles[1], head, *body, *below]))) == [("stray_row", "warning", lines)] * bool(lines)
    result = check(book([head, *body, [None, None, 83]]), OF_PEOPLE + "extra_columns: drop")
    assert found(result) == [("stray_row", "error", [5])]
    result = check(book([*PEOPLE, ["Total", None, 76]]), OF_PEOPLE + "file: {leave_out: {first_cell: [total]}}")
    assert (found(result), result.summary()["rows"]["deleted"]) == ([], 1)


def test_merged_cells(book, check):
    rows = [["Staff"], *PEOPLE, ["c", None, 3]]
    assert found(check(book(rows, merged=[(0, 0, 0, 2)]))) == []
    [finding] = check(book(rows, merged=[(0, 0, 0, 2), (3, 4, 1, 1)])).summary()["findings"]
    assert (finding["rule"], finding["lines"], "B4" in finding["message"]) == ("merged_cells", [4], True)


def inline(text, reference=""):
    return f'<c{reference} t="inlineStr"><is><t>{text}</t></is></c>'


@pytest.mark.parametrize(
    ("cells", "strings", "row"),
    [
        (
            inline("x_x000D_y_x005F_x000D_", ' r="A2"') + inline("&#233;&amp;lt;", ' r="B2"'),
            "",
            ("x\ry_x000D_", "é&lt;"),
        ),
        (inline("_xD83D__xDE00_", ' r="B2"'), "", (None, "😀")),
        (inline("a > b") + inline("<![CDATA[</row> & <c>]]><!-- <row> -->!"), "", ("a > b", "</row> & <c>!")),
        ("<c t='d' r='A2'><v>2026-03-01T08:00:00.000</v></c><c><v> 1E3 </v></c>", "", ("2026-03-01 08:00:00", "1000")),
        ('<c r="A2"><v>1</v></c><c r="B2" t="inlineStr"><is><t/>\n</is></c>', "", ("1", None)),
        ('<c r="B2"><v>2</v></c><c r="A2" t="str"><f>"x"</f><v>x</v></c>', "", ("x", "2")),
        ('<c r="A2" t="str"><f t="shared" si="0"/><v></v></c><c r="B2" t="b"><v>1</v></c>', "", (None, "true")),
        (
            '<c r="A2" t="s"><v>3</v></c><c r="B2" t="s"><v>2</v></c>',
            "<si><t/></si><si><t>/x\n</t></si>",
            ("/x\n", None),
        ),
        (
            '<c r="A2" t="s"><v>2</v></c>',
            '<si><r><rPr><b/></rPr><t>東</t></r><r><t>京</t></r><rPh sb="0" eb="2"><t>トウ</t></rPh></si>',
            ("東京", None),
        ),
    ],
)
def test_xlsx_cells(tmp_path, check, cells, strings, row):
    assert rows_of(check(xlsx_with(tmp_path, f'<row r="2">{cells}</row>', strings), AB)) == [row]


@pytest.mark.parametrize(
    "edit",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: xml.replace('"', "'"),
        lambda xml: xml.replace("><", ">\r\n  <"),
        lambda xml: ('<?xml version="1.0" encoding="UTF-16"?>' + xml).encode("utf-16"),
        lambda xml: ('<?xml version="1.0" encoding="ISO-8859-1"?>' + xml).encode("latin-1"),
    ],
)
def test_xlsx_in_other_spellings(tmp_path, check, small_blocks, edit):
    path = write_workbook(tmp_path / "data.xlsx", [*PEOPLE, *([f"é{n}", "Åse", n or "x"] for n in range(350))])
    usual = check(path, OF_PEOPLE)
    other = check(edited(path, SHEET, lambda xml: edit(re.sub(r"<\?.*?\?>\s*", "", xml))), OF_PEOPLE)
    assert (found(other), rows_of(other)) == ([("type", "error", [4])], rows_of(usual))


def test_a_formula_of_text_with_no_result(tmp_path, check):
    path = xlsx_with(tmp_path, '<row r="2"><c r="A7" t="str"><f>B1</f></c></row>')
    assert ("cell_error", "error", [7]) in found(check(path, AB))


def test_strict_xlsx_with_parts_in_other_places(tmp_path, check):
    def moved(text):
        text = text.replace("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument")
        return text.replace("xl/", "book/").replace("sheet1", "Data").replace("sharedStrings.xml", "words.xml")

    path = xlsx_with(tmp_path, '<row r="2"><c r="A2" t="s"><v>1</v></c></row>')
    write_zip(path, {moved(name): moved(content.decode()) for name, content in parts_of(path).items()})
    assert rows_of(check(path, AB)) == [("b", None)]


@pytest.mark.parametrize("aside", ["", "<cell><office:annotation><p>Why?</p></office:annotation></cell>"])
def test_ods_cells(tmp_path, check, aside):
    rows = (
        '<row rows="2"><cell columns="2" office:value-type="float" office:value="7"><p>7</p></cell></row>'
        '<table:table-row-group><row rows="1000000"><cell columns="16384"/></row>'
        '<row><table:covered-table-cell/><cell><p>a<text:s text:c="3"/>b<text:tab/>c<text:line-break/>d</p><p/>'
        f"<p>&lt;e</p></cell>{aside}</row></table:table-row-group>"
        '<row><cell table:formula="of:=&quot;&quot;"><p></p></cell><cell office:string-value="x&amp;"/></row>'
        '<row><cell table:formula="of:=1/0" office:value-type="float" office:value="0"><p>#DIV/0!</p></cell></row>'
        '<row rows="40000"><cell columns="16384"/></row>'
    ).replace("<p/>", "<text:p/>")
    result = check(ods_with(tmp_path, rows), AB)
    assert rows_of(result) == [("7", "7"), ("7", "7"), (None, "a   b\tc\nd\n\n<e"), (None, "x&")]
    assert found(result) == [("cell_error", "error", [1_000_006])]


def test_a_truth_that_ods_stores_as_a_number(tmp_path, check):
    cell = '<cell table:formula="of:=TRUE()" office:value-type="float" office:value="1"><p>TRUE</p></cell>'
    assert rows_of(check(ods_with(tmp_path, f"<row>{cell}</row>"), AB)) == [("true", None)]


def test_ods_text_in_spans_and_links(tmp_path, check):
    cell = "<cell><p>a<text:span>b<text:a>c</text:a></text:span>d</p></cell>"
    assert rows_of(check(ods_with(tmp_path, f"<row>{cell}</row>"), AB)) == [("abcd", None)]


def test_xls_text_that_runs_over_records(tmp_path, check):
    texts = [("é" * 5000 + str(n), "東😀"[: 1 + n % 2] + "京" * (3000 + n)) for n in range(6)]
    assert rows_of(check(write_workbook(tmp_path / "data.xls", [["a", "b"], *texts]), AB)) == texts


def biff(tmp_path, cells, version=0x600, settings=()):
    """An xls file from its records, each a kind and its content."""

    def part(content, records):
        records = [(0x809, struct.pack("<HH12x", version, content)), *records, (0x0A, b"")]
        return b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in records)

    def first(offset):
        name = b"\1\0S" if version == 0x600 else b"\1S"
        return part(5, [*settings, (0x8C, bytes(4)), (0x85, struct.pack("<IH", offset, 0) + name)])

    XlsDoc().save(str(path := tmp_path / "data.xls"), first(len(first(0))) + part(16, cells))
    return path


def test_xls_formula_results(tmp_path, check):
    def formula(row, result):
        return 6, struct.pack("<3H", row, 0, 0) + result + bytes(8)

    def coded(code, value=0):
        return bytes([code, 0, value, 0, 0, 0, 255, 255])

    cells = [formula(0, coded(0)), (0x4BC, bytes(12)), (0x207, b"\1\0\0a"), formula(1, struct.pack("<d", 2.5))]
    cells += [formula(2, coded(1, 1)), formula(3, coded(2, 7)), formula(4, coded(3))]
    cells += [(0x809, bytes(16)), (0x203, bytes(14)), (0x0A, b"")]  # a chart, with a number of its own
    result = check(biff(tmp_path, cells), "columns: {a: {}}")
    assert (rows_of(result), found(result)) == ([("2.5",), ("true",)], [("cell_error", "error", [4])])


def test_excel_95(tmp_path, check):
    cells = [(0x204, struct.pack("<4H", row, 0, 0, 1) + text) for row, text in enumerate([b"a", b"\xc6"])]
    assert rows_of(check(biff(tmp_path, cells, 0x500, [(0x42, struct.pack("<H", 1251))]))) == [("Ж",)]


CELL = st.one_of(
    st.none(),
    st.text(st.sampled_from("ab é&<>\"'/_\n\t😀,"), min_size=1, max_size=9).map(lambda text: f"x{text}x"),
    st.integers(-(10**14), 10**14),
    st.decimals(-(10**5), 10**5, places=2).map(float),
    st.floats(-1e14, 1e14).filter(lambda number: abs(number) > 1e-12),
    st.booleans(),
    st.dates(date(1904, 1, 2)),
    st.datetimes(datetime(1904, 1, 2), datetime(2200, 1, 1)).map(lambda moment: moment.replace(microsecond=0)),
)


def spelled(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return format(Decimal(f"{value + 0:.15g}"), "f")
    return None if value in (None, "") else str(value).removesuffix(" 00:00:00")


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@settings(max_examples=15)
@given(rows=st.lists(st.lists(CELL, min_size=2, max_size=2), min_size=8, max_size=30), from_1904=st.booleans())
def test_other_readers_agree(book, check, rows, from_1904):
    path = book([["a", "b", "c"], *([*row, "x"] for row in rows)], from_1904=from_1904)
    if path.suffix == ".xlsx":
        theirs = list(openpyxl.load_workbook(path).active.values)
    else:
        with CalamineWorkbook.from_path(path) as other:
            theirs = other.get_sheet_by_index(0).to_python()
    if path.suffix == ".ods":  # calamine leaves out tabs
        theirs = [
            [own if isinstance(own, str) else it for own, it in zip(row, read, strict=False)]
            for row, read in zip([[0, 0], *rows], theirs, strict=True)
        ]
    expected = [tuple(map(spelled, row[:2])) for row in theirs[1:]]
    assert [row[:2] for row in rows_of(check(path, AB))] == expected


def test_numbers_keep_fifteen_digits(tmp_path, check):
    chance = random.Random(1)
    numbers = [chance.uniform(-1, 1) * 10 ** chance.randint(-9, 14) for _ in range(4000)]
    numbers += [10.0**power * near for power in range(-9, 14) for near in (1, 1 - 2e-16, 1 - 1e-15, 1 + 3e-16)]
    path = write_workbook(tmp_path / "data.xls", [["a"], *([number] for number in numbers)])
    assert rows_of(check(path, "columns: {a: {}}")) == [(spelled(number),) for number in numbers]


@pytest.mark.parametrize(
    "rows",
    [
        '<row r="2"><c r="A2"><v>1</v></row>',
        '<row r="2"><c r="A2"><v>1</v></c><c r="A2"><v>2</v></c></row>',
        '<row r="2"><c r="A2" t="s"><v>9</v></c></row>',
        '<row r="2"><c r="A2" t="s" t="n"><v>1</v></c></row>',
        '<row r="2"><c r="A2"><v>one</v></c></row>',
        '<row r="2"><c r="A0"><v>1</v></c></row>',
        '<row r="2"><c r="A2" t="str"><v>&secret;</v></c></row>',
        '<row r="2"><c r="A2" t="str"><v>&#0;</v></c></row>',
        '<c r="A2"><v>1</v></c>',
        "<!-- never closed",
    ],
)
def test_malformed_sheets(tmp_path, check, rows):
    assert refusal(check(xlsx_with(tmp_path, rows))).startswith("unreadable: The workbook is damaged.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_doctype_in_any_part(tmp_path, check, write, encoding):
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{write("secret", "secret.txt").as_uri()}">]>'
    for part in (SHEET, "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml", "_rels/.rels", "content.xml"):
        path = (ods_with if part == "content.xml" else xlsx_with)(tmp_path, "")
        edited(path, part, lambda xml: re.sub(r"<\?.*?\?>", doctype, xml).encode(encoding))
        assert "DOCTYPE" in refusal(check(path))


def test_passwords_and_other_documents(tmp_path, check):
    def renamed(name):
        data = bytearray(biff(tmp_path, []).read_bytes())
        at = data.index("Workbook".encode("utf-16-le"))
        data[at : at + 66] = struct.pack("<64sH", name.encode("utf-16-le"), 2 * len(name) + 2)
        return bytes(data)

    assert "password" in refusal(check(renamed("EncryptedPackage")))
    assert "Word document" in refusal(check(renamed("WordDocument")))
    assert "password" in refusal(check(biff(tmp_path, [], settings=[(0x2F, bytes(6))])))
    mark = "<manifest:encryption-data/></manifest:manifest>"
    path = edited(
        ods_with(tmp_path, ""), "META-INF/manifest.xml", lambda xml: xml.replace("</manifest:manifest>", mark)
    )
    assert "password" in refusal(check(path))


def test_limits(tmp_path, check):
    diagonal = "".join(f'<row r="{n}"><c r="{"XFD" if n % 2 else "A"}{n}"><v>1</v></c></row>' for n in range(2, 900))
    assert "scattered" in refusal(check(xlsx_with(tmp_path, diagonal), AB))
    assert "repeats" in refusal(
        check(ods_with(tmp_path, '<row rows="99999"><cell columns="999"><p>x</p></cell></row>'))
    )
    spaces = '<row><cell><p>x<text:s text:c="2000000000"/></p></cell></row>'
    assert "unpacks" in refusal(check(ods_with(tmp_path, spaces)))
    shared = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>2</v></c></row>' for n in range(2, 2000))
    assert "unpacks" in refusal(check(xlsx_with(tmp_path, shared, f"<si><t>{'x' * 100_000}</t></si>")))


def test_damage_is_a_finding(book, check, capfd):
    path, chance = book([*PEOPLE, ["c & d", date(2026, 1, 1), Formatted(1.5, "0.00", "1.50")]]), random.Random(1)
    whole = path.read_bytes()
    for size in (20, 600, len(whole) // 2, len(whole) - 30):
        assert refusal(check(whole[:size])).startswith("truncated")
    parts = {"": whole} if path.suffix == ".xls" else parts_of(path)
    names = [name for name in parts if not re.search("theme|docProps|mimetype|Content_Types", name)]
    for _ in range(settings().max_examples // 3):
        data = bytearray(parts[name := chance.choice(names)])
        at = chance.choice([at for at, byte in enumerate(data) if byte not in (0, 255)])
        data[at : at + 1] = chance.choice([b"\0", b"\xff", b"9", b"<", b'"', b"/", b"\3"])
        if name:
            write_zip(path, parts | {name: bytes(data)})
        else:
            path.write_bytes(data)
        check(path, OF_PEOPLE)
    assert capfd.readouterr() == ("", "")
