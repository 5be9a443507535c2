import http.server
import json
import random
import threading
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import feedgate
from feedgate.contract.model import Column, Contract, File
from feedgate.read import limits
from feedgate.read.table import Header, Refused
from feedgate.read.xml import document, reading, store
from feedgate.spool import Spool

ORDERS = "columns: {id: {type: integer}, name: {}}"
STATED = f"{ORDERS}\nfile: {{records: order}}"
A, B = "<order><id>1</id><name>a</name></order>", "<order><id>2</id><name>b</name></order>"
BOTH = [{"id": "1", "name": "a"}, {"id": "2", "name": "b"}]
XSI = "http://www.w3.org/2001/XMLSchema-instance"


@pytest.fixture
def xml(write, check):
    return lambda content, contract=None, **options: check(write(content, "data.xml"), contract, **options)


@pytest.fixture
def blocks(monkeypatch):
    def set_to(size):
        monkeypatch.setattr(reading, "BLOCK_BYTES", size)
        monkeypatch.setattr(reading, "FIRST_BYTES", size)
        monkeypatch.setattr(store, "CHUNK_CELLS", size)

    return set_to


def rows(result):
    return result.accepted.collect().to_dicts()


def found(result):
    return result.findings.collect().select("rule", "line").rows()


def message(result):
    return " ".join(finding["message"] for finding in result.summary()["findings"])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"<orders>{A}{B}</orders>", BOTH),
        (f"<orders>{A}</orders>", BOTH[:1]),
        (A, BOTH[:1]),
        (f"<all>{A}{B}</all>".replace("order", "orderHeader"), BOTH),
        ('<orders><order id="1" name="a"/></orders>', BOTH[:1]),
        (f"<export><meta><by>x</by><id>7</id></meta><orders>{A}{B}</orders></export>", BOTH),
        (f'<export at="now"><header><by>x</by></header><orders count="1">{A}</orders></export>', BOTH[:1]),
        (f"<export><by>x</by><at>now</at><orders>{A}</orders></export>", BOTH[:1]),
        (f"<all><group>{A}</group><group>{B}{A}</group></all>", [*BOTH, BOTH[0]]),
        (f"<all><new>{A}</new><old>{B}</old></all>", BOTH),
        ('<o:all xmlns:o="urn:o" xmlns="urn:p"><o:order o:id="1"><name>a</name></o:order></o:all>', BOTH[:1]),
        (f'<!DOCTYPE orders [<!ELEMENT id (#PCDATA)><!ATTLIST order x CDATA "y">]><orders>{A}{B}</orders>', BOTH),
        (
            '<mysqldump><database name="d"><table_structure name="t"><field Field="id"/><field Field="name"/>'
            '</table_structure><table_data name="t"><row><field name="id">1</field><field name="name">a</field></row>'
            '<row><field name="id">2</field><field name="name">b</field></row></table_data></database></mysqldump>',
            BOTH,
        ),
    ],
)
@pytest.mark.parametrize("contract", [None, "columns: {id: {}, name: {}}"])
def test_the_records_are_found(xml, content, expected, contract):
    result = xml(content, contract)
    assert (rows(result), found(result)) == (expected, [])


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ('<a><b>1</b></a><p c="EUR">2</p>', {"a.b": "1", "p": "2", "p.c": "EUR"}),
        ("<t>a</t><u>x</u><t/><t>é</t>", {"t": '["a",null,"é"]', "u": "x"}),
        ("<l><s>a</s></l><l><s>b</s><q>2</q></l>", {"l.s": '["a","b"]', "l.q": '[null,"2"]'}),
        ('<a id="1"><id>2</id></a>', {"a.@id": "1", "a.id": "2"}),
        (f'<a/><b></b><c xmlns:i="{XSI}" i:nil="true"/><d>1</d>', {"a": None, "b": None, "c": None, "d": "1"}),
        ("<a>x<!-- c -->y<?p i?><![CDATA[<&>]]>&#233;&amp;lt;</a>", {"a": "xy<&>é&lt;"}),
        ("<a>so <b>very</b> good</a>", {"a": "so very good", "a.b": "very"}),
        ("loose<a> 1 </a>", {"order": "loose", "a": " 1 "}),
    ],
)
def test_cells(xml, record, expected):
    [row] = rows(xml(f"<orders><order>{record}<z/></order></orders>"))
    assert [(name, cell or None) for name, cell in row.items()] == [*expected.items(), ("z", None)]


