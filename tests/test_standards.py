# ruff: noqa: E501 (one case a line)
import copy
import csv
import io
import json
import subprocess
import sys
import warnings
from decimal import Decimal

import frictionless
import jsonschema
import msgspec
import pytest
from msgspec.structs import replace
from ruamel.yaml import YAML

import feedgate
from feedgate import ContractError
from feedgate.batch.feeds import load_feeds
from feedgate.cli import main
from feedgate.contract import model
from feedgate.contract.load import load
from feedgate.contract.standards.export import export


def table(*fields, **keys):
    return {"fields": [{"name": "abcd"[index]} | field for index, field in enumerate(fields)], **keys}


def limited(kind="string", **constraints):
    return {"type": kind, "constraints": constraints}


def record(schema, **keys):
    return {"type": "object", "properties": {"a": schema}, **keys}


def odcs(*properties, **keys):
    named = [{"name": "abcd"[index]} | own for index, own in enumerate(properties)]
    return {"apiVersion": "v3.1.0", "kind": "DataContract", "schema": [{"name": "t", "properties": named, **keys}]}


def options(kind, **keys):
    return {"logicalType": kind, "logicalTypeOptions": keys}


def none(metric, severity="error", **arguments):
    return {"metric": metric, "mustBe": 0, "severity": severity, "arguments": arguments}


def column_of(values):
    """With a second column, so that an empty value is not a blank line."""
    text = io.StringIO()
    csv.writer(text).writerows([("a", "b"), *((value, "x") for value in values)])
    return text.getvalue()


def failing(result, first=2):
    """The indexes of the rows that were quarantined."""
    return {line - first for line in result.quarantine.collect()["line"]}


def rules(result):
    return {finding["rule"] for finding in result.summary()["findings"]}


def frictionless_failing(path, schema):
    with warnings.catch_warnings(action="ignore"):
        resource = frictionless.Resource(
            path.name, basepath=str(path.parent), dialect=frictionless.Dialect(header_rows=[1])
        )
        resource.schema = frictionless.Schema.from_descriptor(schema)
        return {number - 2 for [number] in resource.validate().flatten(["rowNumber"])}


