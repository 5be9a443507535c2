import gzip
import json
import random
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import feedgate
from feedgate.read import limits
from feedgate.read.json import blocks, parse, rows, shape, survey, wrapper

PEOPLE = "columns: {id: {type: integer, required: true}, name: {}}"
RECORDS = [{"id": 1, "name": "Åse"}, {"id": 2, "name": 'a "b", c'}, {"id": 3}]
ROWS = [(1, "Åse"), (2, 'a "b", c'), (3, None)]
TEXTS = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
LIST = f"[{','.join(TEXTS)}]"


@pytest.fixture
def check(write):
    def check(content, contract=None, name="data.json", **options):
        return feedgate.check(write(content, name), contract and write(contract, "contract.yaml"), **options)

    return check


@pytest.fixture
def tune(monkeypatch):
    def tune(size, fast):
        monkeypatch.setattr(blocks, "CHUNK_BYTES", size)
        monkeypatch.setattr(shape, "FEW", 0 if fast else 10**9)

    return tune


@pytest.fixture(params=[(1 << 20, False), (1 << 20, True), (30, True)], ids=["careful", "fast", "small blocks"])
def every_way(request, tune):
    tune(*request.param)


def found(result):
    return result.findings.select("rule", "line").collect().rows()


def message(result):
    return " ".join(finding["message"] for finding in result.summary()["findings"])


def table(result):
    return result.accepted.collect().to_dicts()


@pytest.mark.parametrize(
    ("content", "lines", "read_as"),
    [
        (LIST, [1, 2, 3], {"numbered_by": "record"}),
        ("[\n" + ",\n".join(TEXTS) + "\n]\n", [2, 3, 4], {}),
        ("[ " + "\n, ".join(TEXTS) + "\n]", [1, 2, 3], {}),
        (json.dumps(RECORDS, indent=2), [2, 6, 10], {}),
        (json.dumps(RECORDS, indent=2, separators=(",", " : ")).replace("\n", "\r\n"), [2, 6, 10], {}),
        (json.dumps(RECORDS, indent=2).replace("\n", "\r"), [2, 6, 10], {}),
        ("\n".join(TEXTS), [1, 2, 3], {"format": "jsonl", "blank_lines": 0}),
        ("\r".join(TEXTS), [1, 2, 3], {"format": "jsonl", "blank_lines": 0}),
        ("\ufeff\r\n" + "\r\n \r\n".join(TEXTS) + "\r\n", [2, 4, 6], {"format": "jsonl", "blank_lines": 3}),
        ("".join(TEXTS), [1, 2, 3], {"numbered_by": "record"}),
        ("\n".join(json.dumps(record, indent=1) for record in RECORDS), [1, 5, 9], {}),
        (json.dumps({"meta": {"n": [1]}, "data": RECORDS, "next": None}, indent=1), [8, 12, 16], {"records": "data"}),
        (f'{{"a": {{"b": {LIST}}}, "links": [{{"to": 1}}]}}', [1, 2, 3], {"records": "a.b", "numbered_by": "record"}),
        ('[["id", "name"],\n[1, "Åse"],\n[2, "a \\"b\\", c"],\n[3, null]]', [2, 3, 4], {}),
        ('["id","name"]\n[1,"Åse"]\n[2,"a \\"b\\", c"]\n[3,null]', [2, 3, 4], {"format": "jsonl", "blank_lines": 0}),
        (LIST.encode("utf-16"), [1, 2, 3], {"encoding": "utf-16le", "numbered_by": "record"}),
    ],
)
def test_every_form_gives_the_same_rows(check, every_way, content, lines, read_as):
    result = check(content, PEOPLE, name="data.txt", tag=True)
    accepted = result.accepted.collect()
    assert (found(result), accepted.select("id", "name").rows(), accepted["_line"].to_list()) == ([], ROWS, lines)
    assert result.summary()["read_as"] == {"format": "json", "encoding": "utf-8"} | read_as