def test_a_lone_record_is_not_passed_over_for_its_lines(xml):
    content = '<orders><order><id>1</id><name>a</name><line n="1"/><line n="2"/></order></orders>'
    assert rows(xml(content)) == [BOTH[0] | {"line.n": '["1","2"]'}]


def test_a_lone_row_of_another_feed_is_not_no_rows(xml):
    assert found(xml("<all><row><x>1</x></row></all>", "columns: {id: {}}"))[0] == ("missing_column", None)


def test_a_list_of_plain_values(xml):
    assert rows(xml("<ids><id>1</id><id>2</id></ids>")) == [{"id": "1"}, {"id": "2"}]


def test_numbers_have_a_decimal_point(xml):
    assert rows(xml('<a><b n="1.250"/></a>', "columns: {n: {type: decimal}}")) == [{"n": Decimal("1.25")}]


@pytest.mark.parametrize("records", [None, "order", "orders/order", "/all/orders/order"])
def test_other_records_are_named_even_if_they_fill_the_top(xml, monkeypatch, records):
    monkeypatch.setattr(document, "TOP_BYTES", 200)
    people = '<person name="secret" age="3"/>' * 50
    contract = f"{ORDERS}\nfile: {{records: {records or 'null'}}}"
    result = xml(f"<all><people>{people}</people><orders>{A}{B}</orders></all>", contract)
    assert (len(rows(result)), found(result)) == (2, [("unread_records", None)])
    assert '50 of "people/person"' in message(result) and "secret" not in message(result)
    assert result.summary()["read_as"]["records"] == "order"


