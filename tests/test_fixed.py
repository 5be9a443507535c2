import pytest

CONTRACT = """
file: {leave_out: {starting_with: [End of the]}}
columns:
  id: {width: 4, required: true}
  customer: {width: 7}
  qty: {width: 5, type: integer}
"""
HEADER = "id  custome  qty\n"
ROWS = "007 Zoë        5\n8   Ann Lee   12\n9\n"
ACCEPTED = [("007", "Zoë", 5), ("8", "Ann Lee", 12), ("9", None, None)]


@pytest.fixture
def check(check, write):
    return lambda text, contract: check(write(text, "data.txt"), contract)


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS,
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace("\n", "\r").rstrip(),
        "Orders, May\n\n" + HEADER.upper() + "--- ------ -----\n" + ROWS + "\n  \n",
        HEADER + ROWS + "End of the file\n".replace("the file", "the"),
        "id,customer,qty\n007,Zoë,5\n8,Ann Lee,12\n9,,\n",
    ],
)
def test_the_same_rows_however_they_are_saved(text, size, check, chunk_size):
    chunk_size(size)
    result = check(text, CONTRACT)
    assert result.accepted.collect().rows() == ACCEPTED
    assert not result.summary()["findings"]


def test_no_header_and_a_gap(check):
    contract = "file: {header: false}\ncolumns: {a: {width: 2}, b: {start: 5, width: 3, type: integer}}"
    result = check("abXX  1\ncd    x\n", contract)
    assert result.accepted.collect().rows() == [("ab", 1)]
    assert result.quarantine.collect().rows() == [(2, "cd    x", ["type"])]
    assert result.summary()["read_as"]["format"] == "fixed-width"


@pytest.mark.parametrize("line", ["10  Bob        55", "10  Bob      55", "10\tBob\t5", " " * 20 + "x"])
def test_a_shifted_line_is_quarantined_as_it_came(line, check):
    result = check(HEADER + ROWS.removesuffix("9\n") + line + "\n", CONTRACT)
    assert result.quarantine.collect().rows() == [(4, line, ["field_count"])]


def test_a_note_does_not_pass_in_silence(check):
    result = check(HEADER + ROWS + "Note: late\n", CONTRACT)
    assert result.findings.select("line", "rule").collect().rows() == [(5, "stray_row")]


@pytest.mark.parametrize(("text", "rule"), [(ROWS, "header_missing"), (HEADER, "no_rows"), ("\n", "empty_file")])
def test_faults_of_the_whole_file(text, rule, check):
    assert [finding["rule"] for finding in check(text, CONTRACT).summary()["findings"]] == [rule]


def test_a_stated_format_is_enforced(check):
    result = check("id,customer,qty\n1,a,2\n", CONTRACT.replace("file: {", "file: {format: fixed-width, "))
    assert result.verdict == "rejected"


AMOUNTS = "file: {header: false}\ncolumns: {id: {width: 2}, name: {width: 5}, amount: {width: 5, type: integer}}"


@pytest.mark.parametrize("last", ["A9Anna 001", "A9Ann", "A9Jörg00199\n"])
def test_a_short_line_among_full_ones_gives_no_wrong_amount(last, check):
    result = check("A1Anna 00101\n" * 5 + last, AMOUNTS)
    assert result.quarantine.collect().rows() == [(6, last.strip(), ["field_count"])]


def test_csv_with_no_header_is_not_cut_by_width(check):
    assert check("A1,Anna,1\nA2,Bob,2\n", AMOUNTS).accepted.collect().rows() == [("A1", "Anna", 1), ("A2", "Bob", 2)]