def test_a_bad_byte_is_found_unless_its_encoding_is_named(check, every_way):
    content = "\n".join([*TEXTS[::-1], *TEXTS[1:]]).encode("cp1252")
    assert found(check(content, PEOPLE)) == [("encoding", 3)]
    assert table(check(content, PEOPLE, encoding="windows-1252"))[2]["name"] == "Åse"


def test_values_are_exact(check, every_way):
    line = (
        '{"a": 1.10, "b": 1234567890123456789012, "c": 1e3, "d": 1.5E-3, "e": 2e2, "f": true, "g": "\\ud83d\\ude00"}\n'
    )
    contract = "columns: {a: {}, b: {type: decimal}, c: {type: integer}, d: {type: decimal}, f: {type: boolean}}"
    values = ("1.10", Decimal(1234567890123456789012), 1000, Decimal("0.0015"), True, "2e2", "😀")
    assert check(line * 3, contract).accepted.collect().rows() == [values] * 3


def test_a_number_is_never_in_doubt(check, every_way):
    result = check('{"n": 1.000}\n{"n": "x"}\n{"n": NaN}\n{"n": 1e999999}', "columns: {n: {type: integer}}")
    assert (table(result), found(result)) == ([{"n": 1}], [("type", 2), ("type", 3), ("type", 4)])


def test_nested_values(check, every_way):
    content = '{"id": 1, "at": null, "tags": []}\n{"id": 2, "at": {"id": 7, "in": "a b"}, "tags": ["x y", 1.0]}\n'
    assert table(check(content)) == [
        {"id": "1", "tags": "[]", "at.id": None, "at.in": None},
        {"id": "2", "tags": '["x y",1.0]', "at.id": "7", "at.in": "a b"},
    ]
    assert [row["at"] for row in table(check(content, "columns: {at: {}}"))] == [None, '{"id":7,"in":"a b"}']
    assert table(check(content, "columns: {at: {}, at.id: {type: integer}}"))[1]["at.id"] == 7


def test_a_null_object_has_empty_columns(check, every_way):
    contract, null = "columns: {at.x: {}, at.y: {}}", '{"at": null}\n' * 9
    assert table(check(null, contract)) == [{"at.x": None, "at.y": None}] * 9
    late = '{"at": {"x": 1}}\n' * 9 + '{"at": {"y": 2}}\n' * 9
    assert table(check(null + late, contract))[17:19] == [{"at.x": "1", "at.y": None}, {"at.x": None, "at.y": "2"}]


def test_no_value_is_lost_to_a_similar_key(check, every_way):
    assert found(check('{"id": 1}\n{"ID": 2}\n')) == [("duplicate_column", None)]
    result = check('{"a.b": 1}\n{"a": {"b": 2}}\n{"a.b": 3, "a": {"b": 4}}\n')
    assert (table(result), found(result)) == ([{"a.b": "1"}, {"a.b": "2"}], [("bad_record", 3)])


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "bad",
    ['{"id": 9, "id": 8}', "7", "null", '"text"', '{"id": 9, "name": "\\ud83d"}', '{"id": 9,}', '{"id": "9', "END"],
)
def test_a_bad_line_is_quarantined_alone(check, every_way, bad, place):
    if not place and not bad.startswith("{"):
        bad = "[7]"
    result = check("\n".join([*TEXTS[:place], bad, *TEXTS[place:], ""]), PEOPLE)
    assert result.quarantine.collect().rows() == [(place + 1, bad, ["bad_record"])]
    assert result.accepted.collect().rows() == ROWS


def test_a_bad_item_is_quarantined_alone(check, every_way):
    result = check(f'[[1], {TEXTS[0]}, 12.5, {TEXTS[1]}, {{"x": [{{"y": 1, "y": 2}}]}}, {TEXTS[2]}]', PEOPLE)
    assert (found(result), result.accepted.collect().rows()) == ([("bad_record", n) for n in (1, 3, 5)], ROWS)