@pytest.mark.parametrize(
    "content", [f'<a><shop at="x">{A}{B}</shop><shop at="y">{A}</shop></a>', f'<a>{A}{B}<refund id="3" name="c"/></a>']
)
def test_labels_of_groups_and_lone_records_of_another_name_are_not_passed_over(xml, content):
    assert found(xml(content)) == found(xml(content, ORDERS)) == [("unread_records", None)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_physical_and_raw_is_as_it_came(xml, end):
    bad = f"<order>{end} <id>x&amp;</id></order>"
    result = xml(f"<?xml version='1.0'?>{end}<orders>{end}{(A + end * 10) * 7000}{bad}{end}{B}</orders>", ORDERS)
    assert result.quarantine.collect().select("line", "raw").rows() == [(70_003, bad)]
    assert "numbered_by" not in result.summary()["read_as"]


def test_records_that_share_a_line_are_numbered(xml, blocks):
    blocks(200)
    result = xml("<orders>\n" + f"{A}\n" * 30 + f"{B}{B.replace('2', 'x')}</orders>", ORDERS)
    assert (found(result), result.summary()["read_as"]["numbered_by"]) == ([("type", 32)], "record")


def test_duplicates_are_quarantined_as_they_came(xml):
    other = A.replace(">a<", ">z<")
    result = xml(f"<orders>\n{A}\n{B}\n{other}</orders>", f"{ORDERS}\nkey: [id]")
    assert result.quarantine.collect().select("line", "raw").rows() == [(2, A), (4, other)]


@pytest.mark.parametrize(
    ("declared", "used", "contract"),
    [
        ("ISO-8859-1", "latin-1", None),
        ("UTF-16", "utf-16", None),
        ("UTF-16", "utf-8", None),
        ("UTF-8", "utf-8-sig", None),
        ("UTF-8", "cp1252", "file: {encoding: windows-1252}\ncolumns: {n: {}}"),
    ],
)
def test_encodings(xml, declared, used, contract):
    result = xml(f'<?xml version="1.0" encoding="{declared}"?><a><b n="é"/><b n="ü"/></a>'.encode(used), contract)
    assert (rows(result), found(result)) == ([{"n": "é"}, {"n": "ü"}], [])


def test_wrong_encodings(xml, blocks):
    blocks(300)
    assert found(xml(("<a>\n" + f"{A}\n" * 50 + A.replace(">a<", ">é<") + f"{A * 9}</a>").encode("cp1252"))) == [
        ("encoding", 52)
    ]
    assert found(xml('<?xml version="1.0" encoding="klingon"?><a/>')) == [("encoding", 1)]
    utf8 = '<?xml version="1.0" encoding="utf-8"?><a><b n="é"/></a>'
    assert found(xml(utf8, encoding="windows-1252")) == [("encoding", 1)]


@pytest.mark.parametrize(
    "content",
    [
        "<orders/>",
        "<orders><id>7</id><count>0</count></orders>",
        '<orders count="0" at="now">\n</orders>',
        "<export><header><id>1</id><sent>today</sent></header></export>",
        '<export><meta by="x"/><orders count="0"/></export>',
    ],
)
@pytest.mark.parametrize("contract", [None, ORDERS, STATED])
def test_no_records(xml, content, contract):
    assert found(xml(content, contract)) == [("no_rows", None)]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("<name>secret & co</name>", 'bare "&"'),
        ("<name>secret&co</name>", 'bare "&"'),
        ("<name>secret < 3</name>", '"<"'),
        ("<name>secret]]></name>", '"]]>"'),
        ("<name>&secret;</name>", "entity"),
        ('<name x="&secret;"/>', "entity"),
        ("<name>secret\x0b</name>", "control character"),
        ("<name>&#0;</name>", "control character"),
        ("<name>\uffff</name>", "not valid XML"),
        ("<name>secret</Name>", "closes an element"),
        ('<name x="1" x="2"/>', "twice"),
        ("<name x=secret/>", "quotes"),
    ],
)
def test_malformed_xml_among_sound_records(xml, blocks, monkeypatch, fault, words):
    blocks(1000)
    monkeypatch.setattr(document, "TOP_BYTES", 200)
    sound = '<order><name x="1">a</name></order>\n' * 100
    result = xml(f'<!DOCTYPE a SYSTEM "a.dtd">\n<a>\n{sound}<order>{fault}</order>\n{sound}</a>', ORDERS)
    assert found(result) == [("unreadable", 103)]
    assert words in message(result) and "secret" not in message(result)