@pytest.fixture
def convert(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEEDGATE_DEBUG", "1")

    def convert(*arguments):
        status = main(["convert", *map(str, arguments)])
        return status, *capsys.readouterr()

    return convert


UUID = "123e4567-e89b-12d3-a456-426614174000"

# A field, values that it takes, and values that it refuses.
# fmt: off
FIELDS = [
    ({"type": "integer"}, ["1", "-7", ""], ["x", "1.5"]),
    ({"type": "number"}, ["1.50", "+100000.00", "1e-3", "12345678901234567.891"], ["x", "1,5"]),
    ({"type": "number", "floatNumber": True}, ["1E300", "2"], ["x"]),
    ({"type": "number", "decimalChar": ",", "groupChar": "."}, ["1.234,5", "2,5"], ["x"]),
    (limited("number", minimum=0.1, maximum="2.5"), ["0.1", "2.50"], ["0.09", "2.51"]),
    (limited("integer", enum=[1, "2"]), ["1", "02"], ["3"]),
    ({"type": "boolean"}, ["true", "FALSE", "1"], ["yes", "t"]),
    ({"type": "boolean", "trueValues": ["Y"], "falseValues": ["N"]}, ["Y", "N"], ["true"]),
    ({"type": "date"}, ["2026-03-01"], ["01/13/2026", "20260301", "2026-02-30"]),
    (limited("date", minimum="02/01/2026") | {"format": "%d/%m/%Y"}, ["02/01/2026", "1/2/2026"], ["01/01/2026", "2026-02-01"]),
    ({"type": "date", "format": "%Y-%m"}, ["2026-03"], ["2026-13", "2026"]),
    ({"type": "date", "format": "any"}, ["1 March 2026"], ["soon"]),
    ({"type": "datetime"}, ["2026-03-01T10:00:00", "2026-03-01T10:00:00.300"], ["2026-03-01", "1.3.2026 10:00"]),
    (limited("datetime", maximum="2026-03-01T10:00:00Z"), ["2026-03-01T11:00:00+01:00"], ["2026-03-01T10:00:01Z"]),
    ({"type": "datetime", "format": "%d.%m.%Y %H:%M:%S.%f"}, ["01.03.2026 10:00:00.5"], ["2026-03-01T10:00:00"]),
    (limited("time", minimum="09:00:00"), ["09:00:00"], ["08:59:59", "2:30 pm"]),
    (limited("year", minimum=1990), ["2026"], ["1989", "20260", "x"]),
    ({"type": "yearmonth"}, ["2026-12"], ["2026-13", "2026"]),
    ({"type": "duration"}, ["P1Y2M", "PT0.5S", "P1DT2H"], ["P", "1Y"]),
    ({"type": "string", "format": "email"}, ["a.b+c@example.org"], ["a", "a b@example.org", "a@@example.org"]),
    ({"type": "string", "format": "uuid"}, [UUID], [UUID[1:]]),
    ({"type": "string", "format": "uri"}, ["https://example.org/a?b=1"], ["example"]),
    ({"type": "string", "format": "binary"}, ["dGVzdA=="], ["dGVzd"]),
    (limited(required=True, minLength=2, maxLength=3), ["NA", "äöü"], ["", "a", "abcd"]),
    (limited(pattern="[A-Z]\\d"), ["A1"], ["xA1", "A12"]),
    (limited(enum=["NO", "007"]), ["NO", "007"], ["7", "no"]),
    ({"type": "integer", "missingValues": ["", "-"]}, ["-", "1"], ["NA"]),
]

# Parts of the standard that frictionless does not judge.
UNJUDGED = [
    (limited("number", exclusiveMinimum=0, exclusiveMaximum=0.3), ["0.01", "0.29999999999999999999"], ["0", "0.3"]),
    (limited("date", exclusiveMaximum="2026-01-02"), ["2026-01-01"], ["2026-01-02"]),
    (limited("datetime", exclusiveMinimum="2026-01-02T01:00:00+01:00"), ["2026-01-02T00:00:01Z"], ["2026-01-02T00:00:00Z"]),
    (limited("time", exclusiveMinimum="09:00:00"), ["09:00:01"], ["09:00:00"]),
    (limited(pattern="[a-z-[aeiou]]+|x1"), ["bcd", "x1"], ["bad", "bx1"]),
    ({"type": "integer", "categories": [{"value": 0, "label": "no"}, {"value": 1}]}, ["0", "1"], ["2"]),
    ({"categories": ["x", "y"], "constraints": {"enum": ["x"]}}, ["x"], ["y", "z"]),
    ({"type": "date", "format": "fmt:%-d/%-m/%Y"}, ["1/3/2026"], ["2026-03-01"]),
    ({"type": "year", "format": "any"}, ["2026"], ["26"]),
    ({"type": "integer", "groupChar": "."}, ["1.000"], ["1,5"]),
]

PROPERTIES = [
    (options("string", minLength=2, pattern="B\\d", format="email"), ["aB1@example.org"], ["B1", "a@example.org"]),
    (options("integer", format="u8", exclusiveMaximum=200, multipleOf=5), ["0", "195"], ["-5", "200", "7"]),
    (options("integer", minimum=1, exclusiveMinimum=True), ["2"], ["1"]),
    (options("number", format="f64", maximum=1e300), ["1e299"], ["1e301"]),
    (options("date", format="dd MMM yyyy", minimum="2026-01-01"), ["01 Jan 2026"], ["31 Dec 2025", "2026-01-01"]),
    (options("date", format="yyyy-MM-dd'T'HH:mm:ss.SSSXXX"), ["2026-03-01T10:00:00.123+01:00"], ["2026-03-01"]),
    (options("time", format="h:mm a"), ["2:30 PM"], ["14:30"]),
    (options("timestamp", timezone=True), ["2026-03-01 10:00:00Z"], ["2026-03-01 10:00:00"]),
    (options("timestamp", defaultTimezone="Europe/Oslo", exclusiveMinimum="2026-01-01 01:00:00"), ["2026-01-01T00:00:01Z"], ["2026-01-01 01:00:00"]),
    ({"logicalType": "string", "physicalType": "varchar(2)", "required": True}, ["NO"], ["NOR", ""]),
    ({"physicalType": "decimal(10,2)"}, ["1.25"], ["1.255"]),
    ({"primaryKey": True, "required": False}, ["1"], [""]),
    ({"quality": [none("nullValues"), none("invalidValues", validValues=["kg", None])]}, ["kg"], ["", "lb"]),
    ({"quality": [none("missingValues", missingValues=[None, "N/A"])]}, ["x"], ["", "N/A"]),
    ({"quality": [none("invalidValues", pattern="^x"), none("duplicateValues")]}, ["x1"], ["1x", "x1"]),
    ({"quality": [{"rule": "validValues", "validValues": ["kg"]}]}, ["kg"], ["lb"]),
    ({"quality": [none("nullValues", "warning"), none("duplicateValues", "warning")]}, ["", "x", "x"], []),
    ({"required": True, "quality": [none("invalidValues", "warning", validValues=["it's"])]}, ["x", "it's"], [""]),
]

SCHEMAS = [
    (record({"type": "string", "pattern": "b\\d"}), ["ab1c", "b1", "b", "x\nb1"]),
    (record({"type": "string", "pattern": "^a|b$"}), ["ax", "xb", "xa", "bx"]),
    (record({"type": "string", "pattern": "^[\\w.-]+[a[]\\<{$"}), ["a.-[<{", "a!a<{"]),
    (record({"type": "string", "minLength": 2, "maxLength": 2}), ["a", "😀😀", "abc"]),
    (record({"type": "integer", "exclusiveMinimum": 0.5, "maximum": 1e30, "multipleOf": 3}), [0, 3, 4, 1.5, "x"]),
    (record({"type": "number", "exclusiveMaximum": 10, "multipleOf": 0.25}), [9.75, 10, 0.3, -1]),
    (record({"type": "boolean", "const": True}), [True, False, "yes"]),
    (record({"type": ["string", "null"], "enum": ["x", None]}, required=["a"]), ["x", None, "y"]),
    (record({"type": "string"}, required=["a"]), ["x", None]),
    (record({"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]}, required=["a"]), [1, 0, None]),
    (record({"allOf": [{"type": "string", "pattern": "a"}, {"pattern": "b\\d"}]}), ["ab1", "a", "b1"]),
    (record({"$ref": "#/$defs/a~1b", "maximum": 5}, **{"$defs": {"a/b": {"type": "integer", "maximum": 7}}}), [5, 6, 8]),
    (record({"type": "string", "format": "date"}), ["2026-03-01", "1.3.2026"]),
    (record({"type": "string", "format": "uuid"}), [UUID, "x"]),
    (record({"type": "string", "format": "ipv4"}), ["192.0.2.1", "192.0.2.256"]),
    (record(False), ["x"]),
    (record({"type": "number", "minimum": 1}), [1e17, 1e-7]),
    (record({"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "integer"}}, "required": ["x"]}), [{"x": 1}, {"y": 1}, {"x": "z"}, {"x": 1, "y": 2}]),
]

LOST = [
    (table(limited(pattern="(?!x).*")), "a: pattern", "look-around"),
    (table(limited(pattern="(a)\\1")), "a: pattern", "backreferences"),
    (table({"type": "geopoint"}), "a: type", "geopoint"),
    (table({"type": "array", "constraints": {"maxLength": 1}}), "a: maxLength", "1"),
    (table({"type": "number", "bareNumber": False}), "a: bareNumber", "text"),
    (table({"type": "date", "format": "%Y-W%W"}), "a: format", "%W"),
    (table({"type": "boolean", "trueValues": ["x"], "falseValues": ["X"]}), "a: trueValues", "text"),
    (table({"type": "date", "format": "YYYY-MM-DD"}), "a: format", "YYYY"),
    (table(limited(minimum="b")), "a: minimum", "b"),
    (table(limited(maxLenght=3)), "a: maxLenght", "3"),
    (table({}, missingValues=[]), "missingValues", "empty"),
    (table({}, fieldsMatch="exact"), "fieldsMatch", "order"),
    ({"name": "r", "schema": table({}), "dialect": {"quoteChar": "'"}}, "dialect: quoteChar", "'"),
    ({"name": "r", "schema": table({}), "encoding": "cp850"}, "file: encoding", "cp850"),
    ({"resources": [{"name": "r", "schema": table({}, foreignKeys=[{"fields": "a", "reference": {"resource": "s", "fields": "a"}}])}]}, "a: the foreign key", "s"),
    (record({"oneOf": [{"maxLength": 1}, {"minLength": 3}]}), "a: oneOf", ""),
    (record({"type": "string", "format": "ipv6"}), "a: format", "ipv6"),
    (record({"type": ["string", "integer"]}), "a: type", "text"),
    (record({"$ref": "other.json"}), "a: $ref", "other.json"),
    (record({"$ref": "#"}), "a: $ref", "itself"),
    (record({"type": "number", "format": "double", "multipleOf": 0.1}), "a: multipleOf", "0.1"),
    (record({}, **{"if": {"required": ["a"]}}), "if", ""),
    ({"items": record({}), "maxItems": 5}, "maxItems", "5"),
    (odcs({"quality": [{"type": "sql", "query": "SELECT 1", "mustBe": 0}]}), "a: the sql check", "SELECT 1"),
    (odcs({"quality": [{"metric": "nullValues", "mustBeLessThan": 1, "unit": "percent"}]}), "a: nullValues", "1 percent"),
    (odcs({}, quality=[{"type": "custom", "engine": "soda", "implementation": "x"}]), "the custom check", "soda"),
    (odcs({}, quality=[{"metric": "rowCount", "mustBeBetween": [0, 9]}]), "rowCount", "9"),
    (odcs({"relationships": [{"to": "other.id"}]}), "a: the relationship", "other.id"),
    (odcs(options("date", format="yyyy-'W'ww")), "a: format", "ww"),
]

MISTAKES = [
    ('{\n"fields": [\n{"name": "a",}]}', 3, "not valid JSON"),
    ('{"fields": [\n{"name": "a",\n"type": "intger"}]}', 3, 'Did you mean "integer"?'),
    ('{"fields": [\n{"type": "integer"}]}', 2, "name"),
    ('{"fields": [{"name": "a"},\n{"name": "a"}]}', 2, "two columns"),
    ('{"fields": [{"name": "a"}],\n"primaryKey": "b"}', 2, "Unknown column"),
    ('{"fields": [{"name": "a", "type": "integer", "constraints": {\n"minimum": 2,\n"maximum": 1}}]}', 2, "above"),
    ('{"fields": [],\n"fields": []}', 2, "twice"),
    ('{"fields": [{"name": "\\ud83d"}]}', None, "surrogate"),
    ('{"resources": [{"name": "r",\n"schema": "https://schemas.invalid/s.json"}]}', 2, "fetches nothing"),
    ('{"resources": [{"name": "r",\n"schema": "../s.json"}]}', 2, "within"),
    ('{"resources": [{"name": "r",\n"schema": "absent.json"}]}', 2, "absent.json"),
    ('{"resources": [{"name": "r", "path": "r.pdf"}]}', 1, "No resource"),
    ('{"properties": {"a":\n{"$ref": "#/$defs/b"}}}', 2, "leads nowhere"),
    ('{"type": "array", "items": {"type": "string"}}', None, "properties"),
    ('{"kind": "DataContract",\n"apiVersion": "v2.2.0"}', 2, "version 3"),
    ("[" * 100_000, None, "nests"),
]
# fmt: on


@pytest.mark.parametrize(("field", "good", "bad"), FIELDS + UNJUDGED)
def test_table_schema_fields(field, good, bad, write):
    path, schema = write(column_of(good + bad)), table(field, {})
    result, wrong = feedgate.check(path, schema), set(range(len(good), len(good + bad)))
    assert failing(result) == wrong
    assert "not_checked" not in rules(result)
    if (field, good, bad) in FIELDS:
        assert frictionless_failing(path, schema) == wrong


@pytest.mark.parametrize(("field", "good", "bad"), FIELDS)
def test_frictionless_judges_a_written_schema_alike(field, good, bad, write, convert):
    _, written, _ = convert(write(json.dumps(table(field, {})), "in.json"), "--to", "table-schema")
    assert frictionless_failing(write(column_of(good + bad)), json.loads(written)) == set(
        range(len(good), len(good + bad))
    )


@pytest.mark.parametrize(("column", "good", "bad"), PROPERTIES)
def test_odcs_properties(column, good, bad, write, convert):
    path, source = write(column_of(good + bad)), write(json.dumps(odcs(column, {})), "in.json")
    result = feedgate.check(path, source)
    assert failing(result) == set(range(len(good), len(good + bad)))
    assert bad or rules(result) & {"unique", "a_validValues"}
    assert "not_checked" not in rules(result)
    convert(source, "--out", "out.yaml")
    assert load("out.yaml")[0][0] == load(source)[0][0]


@pytest.mark.parametrize(("schema", "values"), SCHEMAS)
def test_json_schema_agrees_with_jsonschema(schema, values, write):
    judge = jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())
    records = [{"a": value, "b": "x"} for value in values]
    result = feedgate.check(
        write("\n".join(map(json.dumps, records)), "data.jsonl"),
        {"type": "array", "items": schema} if "$defs" not in schema else schema,
    )
    assert failing(result, first=1) == {index for index, own in enumerate(records) if not judge.is_valid(own)}
    assert "not_checked" not in rules(result)


@pytest.mark.parametrize(("document", "place", "says"), LOST)
def test_a_lost_rule_is_named_and_the_rest_is_usable(document, place, says, write, convert):
    source = write(json.dumps(document), "in.json")
    [phrase] = [text for text in load(source)[0][0].unchecked if text.startswith(place)]
    assert says in phrase
    result = feedgate.check(write("a\n1\n"), source)
    assert (result.verdict, rules(result)) == ("passed", {"not_checked"})
    for standard in ("feedgate", "table-schema", "odcs"):
        assert phrase in convert(source, "--to", standard)[2]


@pytest.mark.parametrize(("text", "line", "says"), MISTAKES, ids=[says for *_, says in MISTAKES])
def test_mistakes_have_lines(text, line, says, write):
    with pytest.raises(ContractError) as caught:
        feedgate.check("no such file", write(text, "in.json"))
    [mistake] = caught.value.mistakes
    assert (mistake.line, says in mistake.text) == (line, True)


@pytest.mark.parametrize(
    ("contract", "header", "verdict"),
    [
        (table({}, {}), "a,b,c", "rejected"),
        (table({}, {}), "a,c", "rejected"),
        (table({}, {}, fieldsMatch="subset"), "c,b,a", "passed"),
        (table({}, {}, {}, fieldsMatch="superset"), "b,a", "passed"),
        (table({}, {}, fieldsMatch="superset"), "a,c", "rejected"),
        ({"properties": {"a": {}, "b": {}}}, "a,c", "passed"),
        ({"properties": {"a": {}, "b": {}}, "required": ["b"]}, "a,c", "rejected"),
        ({"properties": {"a": {}, "b": {}}, "additionalProperties": False}, "a,c", "rejected"),
        ({"properties": {"a": {}, "b": {}}, "dependentRequired": {"a": ["b"]}}, "a,c", "rejected"),
        (odcs({"physicalName": "col_a"}, {}), "col_a,b", "passed"),
        (odcs({}, {}, quality=[{"metric": "rowCount", "mustBeGreaterThan": 1}]), "a,b", "rejected"),
    ],
)
def test_whole_files(contract, header, verdict, write):
    assert feedgate.check(write(f"{header}\n{'1' + ',1' * header.count(',')}\n"), contract).verdict == verdict


def test_json_as_people_save_it(write):
    text = '\ufeff{\r\n\t"fields":[{"name":"\\ud83d\\ude00\\/","type":"number","constraints":{"maximum":0.30000000000000001}}]}'
    result = feedgate.check([{"😀/": "0.30000000000000001"}, {"😀/": "0.30000000000000002"}], write(text, "s.json"))
    assert result.accepted.collect().rows() == [(Decimal("0.30000000000000001"),)]


def test_classified_values_stay_out_of_findings(write):
    result = feedgate.check(write("a\nsecret\n"), odcs(options("string", maxLength=1) | {"classification": "PII"}))
    assert "secret" not in result.findings.collect().write_csv()


PEOPLE = table(
    {"type": "integer"},
    {"type": "integer"},
    {},
    primaryKey="a",
    uniqueKeys=[["b", "c"]],
    foreignKeys=[
        {"fields": "b", "reference": {"resource": "", "fields": "a"}},
        {"fields": ["c"], "reference": {"resource": "new", "fields": ["a"]}},
    ],
)
PACKAGE = {
    "licenses": [{"name": "CC0-1.0"}],
    "resources": [
        {"name": "people", "path": "data/people.csv", "schema": PEOPLE, "encoding": "latin_1", "dialect": {"delimiter": ";", "commentChar": "#", "nullSequence": "-"}},
        {"name": "old", "path": "data/2025.csv", "schema": "codes.yaml"},
        {"name": "new", "path": "data/2026.csv", "schema": "codes.yaml"},
        {"name": "notes", "path": "notes.pdf"},
    ],
}  # fmt: skip


@pytest.fixture
def package(write):
    write("fields: [{name: a}, {name: b}]\n", "codes.yaml")
    write("a;b;c\n1;-;Ø\n# note\n2;1;Ø\n3;9;Ø\n4;2;GB\n".encode("latin-1"), "data/people.csv")
    write("a,b\nGB,x\n", "data/2025.csv")
    write("a,b\nØ,x\n", "data/2026.csv")
    return write(json.dumps(PACKAGE), "datapackage.json")


@pytest.mark.parametrize("standard", [None, "feedgate", "data-package"])
def test_a_package_ties_its_files_together(standard, package, convert):
    if standard:
        status, _, told = convert(package, "--to", standard, "--out", "out/")
        assert (status, "licenses" in told, '"notes"' in told) == (0, True, True)
    results = feedgate.check_all("data", "out" if standard else package)
    assert {own.summary()["feed"]: failing(own, 0) for own in results} == {"old": set(), "new": set(), "people": {5, 6}}
    assert not any("not_checked" in rules(own) for own in results)
    if standard == "data-package":
        assert frictionless.Package.validate_descriptor("out/datapackage.json").valid


OWN = """
name: Order Lines
description: "Two\\nlines: it's #1 \\u2028"
key: [id]
missing: [N/A, 'null', '']
columns:
  id: {type: integer, minimum: 1}
  parent id: {type: integer, aliases: [parent]}
  'NO': {enum: ['NO', '007', '1.10', '~', 'on', '1e3', '2026-01-01', '1:30', 'a, b', '<<'], sensitive: true}
  code: {pattern: 'A\\d|B', required: true, max_length: 2, unique: true}
  price: {type: decimal, scale: 2, maximum: '9.90'}
  day: {type: date, format: '%d/%m/%Y', minimum: 2026-01-01}
  note: {required: true, forbidden: [x], level: warning}
unique: [[day, price]]
rules: [{name: price_exclusiveMinimum, check: '"price" > 0'}]
references: [{columns: [parent id], to: [id]}]
limits: {min_rows: 2}
"""


def test_written_yaml_means_the_same_to_every_reader(write, convert):
    source = write(OWN, "own.yaml")
    _, text, told = convert(source)
    assert (load(write(text, "back.yaml"))[0][0], told) == (load(source)[0][0], "")
    older = YAML(typ="safe", pure=True)
    older.version = (1, 1)
    assert older.load(text)["columns"]["NO"]["enum"] == list(load(source)[0][0].columns["NO"].enum)


def test_odcs_comes_back_whole_but_for_what_is_named(write, convert):
    source = write(OWN, "own.yaml")
    _, _, told = convert(source, "--to", "odcs", "--out", "out.yaml")
    before, after = load(source)[0][0], load("out.yaml")[0][0]
    assert [line.split(": ")[2] for line in told.splitlines()[:-1]] == ["missing"]
    assert "# - missing:" in source.with_name("out.yaml").read_text()
    columns = before.columns | {
        "id": replace(before.columns["id"], required=True),
        "code": replace(before.columns["code"], pattern=r"(A\d|B)"),
    }
    assert after == replace(before, missing=("",), file=model.File(decimal_mark="."), columns=columns)


def other_values(kind):
    """Values for a key of the model, whatever keys it comes to have."""
    shape = msgspec.inspect
    match kind:
        case shape.Metadata():
            return other_values(kind.type)
        case shape.UnionType():
            return [value for own in kind.types for value in other_values(own)]
        case shape.LiteralType():
            return list(kind.values)
        case shape.BoolType():
            return [True, False]
        case shape.IntType():
            return [7]
        case shape.StrType():
            return ["b"]
        case shape.VarTupleType():
            return [(value,) for value in other_values(kind.item_type)]
        case shape.DictType():
            return [{"a": value, "b": model.Column()} for value in other_values(kind.value_type)]
        case shape.StructType():
            base = kind.cls(**{own.name: other_values(own.type)[0] for own in kind.fields if own.required})
            special = {"encoding": ["utf-8"], "separator": [";"], "to": [("a",)]}
            changed = (
                replace(base, **{own.name: value})
                for own in kind.fields
                for value in special.get(own.name) or other_values(own.type)
            )
            return [base, *(value for value in changed if value != base)]
    assert isinstance(kind, shape.NoneType), f"Give this kind of key a value: {kind}"
    return []


@pytest.mark.parametrize("standard", ["feedgate", "table-schema", "data-package", "odcs"])
def test_no_key_is_dropped_in_silence(standard):
    """Each contract differs from a plain one in a single key, so no two may give the same document and notes."""
    plain = other_values(msgspec.inspect.type_info(model.Contract))
    seen = {}
    for contract in plain:
        [written] = export([replace(contract, name=contract.name or "feed")], standard, "feed")
        seen.setdefault(repr((written.document, written.lost)), []).append(contract)
    # The other standards always have a decimal point, unless they state a comma.
    alike = [own for group in seen.values() for own in group[1:] if "decimal_mark='.'" not in repr(own)]
    assert len(plain) > 80
    assert not alike


def test_named_files_are_still_found_or_written_out(write, convert):
    write("GB\nNO\n", "in/codes.txt")
    source = write("columns: {a: {enum: {file: codes.txt}}}\n", "in/own.yaml")
    convert(source, "--out", "else/where/own.yaml")
    convert(source.parent, "--to", "table-schema", "--out", "else/own.json")
    for contract in ("else/where/own.yaml", "else/own.json"):
        assert failing(feedgate.check(write("a\nNO\nXX\n"), contract)) == {1}


def test_nothing_is_overwritten_unasked(package, write, convert):
    kept = write("mine", "out/old.yaml")
    assert convert(package, "--out", "out")[0] == 2
    assert ([path.name for path in kept.parent.iterdir()], kept.read_text()) == (["old.yaml"], "mine")
    assert convert(package, "--out", "out", "--force")[0] == 0
    assert sorted(path.name for path in kept.parent.iterdir()) == ["new.yaml", "old.yaml", "people.yaml"]
    for source in (package, "codes.yaml"):
        status, _, told = convert(package, "--to", "odcs", "--out", source, "--force")
        assert (status, "is the source" in told) == (2, True)
    assert "folder" in convert(package, "--out", "one.yaml")[2]


def damaged(document, others=(None, "x", [["x"]], {"x": {"x": 1}})):
    """The document with each of its values in turn made something else."""
    for key in document if isinstance(document, dict) else range(len(document)) if isinstance(document, list) else ():
        for other in (*others, *damaged(document[key], others)):
            changed = copy.copy(document)
            changed[key] = other
            yield changed


@pytest.mark.parametrize(
    "document",
    [
        {"resources": [PACKAGE["resources"][0]]},
        table(FIELDS[9][0], UNJUDGED[5][0]),
        SCHEMAS[9][0],
        SCHEMAS[11][0],
        odcs(PROPERTIES[8][0], PROPERTIES[12][0], relationships=[{"from": "t.a", "to": "t.b"}], quality=[{"metric": "rowCount", "mustBe": 1}]),
    ],
)  # fmt: skip
def test_a_damaged_document_is_a_contract_error_or_usable(document):
    for own in damaged(document):
        try:
            load_feeds(own)
        except ContractError as error:
            assert error.mistakes


def test_references_that_unfold_without_end_are_refused():
    twice = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}
    with pytest.raises(ContractError, match="unfolds"):
        load(record({"$ref": "#/$defs/d0"}, **{"$defs": twice}))


def test_the_command_prints_utf8_and_checks_by_another_standard(write, command):
    source = write(json.dumps(table({"name": "é"} | limited(maxLength=1))), "in.json")
    assert (
        "é: {max_length: 1}" in command("convert", source, env={"PYTHONIOENCODING": "ascii"}, encoding="utf-8").stdout
    )
    assert command("check", write("é\nx\nxx\n"), "--contract", source).returncode == 1


def test_a_feedgate_contract_does_not_import_the_converters(write):
    path = write("columns: {a: }\n", "own.yaml")
    code = f"import sys, feedgate.cli; feedgate.check([], {str(path)!r}); print([m for m in sys.modules if 'standards' in m])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_a_foreign_key_to_inline_rows_is_named_as_unchecked(write):
    key = {"fields": "k", "reference": {"resource": "codes", "fields": "k"}}
    resources = [
        {"name": "codes", "data": [{"k": "1"}], "schema": {"fields": [{"name": "k"}]}},
        {"name": "rows", "path": "rows.csv", "schema": {"fields": [{"name": "k"}], "foreignKeys": [key]}},
    ]
    result = feedgate.check(write("k\n1\n", "rows.csv"), write(json.dumps({"resources": resources}), "package.json"))
    assert [finding["rule"] for finding in result.summary()["findings"]] == ["not_checked"]
