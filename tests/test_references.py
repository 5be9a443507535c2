import random
from itertools import permutations

import polars as pl
import pytest

import feedgate

TREE = "key: id\ncolumns: {id: {type: integer}, parent: {type: integer}, n: {type: integer, optional: true}}\n"
TREE += "references: [{columns: parent}]"
FEEDS = {
    "countries": "key: code\ncolumns: {code: {}, people: {type: integer}}",
    "cities": "key: city\ncolumns: {city: {}, country: {}}\nreferences: [{columns: country, feed: countries}]",
    "shops": "columns: {shop: {}, town: {}}\nreferences: [{columns: town, feed: Cities, to: CITY}]",
}
FILES = {
    "a.csv": "code,people\nNO,5\nGB,x\n",
    "b.csv": "city,country\nOslo,NO\nYork,GB\nLima,PE\nAtlantis,\n",
    "c.csv": "shop,town\n1,Oslo\n2,York\n3,Rome\n4,Atlantis\n",
}


@pytest.fixture
def check_all(write, contracts):
    def check_all(files, feeds=FEEDS, **options):
        folder = contracts(feeds)
        results = feedgate.check_all([write(text, name) for name, text in files.items()], folder, **options)
        return {result.summary()["file"]: result for result in results}

    return check_all


def told(result):
    """Each finding's line, and whether it says that the parent is there but was not accepted."""
    rows = result.findings.filter(rule="references").select("line", pl.col("message").str.contains("quarantined"))
    return rows.collect().rows()


def test_within_a_file(check):
    assert told(check("id,parent\n1,\n2,1\n3,9\n", TREE)) == [(4, False)]


@pytest.mark.parametrize("size", [1, 1000])
def test_a_quarantined_row_takes_its_descendants_with_it(size, check, chunk_size, tmp_path):
    chunk_size(size)
    result = check("id,parent,n\n4,03,\n3,2,\n2,1,x\n1,,\n5,5,\n6,7,\n7,6,\n", TREE, out=tmp_path / "out")
    assert told(result) == [(2, True), (3, True)]
    assert pl.read_parquet(tmp_path / "out/data/accepted.parquet")["id"].to_list() == [1, 5, 6, 7]
    assert result.quarantine.collect()["raw"].to_list() == ["4,03,", "3,2,", "2,1,x"]


@pytest.mark.parametrize("seed", range(25))
def test_the_accepted_rows_are_the_most_that_refer_only_to_each_other(seed, check, chunk_size):
    dice = random.Random(seed)
    chunk_size(dice.choice([40, 4000]))
    rows = [(n, dice.choice([None, *range(33)]), "x" if dice.random() < 0.08 else 1) for n in range(30)]
    alive = {n: parent for n, parent, cell in rows if cell != "x"}
    while fallen := [n for n, parent in alive.items() if parent is not None and parent not in alive]:
        del alive[fallen[0]]
    text = "id,parent,n\n" + "".join(f"{n},{'' if p is None else p},{cell}\n" for n, p, cell in rows)
    assert check(text, TREE).accepted.collect()["id"].to_list() == list(alive)


@pytest.mark.parametrize("order", list(permutations(FILES)))
def test_between_files_in_any_order(order, check_all):
    results = check_all({name: FILES[name] for name in order})
    assert tuple(results) == order
    assert told(results["b.csv"]) == [(3, True), (4, False)]
    assert told(results["c.csv"]) == [(3, True), (4, False)]
    assert results["c.csv"].accepted.collect()["shop"].to_list() == ["1", "4"]


@pytest.mark.parametrize(
    ("parent", "says"), [({}, "no file of countries"), ({"a.csv": "code,peple\nNO,5\n"}, "a.csv was rejected")]
)
def test_a_reference_that_could_not_be_checked_does_not_pass(parent, says, check_all):
    results = check_all({"b.csv": "city,country\nOslo,NO\n", "c.csv": "shop,town\n1,Oslo\n"} | parent)
    [finding] = results["b.csv"].summary()["findings"]
    assert says in finding["message"]
    assert [results[name].verdict for name in ("b.csv", "c.csv")] == ["rejected", "rejected"]