def test_records_need_one_element_around_them(xml, blocks):
    blocks(len(A) + 1)
    assert found(xml(f"{A}\n" * 20, STATED)) == [("unreadable", 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_prefix_is_truncated(write, encoding):
    whole = (
        '<?xml version="1.0"?>\n<!DOCTYPE a SYSTEM "a.dtd"><!-- c -->\n<a>\r\n<b x="é&amp;"><né>€&#233;</né></b>\n'
        "<b x='2'><né><![CDATA[<]]><?p i?></né><e/></b></a>"
    ).encode(encoding)
    for size in range(4, len(whole)):
        with pytest.raises(Refused) as refusal:
            document.open_document(write(whole[:size]), Spool()).table(Contract({}))
        assert refusal.value.finding.cause.rule == "truncated", whole[:size]


def test_a_cut_off_file_has_one_finding(xml):
    assert found(xml(f"<orders>\n{A}\n{B[:20]}", ORDERS)) == [("truncated", 3)]


def test_nothing_else_is_read(xml, write):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    secret, dtd = write("secret", "secret.txt").as_uri(), write('<!ENTITY e "secret">', "a.dtd").as_uri()
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            for place in (secret, dtd, f"http://127.0.0.1:{server.server_port}/x"):
                for refused in (
                    f'<!DOCTYPE a [<!ENTITY e SYSTEM "{place}">]><a><b>&e;</b></a>',
                    f'<!DOCTYPE a [<!ENTITY % e SYSTEM "{place}">%e;]><a>{A}</a>',
                    f'<!DOCTYPE a [%x;<!ENTITY e "secret">]><a>{A}</a>',
                    f'<!DOCTYPE a SYSTEM "{place}"><a><b c="&e;"/></a>',
                ):
                    assert found(xml(refused)) == [("unreadable", 1)]
                include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="{place}" parse="text"/>'
                result = xml(
                    f'<?xml-stylesheet href="{place}"?><!DOCTYPE a SYSTEM "{place}">'
                    f'<a xmlns:xsi="{XSI}" xsi:schemaLocation="urn:a {place}"><order>{include}</order></a>',
                    "columns: {include.href: {}, include.parse: {}}",
                )
                assert rows(result) == [{"include.href": place, "include.parse": "text"}]
        finally:
            server.shutdown()
    assert not asked


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: "<a>" * 100_000, "nested"),
        (lambda: f"<a>{A * 50}<order>{'<b>' * 63}{'</b>' * 63}</order></a>", "nested"),
        (lambda: f"<a>{A * 50}<order>{'<b>' * 100_000}", "nested"),
        (lambda: f"<a>{A * 50}<order><id>{'x' * limits.RECORD_BYTES}</id></order></a>", "16 MiB"),
        (lambda: f"<a>{A * 50}<!--{'x' * 2 * limits.RECORD_BYTES}", "16 MiB"),
        (lambda: f"<a>{''.join(f'<order><c{n}/></order>' for n in range(30_000))}</a>", "columns"),
        (lambda: '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "Excel 2003"),
        (lambda: '<o:document xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0"/>', "flat ODS"),
    ],
)
def test_limits_and_workbooks(xml, monkeypatch, content, words):
    monkeypatch.setattr(document, "TOP_BYTES", 1000)
    result = xml(content())
    assert [rule for rule, _ in found(result)] == ["unreadable"] and words in message(result)


def test_headers_come_from_the_top(write):
    path = write(f"<a>{A * 10_000}<broken", "data.xml")
    assert document.open_document(path, Spool()).headers(Contract({"id": Column()})) == [Header(["id", "name"])]


def test_the_header_picks_the_feed(write):
    write("columns: {code: {}, label: {}}", "contracts/codes.yaml")
    folder = write(ORDERS, "contracts/orders.yaml").parent
    assert feedgate.check(write(f"<a>{A}{B}</a>", "x.xml"), folder).summary()["feed"] == "orders"


@pytest.mark.parametrize(
    "record",
    [
        "<order>\r\n <id>1</id>\r\n <a><b c='&#233;'>x &amp; y</b></a><e/></order>\r\n",
        '<order id="1"\n name="a &lt; b"/>',
        '<order><field name="id"><![CDATA[1]]></field><field name="n" xsi:nil="true" /></order>',
    ],
)
def test_usual_records_go_the_quick_way(xml, blocks, monkeypatch, record):
    careful, cells_of = [], reading.cells_of
    monkeypatch.setattr(reading, "cells_of", lambda *given: careful.append(1) or cells_of(*given))
    blocks(5000)
    result = rows(xml(f"<orders>{record * 1000}</orders>"))
    assert result == result[:1] * 1000 and len(careful) < 200


PLAIN = ["a", "7", " ", "é", "😀", "&amp;", "&lt;", "&#233;", "&#x26;", "&#13;", "&quot;", "/", "="]
ODD = [" >", "]", "\n", "\r\n", "\r", "\t"]
MARKUP = ["'", '"', "<![CDATA[x]]>", "<![CDATA[<order/>&]]>", "<!--<order/><order/><order/>-->", "<?p i?>"]


