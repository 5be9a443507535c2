import pytest

import feedgate
from feedgate import ContractError

TYPED = "columns:\n  qty: {type: integer}\n  day: {type: date}\n  note:\nrules:\n  - name: mine\n"

# fmt: off
MISTAKES = [
    ("name: x\ncolums:\n  a:\n", 2, 'Did you mean "columns"?'),
    ("columns:\n  a:\n    type: string\n    max_lenght: 4\n", 4, 'Did you mean "max_length"?'),
    ("columns:\n  a: {type: intger}\n", 2, 'Did you mean "integer"?'),
    ("columns:\n  a: {required: maybe}\n", 2, "true or false"),
    ("columns:\n  a: {max_length: -1}\n", 2, "whole number"),
    ("columns:\n  a: integer\n", 2, "key: value"),
    ("columns:\n  a:\n  a:\n", 3, "twice"),
    ("columns:\n  a:\n  b: {aliases: [A]}\n", 3, "already names"),
    ("columns:\n  a: {format: %d}\n", 2, "not valid YAML"),
    ("columns:\n\ta:\n", 2, "not valid YAML"),
    (b"columns:\n  caf\xe9:\n", 2, "UTF-8"),
    ("", None, '"columns" is needed'),
    ("a: &a [*a]\n", None, "nests"),
    ("columns:\n  a:\n    pattern: '[a'\n", 3, "unclosed character class"),
    ("columns:\n  a: {pattern: 'a)(b'}\n", 2, "not a valid pattern"),
    ("columns:\n  a: {pattern: '(?=a)'}\n", 2, "look-around"),
    ("columns:\n  a: {characters: z-a}\n", 2, "range"),
    ("columns:\n  a: {masks: [AB12]}\n", 2, 'Did you mean "AA99"?'),
    ("columns:\n  a:\n    type: integer\n    minimum: 10\n    maximum: 9\n", 4, "above the maximum"),
    ("columns:\n  a: {min_length: 3, max_length: 2}\n", 2, "above the max_length"),
    ("columns:\n  a: {minimum: 1}\n", 2, "needs the type"),
    ("columns:\n  a: {type: date, minimum: 03/04/2026}\n", 2, "2026-12-31"),
    ("columns:\n  a: {type: integer, enum: [1, x]}\n", 2, '"x" is not'),
    ("columns:\n  a: {type: date, format: DD/MM/YYYY}\n", 2, "%d/%m/%Y"),
    ("columns:\n  a: {type: date, format: '%d/%M/%Y'}\n", 2, "%d/%m/%Y"),
    ("columns:\n  a: {type: date, format: '%Q'}\n", 2, "%d/%m/%Y"),
    ("columns:\n  a: {type: datetime, timezone: Europe/Olso}\n", 2, 'Did you mean "Europe/Oslo"?'),
    ("columns:\n  a: {check_digit: ibam}\n", 2, 'Did you mean "iban"?'),
    ("columns:\n  a: {enum: {file: absent.txt}}\n", 2, "absent.txt"),
    ("columns:\n  a: {message: '${valeu}'}\n", 2, 'Did you mean "value"?'),
    ("columns:\n  order_id:\nkey:\n  - orderid\n", 4, 'Did you mean "order_id"?'),
    ("columns: {a: }\nfile: {encoding: cp850}\n", 2, "WHATWG"),
    ("columns: {a: }\nunique: [a]\n", 2, "[[a, b]]"),
    ("columns: {a: {type: datetime, format: '%Y-%m-%d %H:%M %Z'}}\n", 1, "%Z would"),
    ("columns: {a: }\nfile: {separator: ab}\n", 2, "one character"),
    ("columns: {a: }\nlimits: {max_quarantined: 0.05}\n", 2, "5%"),
    (TYPED + "    check: qtty > 0\n", 7, 'Did you mean "qty"?'),
    (TYPED + "    check: qty > 0\n    when: dya IS NULL\n", 8, 'Did you mean "day"?'),
    (TYPED + "    check: qty > 0 always\n", 7, "can't be used"),
    (TYPED + "    check: qty >\n", 7, "can't be used"),
    (TYPED + "    check: qty > 0) OR (qty < 0\n", 7, "bracket"),
    (TYPED + "    check: qty + 1\n", 7, "true or false"),
    (TYPED + "    check: note > 1\n", 7, "can't be used"),
    (TYPED + "    check: day - day > 30\n", 7, "INTERVAL"),
    (TYPED + "    check: day - day IN (1, 2)\n", 7, ""),
    (TYPED + "    check: qty > avg(qty)\n", 7, "one row at a time"),
    (TYPED + "    check: max(qty) IN (1, 2)\n", 7, "one row at a time"),
    (TYPED + "    check: qty > lag(qty) OVER (ORDER BY day)\n", 7, "one row at a time"),
    (TYPED + "    check: qty IN (SELECT a FROM read_csv('x.csv'))\n", 7, "query"),
    (TYPED + "    check: qty IN (FROM read_csv('x.csv'))\n", 7, "query"),
]
# fmt: on


@pytest.mark.parametrize(("contract", "line", "says"), MISTAKES)
def test_mistake_is_reported_before_any_data_is_read(contract, line, says, write):
    with pytest.raises(ContractError) as caught:
        feedgate.check("no such file", write(contract, "feed.yaml"))
    [mistake] = caught.value.mistakes
    assert mistake.line == line
    assert says in mistake.text


def test_mistakes_come_together(write):
    path = write("columns:\n  a: {pattern: '('}\n  b: {type: integer, maximum: x}\nkey: [c]\n", "feed.yaml")
    with pytest.raises(ContractError) as caught:
        feedgate.check([], path)
    assert [line.split(":")[0] for line in str(caught.value).splitlines()] == [f"{path}, line {n}" for n in (2, 3, 4)]


def test_anchors_share_settings(check):
    result = check("a,b\n1,9\n", "columns:\n  a: &n {type: integer, maximum: 5}\n  b: {<<: *n, maximum: 9}\n")
    assert result.accepted.collect().rows() == [(1, 9)]
    assert result.summary()["feed"] == "contract"


def test_a_dict_is_a_contract():
    result = feedgate.check([{"n": "5"}, {"n": "6"}], {"columns": {"n": {"type": "integer", "maximum": 5}}})
    assert result.accepted.collect().rows() == [(5,)]
