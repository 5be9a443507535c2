import io
import json
import os
import stat
import zipfile

import pytest

import feedgate
from feedgate.read import limits

FEEDS = {
    "staff": "columns: {staff_id: {}, surname: {}, email: {}}",
    "students": "columns: {student_id: {}, surname: {}, email: {}, year: {optional: true}}",
    "rooms": "file_names: ['room*.csv']\ncolumns: {room: {}, seats: {type: integer}}",
}
STAFF, ROOMS = "staff_id,surname,email\n1,Li,a@b.no\n", "room,seats\nA,5\n"


@pytest.fixture
def feeds(contracts):
    return contracts(FEEDS)


def zipped(files, **options):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", **{"compression": zipfile.ZIP_DEFLATED} | options) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def brief(result):
    summary = result.summary()
    return summary["feed"], [finding["rule"] for finding in summary["findings"]]


@pytest.mark.parametrize(
    ("text", "feed", "rules", "says"),
    [
        (STAFF, "staff", [], ""),
        ("Export\n\nEMAIL;Student ID;Surname\na@b.no;1;Li\n", "students", [], ""),
        ("staff_id,surname,email,fax\n1,Li,a@b.no,2\n", "staff", ["extra_column"], "fax"),
        ("staff_id,surname\n1,Li\n", "staff", ["missing_column"], "email"),
        ("studnet_id,surname,email\n1,Li,a@b.no\n", "students", ["missing_column"], 'It has "studnet_id"'),
        ("staff_id,surname,email,email\n1,Li,a,b\n", "staff", ["duplicate_column"], "email"),
        ("staff_id,surname,email\n", "staff", ["no_rows"], ""),
        ("surname,email\nLi,a@b.no\n", None, ["unknown_feed"], "fits staff and students equally"),
        (
            "staff_id,pay\n1,2\n",
            None,
            ["unknown_feed"],
            'staff, but the file lacks "surname" and "email", and has "pay"',
        ),
        ("room,floor,wing,door\nA,1,2,3\n", None, ["unknown_feed"], "nearest is rooms"),
        ("x,y\n1,2\n", None, ["unknown_feed"], "rooms"),
        ("", None, ["empty_file"], ""),
        (STAFF.replace("Li", "Lé").encode("latin-1"), "staff", ["encoding"], ""),
    ],
)
def test_the_header_picks_the_feed(text, feed, rules, says, feeds, write):
    result = feedgate.check(write(text), feeds)
    assert brief(result) == (feed, rules)
    assert says in "".join(result.findings.collect()["message"])


def test_a_name_or_the_caller_picks_it_instead(feeds, write):
    assert brief(feedgate.check(write(STAFF, "Rooms 2026.CSV"), feeds))[0] == "rooms"
    assert brief(feedgate.check(write(STAFF), feeds, feed="Students")) == (
        "students",
        ["missing_column", "extra_column"],
    )
    with pytest.raises(feedgate.FeedgateError, match='Did you mean "staff"'):
        feedgate.check(write(STAFF), feeds, feed="staf")


def test_an_unknown_file_shows_nothing_that_may_be_sensitive(feeds, write, tmp_path):
    write("columns: {patient: {sensitive: true}, ward: {}, bed: {}}", "feeds/patients.yaml")
    feedgate.check(write("Zelda,ward\nYorick,b,c\n"), feeds, out=tmp_path / "out")
    written = b"".join(path.read_bytes() for path in (tmp_path / "out/data").iterdir())
    assert b"unknown_feed" in written
    assert b"Zelda" not in written
    assert b"Yorick" not in written


def test_two_contracts_of_one_name_are_refused(feeds, write):
    write("name: Staff\ncolumns: {a: }", "feeds/z.yml")
    with pytest.raises(feedgate.ContractError, match="has the name"):
        feedgate.check(write(STAFF), feeds)


SET = {"a/x.csv": STAFF, "b/x.csv": ROOMS, "y.txt": ROOMS, "__MACOSX/._y.txt": "?", ".DS_Store": "?", "README.md": "Hi"}


@pytest.mark.parametrize("kind", ["folder", "zip", "zip by another name", "stdin"])
def test_a_set_stands_for_its_files(kind, feeds, write, command, tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in SET.items():
        write(text, f"in/{name}")
    archive = write(zipped(SET), "in.zip" if kind == "zip" else "in.dat")
    with archive.open() as file:
        source = {"folder": "in", "stdin": "-"}.get(kind, archive)
        done = command("check", source, "--contract", feeds, "--out", "out", "--json", stdin=file)
    summaries = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(own["file"], own["feed"], own["output"]) for own in summaries] == [
        ("a/x.csv", "staff", "out/a_x"),
        ("b/x.csv", "rooms", "out/b_x"),
        ("y.txt", "rooms", "out/y"),
    ]
    assert done.returncode == 0
    assert not list((tmp_path / "temp").iterdir())