def test_lists_of_lists(check):
    assert found(check('[["id", "name"], [1, "a"], [2], {"id": 3}]', PEOPLE)) == [("field_count", 2), ("bad_record", 3)]
    assert found(check('[[1, "a"], [2, "b"]]', PEOPLE)) == [("header_missing", None)]
    assert table(check('[[1, "a"]]', PEOPLE + "\nfile: {header: false}")) == [{"id": 1, "name": "a"}]


@pytest.mark.parametrize("contract", [None, PEOPLE])
@pytest.mark.parametrize(
    "content", ["[]", "{}", " [\n]\n", '{"data": []}', '{"meta": {"n": 0}, "data": []}', "[{}, {}]", '[["id", "name"]]']
)
def test_no_records(check, content, contract):
    assert found(check(content, contract)) == [("no_rows", None)]


def test_a_contract_may_allow_no_records(check):
    result = check("[]", PEOPLE + "\nlimits: {min_rows: 0}")
    assert (result.verdict, table(result)) == ("passed", [])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('[\n{"id": 1},\n{"id": 2}\n{"id": 3}\n]', 4),
        ("[\n" + '{"id": 1},\n' * 9 + "]", 11),
        ("[\n" + '{"id": 1},\n' * 9 + '{"id": secret}]', 11),
        ("[" + '{"id": 1},' * 9 + '{"id": 1}]\nsecret', 2),
        ('{"data": [{"id": 1}],\n"more": secret}', 2),
        ('{\n"id": 1\n},\n{\n"id": 2\n}', 3),
    ],
)
def test_broken_json_is_unreadable(check, every_way, content, line):
    result = check(content, PEOPLE)
    assert found(result) == [("unreadable", line)]
    assert "secret" not in message(result)


@pytest.mark.parametrize(("wrapped", "indent", "size"), [(False, None, 1 << 20), (False, 1, 60), (True, None, 60)])
def test_every_prefix_is_truncated(check, tune, monkeypatch, wrapped, indent, size):
    tune(size, fast=True)
    monkeypatch.setattr(wrapper, "LONG", 2)
    records = [{"a": 1}] * 5 + [{"a": -1.5e-30, "b": [True, None, {"c": "é\\😀"}]}, 1.5e30]
    content = json.dumps({"n": 1.5, "data": records, "z": False} if wrapped else records, indent=indent)
    content = content.replace("\\u00e9", "é").encode()
    for size in range(1, len(content)):
        assert [rule for rule, _ in found(check(content[:size]))] == ["truncated"], content[:size]


def test_json_lines_that_stop_within_a_record_are_truncated(check, every_way):
    assert found(check("\n".join(TEXTS)[:-2], PEOPLE)) == [("truncated", 3)]


@pytest.mark.parametrize("long", [1, 500])
def test_which_list_holds_the_records(check, every_way, monkeypatch, long):
    monkeypatch.setattr(wrapper, "LONG", long)
    content = json.dumps({"links": [{"id": 1, "to": 2}] * 6, "data": RECORDS * 3, "log": [{"x": 1}] * 12})
    assert check(content, PEOPLE).accepted.collect().rows() == ROWS * 3
    assert table(check(content, "columns: {id: {}}\nfile: {records: links}")) == [{"id": "1", "to": "2"}] * 6
    assert '"links", "data" and "log"' in message(check(content, PEOPLE + "\nfile: {records: people}"))
    result = check(content)
    assert (result.verdict, result.summary()["read_as"]["records"]) == ("passed", "log")
    assert found(result) == [("several_lists", None)]
    result = check(json.dumps({"added": RECORDS * 3, "removed": RECORDS}), PEOPLE)
    assert result.verdict == "rejected"
    assert all(word in message(result) for word in ('"added"', '"removed"', "records:"))


def test_a_record_that_holds_a_list_is_no_wrapper(check):
    content = '{"id": 1, "name": "a", "pets": [{"name": "b"}, {"name": "c"}]}'
    assert table(check(content, PEOPLE)) == [{"id": 1, "name": "a", "pets": '[{"name":"b"},{"name":"c"}]'}]
    assert table(check('{"id": 1, "name": "a", "pets": []}', PEOPLE)) == [{"id": 1, "name": "a", "pets": "[]"}]
    assert len(table(check(content + content))) == 2