def test_a_contract_alone_cannot_check_another_feed(check):
    assert check("city,country\nOslo,NO\n", FEEDS["cities"]).verdict == "rejected"
    assert check("city,country\nAtlantis,\n", FEEDS["cities"]).verdict == "passed"


def test_a_feed_may_come_in_several_files(check_all):
    parents = {"a.csv": "code,people\nNO,5\n", "a2.csv": "code,people\nGB,5\n", "a3.csv": "code,people\nPE,x\n"}
    assert told(check_all({"b.csv": FILES["b.csv"]} | parents)["b.csv"]) == [(4, True)]


LOOP = {
    "staff": "key: who\ncolumns: {who: {}, unit: {}}\nreferences: [{columns: unit, feed: units}]",
    "units": "key: name\ncolumns: {name: {}, head: {}}\nreferences: [{columns: head, feed: staff}]",
}
LOOPED = {"s.csv": "who,unit\nann,hr\nbob,it\ncy,ops\n", "u.csv": "name,head\nhr,ann\nit,nobody\nops,bob\n"}


def test_feeds_that_refer_to_each_other(check_all):
    results = check_all(LOOPED, LOOP)
    assert told(results["s.csv"]) == [(3, True), (4, True)]
    assert told(results["u.csv"]) == [(3, False), (4, True)]


def test_a_limit_in_a_loop_rejects_both(check_all):
    results = check_all(LOOPED, LOOP | {"units": LOOP["units"] + "\nlimits: {max_quarantined: 1}"})
    assert [result.verdict for result in results.values()] == ["rejected", "rejected"]


def test_values_are_compared_whatever_their_spelling(contracts):
    feeds = {
        "p": "columns: {a: {type: decimal, scale: 3}, b: {type: date, format: '%d.%m.%Y'}, c: {}}",
        "q": "columns: {x: {type: integer}, y: {type: date}, z: {}}\n"
        "references: [{columns: [x, y, z], feed: p, to: [a, b, c]}]",
    }
    folder = contracts(feeds)
    child = [{"x": x, "y": "2026-04-03", "z": z} for x, z in [("010", "k"), (1, "k"), (10, "K"), (1, None)]]
    results = feedgate.check_all({"q": child, "p": [{"a": "10.00", "b": "03.04.2026", "c": " k"}]}, folder)
    assert told(results[0]) == [(2, False), (3, False)]


def test_a_lookup_file(check, write):
    write("Our codes\n\nCode;Name\nNA;Namibia\n GB ;Britain\n", "codes.csv")
    contract = "columns: {c: {sensitive: true}}\nreferences: [{columns: c, file: codes.csv, to: code, level: warning}]"
    result = check("c\nNA\nGB\nXY\n", contract)
    assert result.verdict == "passed"
    assert result.findings.select("line", "level", "value").collect().rows() == [(4, "warning", "AA")]


@pytest.mark.parametrize(
    ("reference", "says"),
    [
        ("{columns: cod, file: codes.csv}", 'Did you mean "code"'),
        ("{columns: code, file: absent.csv}", "absent.csv"),
        ("{columns: code, file: codes.csv, to: other}", "codes.csv"),
        ("{columns: code, file: codes.csv}", "line 3: code is not a whole number"),
        ("{columns: code}", "refer to themselves"),
        ("{columns: code, to: [a, b]}", "needs 1 column"),
        ("{columns: code, feed: a, file: b}", "either"),
    ],
)
def test_mistakes_stop_the_job(reference, says, check, write):
    write("code,n\n1,a\nx,b\n", "codes.csv")
    with pytest.raises(feedgate.ContractError, match=says):
        check("code\n1\n", f"columns: {{code: {{type: integer}}}}\nreferences: [{reference}]")


def test_a_misspelt_feed_is_a_mistake(check_all):
    with pytest.raises(feedgate.ContractError, match='Did you mean "countries"'):
        check_all(FILES, FEEDS | {"cities": FEEDS["cities"].replace("feed: countries", "feed: contries")})