def test_a_folder_may_hold_its_own_contracts_and_results(feeds, write, tmp_path):
    write(STAFF)
    for _ in range(2):
        assert [result.verdict for result in feedgate.check_all(tmp_path, feeds, out=tmp_path)] == ["passed"]


def test_check_takes_a_set_of_one_only(write, tmp_path):
    assert feedgate.check(write(zipped({"a.csv": ROOMS}), "one.zip")).accepted.collect().rows() == [("A", "5")]
    with pytest.raises(feedgate.FeedgateError, match="check_all"):
        feedgate.check(write(zipped({"a.csv": ROOMS, "b.csv": ROOMS}), "two.zip"), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["../x.csv", "/tmp/x.csv", "a/../../x.csv", "..\\x.csv", "C:/x.csv"])
def test_a_member_that_leaves_its_folder_is_a_finding(name, write, tmp_path):
    bad, good = feedgate.check_all(write(zipped({name: ROOMS, "ok.csv": ROOMS}), "a.zip"), out=tmp_path / "out")
    assert (brief(bad), good.verdict) == ((None, ["unreadable"]), "passed")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.zip", "out"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["ok", "x"]


def _link():
    member = zipfile.ZipInfo("a.csv")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({member: "other.csv"})


def _locked():
    data = bytearray(zipped({"a.csv": ROOMS}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


WHOLE = zipped({"a.csv": ROOMS * 50})
BAD = {
    "cut off": (WHOLE[:-30], "truncated"),
    "damaged": (WHOLE[:40] + b"\0\0\0" + WHOLE[43:], "unreadable"),
    "no file": (zipped({}), "empty_file"),
    "inside another": (zipped({"b.zip": WHOLE}), "unreadable"),
    "a link": (_link(), "unreadable"),
    "password": (_locked(), "unreadable"),
    "other than Deflate": (zipped({"a.csv": ROOMS}, compression=zipfile.ZIP_BZIP2), "unreadable"),
    "unpacks to more": (zipped({"a.csv": "a\n" * 1_000_000}), "unreadable"),
    "the limit is 3": (zipped(dict.fromkeys("abcd", ROOMS)), "unreadable"),
}


@pytest.mark.parametrize("says", BAD)
def test_a_bad_archive_gets_one_plain_finding(says, write, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MEMBERS", 3)
    [finding] = feedgate.check(write(BAD[says][0], "a.zip")).summary()["findings"]
    assert finding["rule"] == BAD[says][1]
    assert says in finding["message"]


def test_links_and_pipes_in_a_folder_are_not_followed(write, tmp_path):
    secret, inside = write("secret\nvalue\n", "secret.csv"), write(ROOMS, "in/a.csv")
    (tmp_path / "in/b.csv").symlink_to(secret)
    (tmp_path / "in/c.csv").symlink_to(inside)
    (tmp_path / "in/d").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "in/e.csv")
    verdicts = [result.verdict for result in feedgate.check_all(tmp_path / "in")]
    assert verdicts == ["passed", "rejected", "passed", "rejected", "rejected"]


def test_a_name_that_lies(write):
    result = feedgate.check(write(ROOMS, "a.xlsx"))
    assert (result.verdict, brief(result)[1]) == ("passed", ["file_type"])
    stated = {"file": {"format": "xlsx"}, "columns": {"room": {}, "seats": {}}}
    assert feedgate.check(write(ROOMS, "a.xlsx"), stated).verdict == "rejected"
    [finding] = feedgate.check(write("<html><table><tr><td>1</td></tr></table>", "a.xls")).summary()["findings"]
    assert "web page" in finding["message"]


def test_a_misspelt_column_tells_a_feed_from_a_narrower_one(contracts, write):
    folder = contracts({"people": "columns: {id: {}, name: {}}", "staff": "columns: {id: {}, name: {}, salary: {}}"})
    summary = feedgate.check(write("id,name,salery\n1,a,2\n"), folder).summary()
    assert (summary["feed"], [finding["rule"] for finding in summary["findings"]]) == ("staff", ["missing_column"])


def test_markers_are_passed_over(feeds, write):
    path = write(zipped({"Icon\r": "", "out/_SUCCESS": "", "out/part-0.csv": STAFF}), "drop.zip")
    assert [result.verdict for result in feedgate.check_all(path, feeds)] == ["passed"]


def test_a_column_that_refers_to_a_sensitive_one_is_masked(contracts, write, tmp_path):
    people = "key: ssn\ncolumns: {ssn: {sensitive: true}, age: {type: integer}}"
    folder = contracts(
        {"people": people, "pay": "columns: {who: {}, sum: {}}\nreferences: [{columns: who, feed: people}]"}
    )
    files = [write("ssn,age\n987654321,x\n1,5\n", "a.csv"), write("who,sum\n987654321,5\n1,5\n", "b.csv")]
    pay = feedgate.check_all(files, folder, out=tmp_path / "out")[1]
    assert pay.findings.select("rule", "value").collect().rows() == [("references", "999999999")]
    assert not any(b"987654321" in path.read_bytes() for path in (tmp_path / "out/b").glob("[rfs]*"))