def test_a_late_column_keeps_what_was_known_of_the_file(check, tune):
    tune(30, fast=True)
    result = check(gzip.compress(b'{"a": 1}\n' * 20 + b'{"b": 2}\n'), name="data.csv.gz")
    assert (found(result), result.summary()["read_as"]["compression"]) == ([("file_type", None)], "gzip")
    assert table(result)[-2:] == [{"a": "1", "b": None}, {"a": None, "b": "2"}]


def test_duplicates_are_found_across_chunks(check, tune, monkeypatch):
    tune(100, fast=True)
    monkeypatch.setattr(rows, "CHUNK_CELLS", 4)
    result = check(json.dumps([{"id": n % 19, "name": str(n)} for n in range(20)]), PEOPLE + "\nkey: [id]")
    assert result.quarantine.select("line", "raw").collect().rows() == [
        (1, '{"id": 0, "name": "0"}'),
        (20, '{"id": 0, "name": "19"}'),
    ]


def test_the_keys_pick_the_feed(write):
    write(PEOPLE, "feeds/people.yaml")
    feeds = write("columns: {sku: {}, size.width: {}}", "feeds/parts.yaml").parent
    assert feedgate.check(write(f'{{"data": {LIST}}}', "a.json"), feeds).summary()["feed"] == "people"
    assert feedgate.check(write('{"sku": 1, "size": {"width": 2}}', "b.json"), feeds).summary()["feed"] == "parts"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"a": 1}\n{"a": ' + "[" * 64 + "]" * 64 + "}\n", "64 deep"),
        ("[" * 100_000, "64 deep"),
        ('{"a":' * 100_000, "64 deep"),
        ('{"a": 1}\n' * 3 + '{"a": "' + "x" * 300_000 + '"}\n', "longer than"),
        ("[" + '{"a": 1},' * 9 + '{"a": "' + "x" * 300_000 + '"}]', "longer than"),
        ("".join(f'{{"{n}": 1}}\n' for n in range(20_001)), "vast|limit is 20,000"),
        ("".join(f'{{"{n % 500}": 1}}\n' for n in range(2000)), "vast"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("size", [50_000, 1 << 20])
def test_limits(check, tune, monkeypatch, content, words, size):
    tune(size, fast=True)
    monkeypatch.setattr(limits, "RECORD_BYTES", 100_000)
    monkeypatch.setattr(survey, "FREE_CELLS", 1000)
    result = check(content)
    assert [rule for rule, _ in found(result)] == ["unreadable"]
    assert any(own in message(result) for own in words.split("|"))


@pytest.mark.parametrize(
    "write_out",
    [
        lambda records: "\n".join(map(json.dumps, records)),
        lambda records: json.dumps(records, separators=(",", ":"), ensure_ascii=False),
        lambda records: json.dumps({"data": records}, indent="\t", separators=(",", " : ")),
    ],
)
def test_ordinary_records_take_the_fast_path(check, monkeypatch, write_out):
    records = [
        {"é": n, "t": f'"{n}"\n', "at": {"x": n / 7, "y": None if n % 3 else True}, "l": [n]} for n in range(999)
    ]
    records = [{key: own[key] for n, key in enumerate(own) if not n or (own["é"] + n) % 7} for own in records]
    careful, counts = parse._one_by_one, []
    monkeypatch.setattr(parse, "_one_by_one", lambda own, flatten: counts.append(own.height) or careful(own, flatten))
    assert check(write_out(records)).summary()["rows"]["accepted"] == 999
    assert sum(counts) <= 1


class Written(str):
    """JSON text that goes into a file as it is."""


KEYS = ["id", "b", "é", "x y", 'q"', ":", "}", "n,", "id2"]
PIECES = [
    "a",
    " ",
    '"',
    "\\",
    ":",
    ",",
    "{",
    "}",
    "]",
    '":',
    '"b": ',
    "},{",
    "\n",
    "\0",
    "é",
    "😀",
    "/",
    "null",
    "\u2028",
]
NUMBERS = ["0", "-0", "1.10", "-12", "1e3", "2.5E-7", "1234567890123456789012", "NaN", "-Infinity"]


def maker(chance, depth=0):
    """Of values that are much alike, as those under one key are."""

    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(0, 3)))

    def number():
        return Written(chance.choice(NUMBERS[: chance.choice([4, 4, 9])]))

    def anything():
        return chance.choice([text(), number(), True, False, None, {}, [], [text(), number(), None], [{"id": 1}] * 3])

    if depth and (depth > 2 or chance.random() < 0.75):
        usual = chance.choice([text, text, number, anything, lambda: chance.random() < 0.5])
    else:
        makers = {key: maker(chance, depth + 1) for key in chance.sample(KEYS[: chance.choice([4, 4, 9])], 3)}
        absent = chance.choice([0, 0.3])

        def usual():
            keys = chance.sample(list(makers), 3) if chance.random() < 0.03 else makers
            return {key: makers[key]() for key in keys if chance.random() >= absent}

    return lambda: usual() if chance.random() < 0.93 else anything()