def messy_file(random):
    mess, quote, gap = random.choice([0, 0.02, 0.2]), random.choice('""\''), random.choice(["", "\n", "\r\n ", "\r"])

    def text(odd):
        return "".join(random.choice(odd if random.random() < mess else PLAIN) for _ in range(random.randrange(4)))

    def some(names):
        names = [name for name in names if random.random() < 0.8]
        return random.choices(names, k=len(names)) if random.random() < mess else names

    def element(tag, attributes, children):
        head = tag + "".join(f"{gap or ' '}{n}={quote}{text(ODD)}{quote}" for n in dict.fromkeys(some(attributes)))
        inner = [element(name, *children[name]) + gap for name in some(children)]
        content = gap + "".join(inner) if inner else text(ODD + MARKUP)
        return f"<{head}{random.choice(['', ' '])}/>" if random.random() < 0.1 else f"<{head}>{content}</{tag}>"

    leaf = ((), {})
    fields = {"a": leaf, "ab": (["u", "p:v"], {}), "p:n": (["w"], {"a": leaf, "c.d": leaf}), "order_id": leaf}
    fields |= random.choice([{}, {"cell": leaf}])
    between = ["</g><g>", "<!--<order><a>1</a></order><order/><order/>-->", "<![CDATA[<order/><order/><order/>]]>"]
    records = [
        element("order", ["k", "kk"], fields) + gap + (random.choice(between) if random.random() < mess else "")
        for _ in range(random.randrange(1, 60))
    ]
    return f'<all xmlns:p="urn:p"><g>{gap}<order k="1"/>{gap}{"".join(records)}</g></all>'


def plainly(element, path):
    """The values under an element by column, as ElementTree reads them."""
    cells = {path: None if len(element) else element.text}
    cells |= {f"{path}.{name.split('}')[-1]}": value or None for name, value in element.items()}
    for tag in dict.fromkeys(child.tag for child in element):
        each = [plainly(child, f"{path}.{tag.split('}')[-1]}") for child in element if child.tag == tag]
        for name in dict.fromkeys(name for own in each for name in own):
            values = [own.get(name) for own in each]
            cells[name] = values if len(values) > 1 and any(values) else values[0]
    return cells


def reading_of(path):
    """Each record's line, XML and cells, or the finding that stops them."""
    try:
        table = document.open_document(path, Spool()).table(Contract({}, file=File(records="order")))
    except Refused as refusal:
        return refusal.finding.cause.rule, refusal.finding.line
    names = {str(position): name for position, name in enumerate(table.heading.names)}
    chunks = [rows() for _, _, rows in table.chunks()]
    frames = [own.cells.select("line", own.raw.alias("raw"), *names).rename(names) for own in chunks]
    return list(names.values()), [row for frame in frames for row in frame.to_dicts()]


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 1 << 32), st.integers(100, 2000))
def test_any_block_size_reads_as_elementtree_does(write, blocks, seed, size):
    content = messy_file(random.Random(seed))
    path = write(content)
    blocks(1 << 20)
    names, careful = reading_of(path)
    blocks(size)
    assert reading_of(path) == (names, careful)
    records = list(ElementTree.fromstring(content).iterfind("g/order"))
    for row, record in zip(careful, records, strict=True):
        expected = {name.removeprefix("order."): value for name, value in plainly(record, "order").items()}
        cells = {name: json.loads(row[name]) if isinstance(expected.get(name), list) else row[name] for name in names}
        assert cells == {name: expected.get(name) for name in names}
        assert not [value for name, value in expected.items() if name not in names and str(value or "").strip()]
        assert row["raw"] in content
        assert plainly(ElementTree.fromstring(f'<a xmlns:p="urn:p">{row["raw"]}</a>')[0], "") == plainly(record, "")


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 1 << 32), st.sampled_from(["", *"<>&\"'/= \0", "]]>", "&#1;", ' k="1"', "</a>"]))
def test_damage_is_judged_alike_both_ways(write, blocks, monkeypatch, seed, damage):
    monkeypatch.setattr(document, "TOP_BYTES", 50)
    chance = random.Random(seed)
    content = messy_file(chance)
    at = chance.randrange(len(content) // 2, len(content))
    path = write(content[:at] + damage + content[at + (not damage) :])
    blocks(1 << 20)
    careful = reading_of(path)
    blocks(800)
    assert reading_of(path) == careful
