import csv
import gzip
import io
import json
import re

import pytest
from markdown_it import MarkdownIt

import feedgate
from feedgate.read import limits

SECRET = "Zq8351xw"
SECRETS = """
key: [pin]
columns:
  pin: {sensitive: true, enum: [Zq8351xw], characters: a-z, max_length: 3}
  name: {max_length: 2, message: '${value} has ${pin}'}
  n: {type: integer}
unique: [[name, pin]]
rules: [{name: mine, check: name = pin}]
"""


@pytest.mark.parametrize(
    "content",
    [
        'pin,name,n,spare\n@,Ann,1,@\n@,Ann,2,\n@ ,Bob,x,\n@,a\n"@,b,1,\nTotal,,@,,\n@ is the pin for all,,,\n',
        "@,Ann,1\n@,Bob,2\n",
        "@,Ann,x\n",
        'pin,name,n\na,"Ann,1\n@,Bob,2\nb,Cy",3\n',
        "pin,name,n,@-1,Ann,1",
        "@,name,x\n@,Bob,y\n",
        "Pins such as @\npin,name,n\n@,Ann,1\n",
        "pinn,name,n\n@,Ann,x\n",
    ],
)
def test_a_sensitive_value_reaches_no_finding_or_report(content, command, write, tmp_path):
    arguments = ["check", write(content.replace("@", SECRET)), "--contract", write(SECRETS, "c.yaml"), "--out", "out"]
    done = command(*arguments)
    assert done.returncode == 1
    files = [path.read_text() for path in (tmp_path / "out/data").iterdir() if path.suffix != ".parquet"]
    assert len(files) == 4
    assert not [text for text in (done.stdout, done.stderr, *files) if "8351" in text]


def test_a_sensitive_value_reaches_no_error(check):
    with pytest.raises(feedgate.FeedgateError) as caught:
        check(f"a\n{SECRET}\n", "columns: {a: {sensitive: true}}\nrules: [{name: r, check: CAST(a AS int) > 0}]")
    assert SECRET not in str(caught.value)


HOSTILE = ["<img src=x onerror=alert(1)>", "[a](http://e.test)", "`` *b* `", "a|b\n# c", "\x1b[2J\u202e", "www.e.test"]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1", " =1"]


def delivery(texts):
    content = io.StringIO()
    csv.writer(content).writerows([["id", "n", *texts], *([text, text, *texts] for text in texts)])
    return content.getvalue()


def test_cell_text_stays_text_in_reports(command, write, tmp_path):
    contract = write("columns: {id: {max_length: 0, message: '${value}'}, n: {type: integer}}", "c.yaml")
    done = command("check", write(delivery(HOSTILE), "<b>*x*.csv"), "--contract", contract, "--out", "out")
    assert "\\x1b[2J\\u202e" in done.stdout
    assert not re.search("[\x1b\u202e]", done.stdout)
    [folder] = (tmp_path / "out").iterdir()
    page = (folder / "report.html").read_text()
    assert "&lt;img src=x" in page
    assert "<img" not in page
    rendered = MarkdownIt("commonmark").enable("table").render((folder / "report.md").read_text())
    assert set(re.findall(r"<(\w+)", rendered)) == {"h1", "h2", "h3", "p", "strong", "ul", "li", "code"}
    assert "<code>`` *b* `</code>" in rendered


def test_no_finding_is_a_formula(check, tmp_path):
    contract = "key: id\ncolumns: {id: {max_length: 0, message: '${value}'}, n: {type: date}, '=x': {}}"
    check(delivery([*FORMULAS, "-5"]), contract, out=tmp_path)
    with open(tmp_path / "data/findings.csv", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert cells >= {"'" + formula for formula in FORMULAS}
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-5", "-9"}


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (lambda: b"a" * (limits.RECORD_BYTES + 1), "Line 1 is longer than 16 MiB"),
        (lambda: b"a,b\n" + b"x,y\n" * 400 + b"x," + b"y" * limits.RECORD_BYTES + b"\n", "Line 402 is longer"),
        (lambda: ",".join(f"c{n}" for n in range(limits.COLUMNS + 1)), "20,001 columns"),
        (lambda: gzip.compress(b"\n" * (limits.EXPANSION_FREE_BYTES + 1_000_000)), "500 times its size"),
    ],
)
def test_a_file_past_a_limit_is_refused(content, says, check):
    [finding] = check(content()).summary()["findings"]
    assert finding["rule"] == "unreadable"
    assert says in finding["message"]


def test_lines_that_each_reopen_a_quote_are_each_quarantined(check):
    result = check("a,b\n" + "x,y\n" * 400 + '5","\n' * 50_000)
    assert result.summary()["rows"].items() >= {"accepted": 400, "quarantined": 50_000}.items()


def test_blank_lines_in_a_wide_file_take_little_memory(command, write):
    names = ",".join(f"c{n}" for n in range(2000))
    path = write(f"{names}\n{names.replace('c', '')}\n" + "\n" * 2_000_000)  # 64 GB, if each were padded
    assert json.loads(command("check", path, "--json").stdout)["read_as"]["blank_lines"] == 2_000_000