def dump(value, comma=",", colon=":", indent="", escape=False, depth=0):
    if not isinstance(value, dict | list) or not value:
        return value if isinstance(value, Written) else json.dumps(value, ensure_ascii=escape)
    style = (comma, colon, indent, escape, depth + 1)
    if isinstance(value, dict):
        signs, items = "{}", [dump(key, *style) + colon + dump(own, *style) for key, own in value.items()]
    else:
        signs, items = "[]", [dump(own, *style) for own in value]
    inner, outer = ("\n" + indent * level if indent else "" for level in (depth + 1, depth))
    return signs[0] + inner + (comma + inner).join(items) + outer + signs[1]


def flat(record, prefix=""):
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, None if value in (None, {}) else value if isinstance(value, str) else dump(value)


@settings(max_examples=settings().max_examples // 3)
@given(seed=st.integers(0, 1 << 32))
def test_both_paths_agree_with_the_standard_library(check, tune, seed):
    chance = random.Random(seed)
    make = maker(chance)
    values = [{"id": 0}, {"id": 1}, *(make() for _ in range(chance.randint(1, 30)))]
    form = chance.choice(["lines", "list", "list", "objects"])
    indent = "" if form == "lines" else chance.choice(["", "  "])
    style = (chance.choice([",", ", "]), chance.choice([":", ": ", " : "]), indent, chance.random() < 0.5)
    values = [value for value in values if form != "objects" or isinstance(value, dict)]
    raws = [dump(value, *style) for value in values]
    glue = {"lines": "\n", "list": chance.choice([",", ",\n"]), "objects": chance.choice(["", " "])}[form]
    content = f"[{glue.join(raws)}]" if form == "list" else glue.join(raws)

    starts = [1 + "".join(raw + glue for raw in raws[:n]).count("\n") for n in range(len(raws))]
    starts = starts if len(set(starts)) == len(starts) else range(1, len(raws) + 1)
    loaded = [json.loads(raw, parse_int=Written, parse_float=Written, parse_constant=Written) for raw in raws]
    records = {line: dict(flat(own)) for line, own in zip(starts, loaded, strict=True) if isinstance(own, dict)}
    names = dict.fromkeys(name for record in records.values() for name in record)
    filled = {name for record in records.values() for name, text in record.items() if text is not None}
    names = [name for name in names if name in filled or not any(other.startswith(name + ".") for other in names)]
    expected = [(*map(record.get, names), line) for line, record in records.items()]
    bad = [(line, raw) for line, raw in zip(starts, raws, strict=True) if line not in records]

    for size, fast in ((1 << 20, False), (1 << 20, True), (len(content) // chance.randint(2, 6) + 1, True)):
        tune(size, fast)
        result = check(content, tag=True)
        accepted = result.accepted.drop("_delivery", "_warnings").collect()
        assert (accepted.columns, accepted.rows()) == ([*names, "_line"], expected), content
        assert result.quarantine.select("line", "raw").collect().rows() == bad
