"""Small deliveries, each with its right result."""

import gzip
from datetime import UTC, date, datetime, time
from decimal import Decimal as D
from typing import NamedTuple


class Case(NamedTuple):
    content: str | bytes
    contract: str | None
    verdict: str
    findings: list  # (line, rule)
    accepted: list | None = None
    says: str = ""  # in some finding's message
    read_as: dict = {}  # noqa: RUF012


def columns(text, more=""):
    return f"columns: {{{text}}}\n{more}"


QTY = columns("id: , qty: {type: integer}")
BIN = columns("id: , bin: , qty: {type: integer}")
DAY = columns("day: {type: date}")
AT = columns("at: {type: datetime}")
PLAIN = [("1", 5), ("2", 6)]


def same(content, contract=QTY, **read_as):
    """Another way to save `id,qty / 1,5 / 2,6`."""
    return Case(content, contract, "passed", [], PLAIN, read_as=read_as)


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


# fmt: off
READING = {
    "quoted line break": Case('id,note,qty\n1,"up\ndown",4\n2,flat,x\n', columns("id: , note: , qty: {type: integer}"),
                              "partial", [(4, "type")], [("1", "up\ndown", 4)]),
    "blank lines": Case("id,qty\n1,5\n\n\n2,x\n", QTY, "partial", [(5, "type")], [("1", 5)], read_as={"blank_lines": 2}),
    "long and short rows": Case("id,bin,qty\n1,A,5\n2,B,B,6\n3,C\n4,D,8\n", BIN, "partial",
                                [(3, "field_count"), (4, "field_count")], [("1", "A", 5), ("4", "D", 8)], "It has 4."),
    "quoted comma and a short row": Case('id,bin,qty\n1,"A,x",5\n3,C\n', BIN, "partial", [(3, "field_count")]),
    "short row among CRLF": Case("id,bin,qty\r\n1,A,5\r\n3,C\r\n", BIN, "partial", [(3, "field_count")]),
    "inch marks": Case('id,item\n1,5" nail\n2,3" bolt\n', None, "passed", [], [("1", '5" nail'), ("2", '3" bolt')]),
    "inch mark beside a quoted cell": Case('a,b\n"x,y",5" nail\n', None, "passed", [], [("x,y", '5" nail')]),
    "open quote": Case('id,item\n1,"bolt\n2,nut\n3,cap\n', None, "partial", [(2, "quoting")], [("2", "nut"), ("3", "cap")]),
    "open quote above a quoted cell": Case('id,item\n1,"bolt\n2,"nut"\n', None, "partial", [(2, "quoting")], [("2", "nut")]),
    "text between quotes": Case('id,item\n1,"a"b"c"\n2,x\n', None, "partial", [(2, "quoting")]),
    "swallowed rows": Case('id,item\n1,"bolt\n2,nut\n3,pipe 2"\n4,cap\n', None, "passed", [(2, "swallowed_rows")],
                           [("1", "bolt\n2,nut\n3,pipe 2"), ("4", "cap")]),
    "CRLF inside a cell": Case('a,b\r\n"x\r\ny",1\r\n', None, "passed", [], [("x\r\ny", "1")]),
    "untouched with no contract": Case("a,b,c\n x ,,NA\n", None, "passed", [], [(" x ", "", "NA")]),
    "a row that starts like a zlib stream": Case("a,b\nx^2,1\n", None, "passed", [], [("x^2", "1")]),
    "semicolons with quotes in text": Case('id;note\n1;a "big" box\n2;a "red" box\n', None, "passed", [],
                                           read_as={"separator": ";"}),
    "semicolons with decimal commas": Case("a;b\n1,5;2,5\n3,5;4,5\n", None, "passed", [], [("1,5", "2,5"), ("3,5", "4,5")]),
    "one column with semicolons": Case("tags\na;b\nc;d\n", None, "passed", [], [("a;b",), ("c;d",)]),
    "tabs": same("id\tqty\n1\t5\n2\t6\n", separator="\t"),
    "pipes": same("id|qty\n1|5\n2|6", separator="|"),
    "CR": same("id,qty\r1,5\r2,6\r"),
    "mixed line ends": same("id,qty\r\n1,5\n2,6\r"),
    "byte-order mark": same('\ufeff"id","qty"\n1,5\n2,6\n'),
    "UTF-16": same("id\tqty\r\n1\t5\r\n2\t6\r\n".encode("utf-16"), encoding="utf-16le"),
    "gzip": same(gzip.compress(b"id,qty\n1,5\n2,6\n"), compression="gzip"),
    "sep line": same("sep=;\nid;qty\n1;5\n2;6\n", header_line=2, title_lines=1),
    "space after separator": same('id, qty\n1, "5"\n2, 6\n'),
    "separator ends each line": same("id,qty,\n1,5,\n2,6,\n"),
    "separator ends each row": same("id,qty\n1,5,\n2,6,\n"),
    "separator ends the header": same("id,qty,\n1,5\n2,6\n"),
    "empty first column": same(",id,qty\n,1,5\n,2,6\n"),
    "lines of separators": same('id,qty\n1,5\n,\n ,"" \n2,6\n,,,\n\x1a', blank_lines=4),
    "titles": same("\nStock, north depot\n\nid,qty\n1,5\n2,6\n", header_line=4, title_lines=1, blank_lines=2),
    "other order and spelling": same(" QTY ,I.D.\n5,1\n6,2\n"),
    "alias": same("id,Amount\n1,5\n2,6\n", columns("id: , qty: {type: integer, aliases: [amount]}")),
    "headerless": same("1,5\n2,6\n", QTY + "file: {header: false}", header_line=None),
    "stated separator": same("id~qty\n1~5\n2~6\n", QTY + "file: {separator: '~'}"),
    "stated encoding": Case(b"n\ncaf\xe9\n", columns("n: ", "file: {encoding: windows-1252}"), "passed", [], [("café",)]),
}

HEADERS = {
    "years as names": Case("depot,2025,2026\nnorth,4,5\n", None, "passed", [], [("north", "4", "5")]),
    "padded title": Case("Staff list,,\nname,city,team\nAnn,Oslo,red\n", None, "passed", [], [("Ann", "Oslo", "red")]),
    "labelled values above": Case("By,Ann\nOn,2026-01-05\n\nid,bin,qty\n1,A,5\n", None, "passed", [], [("1", "A", "5")]),
    "a title with a comma": Case("Made on Friday, May 1, by Ann\nx,y\n1,2\n3,4\n", None, "passed", [], [("1", "2"), ("3", "4")]),
    "every row longer than the header": Case("a,b\n1,2,3\n4,5,6\n", None, "rejected", [(2, "field_count"), (3, "field_count")]),
    "rows of text longer than the header": Case("name,city\nAnn,Oslo,x\nBob,Rome,y\n", None, "rejected",
                                                [(2, "field_count"), (3, "field_count")]),
    "unnamed column with values": Case("a,,c\nx,y,z\np,q,r\n", None, "passed", [(1, "unnamed_column")],
                                       [("x", "y", "z"), ("p", "q", "r")]),
    "no header": Case("1,Ann,2026-01-05\n2,Bob,2026-01-06\n", None, "rejected", [(1, "header_missing")]),
    "no header, with a contract": Case("1,5\n2,6\n", QTY, "rejected", [(1, "header_missing")], says="header: false"),
    "wrong header": Case("a,b\n1,5\n", QTY, "rejected", [(1, "missing_column"), (1, "missing_column"), (1, "extra_column")]),
    "header not first": Case("Stock\nid,qty\n1,5\n2,x\n", QTY + "file: {header_line: 1}", "rejected",
                             [(2, "header_not_first"), (4, "type")]),
    "header sorted into the rows": Case("1,A,5\nid,bin,qty\nx,B,6\n", BIN, "rejected", [(2, "header_not_first")]),
    "wrong separator": Case("id;qty\n1;5\n2;x\n", QTY + "file: {separator: ','}", "rejected", [(None, "separator"), (3, "type")]),
    "unknown separator": Case("id:qty\n1:5\n", QTY, "rejected", [(None, "separator")]),
    "broken quote in the header": Case('id,"qty\n1,5\n', QTY, "rejected", [(1, "unreadable")]),
    "duplicate column": Case("id,qty,qty\n1,5,6\n", QTY, "rejected", [(1, "duplicate_column")], says="positions 2 and 3"),
    "duplicate but for case": Case("id,qty, QTY\n1,5,6\n", None, "rejected", [(1, "duplicate_column")]),
    "closest name wins": Case("id,Amount,Amount %\n1,5,6\n", columns("id: , amount: {type: integer}"), "passed",
                              [(1, "extra_column")], [("1", 5, "6")]),
    "two loose matches": Case("id,q-ty,q ty\n1,5,6\n", QTY, "rejected", [(1, "missing_column")], says='"q-ty" or "q ty"'),
    "missing column": Case("id\n1\n", columns("id: , bin: {required: true}"), "rejected", [(1, "missing_column")]),
    "misspelt column": Case("id,quantty\n1,5\n", columns("id: , quantity: "), "rejected", [(1, "missing_column")], says="quantty"),
    "optional column": Case("id\n1\n", columns("id: , n: {optional: true, required: true, type: date}"), "passed", [], [("1", None)]),
    "extra dropped": same("id,x,qty\n1,a,5\n2,b,6\n", QTY + "extra_columns: drop"),
    "extra rejected": Case("id,x,qty\n1,a,5\n", QTY + "extra_columns: reject", "rejected", [(1, "extra_column")]),
    "names that mean something to Polars": Case("*,^a$,line,raw\n1,2,3,4\n", columns("'*': {type: integer}, '^a$': , line: "),
                                                "passed", [(1, "extra_column")], [(1, "2", "3", "4")]),
}

HEADERS |= {
    "a fuller header further down": Case("id,qty\n1,5\n2,6\nid,qty,note\n3,7,x\n", columns("id: , qty: , note: {optional: true}"),
                                         "partial", [(4, "field_count"), (5, "field_count")]),
    "sparse rows above the header": Case("1,Ann,,\nid,a,b,c\n3,Bob,Rome,3\n", columns("id: , a: , b: , c: "), "rejected", [(2, "header_not_first")]),
    "rows with # above the header": Case("#1001,5\nid,qty\n#1003,7\n", QTY, "rejected", [(2, "header_not_first")]),
    "rows and a gap above the header": Case("1,5\n\nid,qty\n3,7\n", QTY, "rejected", [(3, "header_not_first")]),
    "a labelled value above two columns": same("Exported by,Ann\nid,qty\n1,5\n2,6\n"),
    "rows twice as wide as the header": Case("name,city\nAnn,Rome,x,y\nBob,Oslo,x,y\n", None, "rejected", [(2, "field_count"), (3, "field_count")]),
    "one column with commas": Case("full name\nSmith, John\nDoe, Jane\n", None, "rejected", [(2, "field_count"), (3, "field_count")]),
    "one column of decimal commas": Case("n\n1,50\n", columns("n: {type: number, decimal_mark: ','}"), "passed", [], [(1.5,)]),
    "two lines like a header": Case("Report,March\nid,qty\n1,5\n2,6\n", None, "passed", [(2, "stray_row")]),
    "commas in every cell": Case("a, b;c, d\nA, b;1,5\n", None, "passed", [], [("A, b", "1,5")]),
    "lines in quotes": Case('"id,qty"\n"1,5"\n', QTY, "rejected", [(1, "unreadable")], says="wrapped in quotes"),
    "a row shifted into a spare column": Case("id,bin,qty,\n1,A,5,\n2,B,7,6\n", BIN + "extra_columns: drop", "partial", [(3, "field_count")]),
    "a long row among spare separators": Case("id,qty\n1,5,\n2,6,\n3,7,7,\n", QTY, "partial", [(4, "field_count")], PLAIN, "It has 3."),
    "every row shifted by a comma": Case("id,name,note\n1,Lee, Ann,\n2,Roy, Bob,\n", None, "rejected", [(2, "field_count"), (3, "field_count")]),
    "some rows end in a separator": Case("id,qty\n1,5\n2,6,\n3,7,\n", QTY, "partial", [(3, "field_count"), (4, "field_count")]),
    "headerless, with spare separators": same("1,5,\n2,6,\n", QTY + "file: {header: false}"),
    "headerless, with a header": Case("id,qty\n1,5\n", QTY + "file: {header: false}", "partial", [(1, "stray_row")]),
    "headerless, less an optional column": Case("1,5\n", columns("a: , b: , c: {optional: true}", "file: {header: false}"), "passed", [], [("1", "5", None)]),
    "a comma in an address": Case('id,to\n1,"12 High St\nLeeds, UK"\n', None, "passed", []),
}

WHOLE_FILES = {
    "empty": Case("", QTY, "rejected", [(None, "empty_file")]),
    "only blank lines": Case("\ufeff\n \n,,\n", None, "rejected", [(None, "empty_file")]),
    "header only": Case("id,qty\n", QTY, "rejected", [(None, "no_rows")]),
    "no rows, by agreement": Case("id,qty", QTY + "limits: {min_rows: 0}", "passed", [], []),
    "a late bad byte": Case(b"id,qty\n" + b"1,5\n" * 20_000 + b"caf\xe9,x\n", QTY, "rejected",
                            [(20_002, "encoding"), (20_002, "type")], says="byte E9"),
    "a bad byte is one finding": Case(b"n\r\nok\r\ncaf\xe9\r\n", columns("n: {characters: a-z}"), "rejected", [(3, "encoding")]),
    "a bad byte in the header": Case(b"caf\xe9\nx\n", columns("café: "), "rejected", [(1, "encoding")]),
    "a mark against the contract": Case("id,qty\n1,5\n".encode("utf-16"), QTY + "file: {encoding: utf-8}", "rejected", [(1, "encoding")]),
    "UTF-16 with no mark": Case("id,qty\n1,5\n".encode("utf-16-le"), QTY, "rejected", [(1, "encoding")]),
    "binary": Case(bytes(range(256)) * 9, None, "rejected", [(None, "unreadable")]),
    "cut-off zip": Case(b"PK\x03\x04rest", QTY, "rejected", [(None, "truncated")], says="cut off"),
    "PDF": Case("%PDF-1.7\n", None, "rejected", [(None, "unreadable")], says="PDF"),
    "cut-off gzip": Case(gzip.compress(b"id,qty\n1,5\n")[:-9], QTY, "rejected", [(None, "truncated")]),
    "too many quarantined": Case("id,qty\n1,5\n2,x\n", QTY + "limits: {max_quarantined: 49%}", "rejected",
                                 [(None, "max_quarantined"), (3, "type")]),
    "just enough quarantined": Case("id,qty\n1,5\n2,x\n", QTY + "limits: {max_quarantined: 50%}", "partial", [(3, "type")]),
    "all or nothing": Case("id,qty\n1,5\n2,x\n", QTY + "limits: {max_quarantined: 0}", "rejected",
                           [(None, "max_quarantined"), (3, "type")]),
    "too few rows": Case("id,qty\n1,5\n", QTY + "limits: {min_rows: 2}", "rejected", [(None, "min_rows")]),
}

KEYED = columns("id: {type: integer}, bin: {required: true}, qty: {type: integer}")
STRAYS = {
    "total": Case("id,bin,qty\n1,A,5\nTotal,,5\n", KEYED, "partial", [(3, "stray_row")], says="leave_out"),
    "total that passes": Case("id,bin,qty\n1,A,5\n,Grand total,5\n", BIN, "passed", [(3, "stray_row")], says="a total"),
    "short note": Case("id,bin,qty\n1,A,5\nSource: our books\n", KEYED, "partial", [(3, "field_count")], says="a note"),
    "padded note": Case("id,bin,qty\n1,A,5\nAll figures are before tax,,\n", KEYED, "partial", [(3, "stray_row")], says="a note"),
    "repeated header": Case('a,b\nx,y\n\ufeff"A",b\np,q\n', None, "partial", [(3, "stray_row")], says="repeated_header"),
    "header in another order": Case("a,b\nx,y\nb,a\nq,p\n", columns("a: , b: ", "file: {leave_out: {repeated_header: true}}"),
                                    "rejected", [(3, "stray_row")], says="other places"),
    "other totals and footers": Case("id,qty\na,5\nTotal (1 item),5\nPage 1 of 2,\n", QTY, "passed", [(3, "stray_row"), (4, "stray_row")]),
    "a firm called Total": Case("id,qty\nTotal Oil,5\nTotal,6\n", columns("id: {enum: [Total, Total Oil]}, qty: "), "passed", []),
    "left out": same("id,qty\n1,5\nid,qty\n2,6\n,TOTAL\n# made by hand\n",
                     QTY + "file: {leave_out: {first_cell: [Total], starting_with: ['#'], repeated_header: true}}"),
}

EVIDENCE = {
    "grouped decimal comma": Case("id;amt\n1;7.050,25\n", columns("id: , amt: {type: decimal}"), "passed", [], [("1", D("7050.25"))]),
    "too many places": Case("amt\n1.999\n", columns("amt: {type: decimal, scale: 2}"), "rejected", [(2, "type")]),
    "no evidence for a mark": Case("id;qty\n1;1.000\n2;5\n", QTY, "partial", [(2, "type")], says="decimal_mark"),
    "a failed value is no evidence": Case("id;qty\n1;2.000\n2;1.5\n3;4\n", QTY, "partial", [(2, "type"), (3, "type")]),
    "a comma separator is evidence": Case('id,qty\n1,1.000\n2,"1,000"\n', QTY, "passed", [], [("1", 1), ("2", 1000)]),
    "late evidence for a mark": Case("id;qty\n1;1.000\n2;5\n3;2.000.000\n", QTY, "passed", [], [("1", 1000), ("2", 5), ("3", 2000000)]),
    "evidence for both marks": Case('id,n\n1,1.250\n2,2.5\n3,"2,5"\n', columns("id: , n: {type: decimal}"), "partial", [(2, "type")],
                                    [("2", D("2.5")), ("3", D("2.5"))], read_as={"columns": {"n": {"scale": 1}}}),
    "the longest fraction sets the scale": Case("id,n\n1,1\n2,1.5\n3,1.0625\n", columns("id: , n: {type: decimal}"), "passed", [],
                                                [("1", D(1)), ("2", D("1.5")), ("3", D("1.0625"))]),
    "no evidence for an order": Case("day\n03/04/2026\n05/06/2026\n", DAY, "rejected", [(2, "type"), (3, "type")], says="`format`"),
    "day first": Case("day\n03/04/2026\n25/06/2026\n", DAY, "passed", [], [(date(2026, 4, 3),), (date(2026, 6, 25),)],
                      read_as={"columns": {"day": {"date_order": "day-first"}}}),
    "month first": Case("day\n3/4/2026\n6/25/2026\n", DAY, "passed", [], [(date(2026, 3, 4),), (date(2026, 6, 25),)]),
    "both orders": Case("day\n25/06/2026\n06/25/2026\n03/04/2026\n", DAY, "partial", [(4, "type")], [(date(2026, 6, 25),)] * 2),
    "a named month is no evidence": Case("day\n25 June 2026\n03/04/2026\n", DAY, "partial", [(3, "type")]),
    "one time with no zone": Case("at\n2026-05-01T10:00:00Z\n2026-05-01T12:00:00+02:00\n2026-05-01T10:00:00\n", AT, "partial",
                                  [(4, "type")], [(utc(2026, 5, 1, 10),)] * 2, "`timezone`"),
    "a zone that comes late": Case("at\n2026-05-01T10:00:00\n2026-05-01T10:00:00Z\n", AT, "partial", [(2, "type")]),
}

CHECKS = {
    "leading zeros": Case("code\n0042\n42\n", columns("code: {unique: true}"), "passed", [], [("0042",), ("42",)]),
    "NA is a value": Case("id,country\n1,NA\n2,\n", columns("id: , country: {required: true}"), "partial", [(3, "required")]),
    "missing": Case("id,qty\n1, N/A \n-,-\n", "missing: [N/A]\n" + columns("id: {missing: ['-']}, qty: {type: integer}"),
                    "partial", [(3, "type")], [("1", None)]),
    "an empty cell fails only required": Case('id,n\n1,""\n2,  \n', columns("id: , n: {required: true, min_length: 2, enum: [ab]}"),
                                              "rejected", [(2, "required"), (3, "required")]),
    "a failed cast fails only type": Case("a,b\nx,y\n", columns("a: {type: integer, pattern: '1', required: true}, b: {enum: [z]}",
                                          "rules: [{name: r, check: a IS NOT NULL}]"), "rejected", [(2, "type"), (2, "enum")]),
    "near miss": Case("size\nBIG\n", columns("size: {enum: [big, small]}"), "rejected", [(2, "enum")], says='Did you mean "big"?'),
    "empty part of a key": Case("depot,slot\nN,1\nN,\n", columns("depot: , slot: ", "key: [depot, slot]"), "partial", [(3, "required")]),
    "copies and conflicts": Case("id,v\n1,a\n1,a\n2,b\n2,c\n3,d\n", columns("id: , v: ", "key: [id]"), "partial",
                                 [(3, "unique"), (4, "unique"), (5, "unique")], [("1", "a"), ("3", "d")], "See line 5."),
    "a copy and a conflict": Case("id,v\n1,a\n1,a\n1,b\n", columns("id: , v: ", "key: [id]"), "rejected",
                                  [(2, "unique"), (3, "unique"), (4, "unique")]),
    "keys are cleansed and typed": Case("id,v\n7,a\n 07 ,a \n", columns("id: {type: integer}, v: ", "key: id"), "partial", [(3, "unique")]),
    "a conflict with a bad row": Case("id,qty\n1,5\n1,x\n", QTY + "key: [id]", "rejected", [(2, "unique"), (3, "type"), (3, "unique")]),
    "a conflict in an extra column": Case("id,x\n1,a\n1,b\n", columns("id: {unique: true}"), "rejected",
                                          [(1, "extra_column"), (2, "unique"), (3, "unique")]),
    "empty cells are not duplicates": Case("a,b\nx,\ny,\n", columns("a: , b: {unique: true}"), "passed", []),
    "combined uniqueness": Case("a,b,c\nx,yz,1\nxy,z,2\nx,yz,3\n", columns("a: , b: , c: ", "unique: [[a, b]]"), "partial",
                                [(2, "unique"), (4, "unique")]),
    "warnings": Case("a,b\nxx,1\nxx,2\n", columns("a: {unique: true, max_length: 1, level: warning}, b: "), "passed",
                     [(2, "max_length"), (2, "unique"), (3, "max_length"), (3, "unique")], [("xx", "1"), ("xx", "2")]),
    "a failed cast is never a warning": Case("n\n1\nx\n", columns("n: {type: integer, level: warning}"), "partial", [(3, "type")]),
    "own message": Case("id,qty\n7,0\n", columns("id: , qty: {type: integer, minimum: 1, message: 'Order ${id}: ${value}?'}"),
                        "rejected", [(2, "minimum")], says="Order 7: 0?"),
}

CASES = READING | HEADERS | WHOLE_FILES | STRAYS | EVIDENCE | CHECKS

# A column's contract, and what becomes of each text: its value, or the rule that it fails.
FAILS = type("Fails", (str,), {})
TYPE = FAILS("type")
CELLS = [
    ("type: integer", {"007": 7, "+5": 5, "12.0": 12, "1,234,567": 1234567, "1 234": 1234, "1'234": 1234, "12,34,567": 1234567,
                       "−3": -3, "(4)": -4, "4-": -4, "9223372036854775807": 2**63 - 1, "9223372036854775808": TYPE,
                       "1.5": TYPE, "1,23,4": TYPE, "1.23457E+11": TYPE, "1.2345678901234568e+16": TYPE, "٣": TYPE, "5 kg": TYPE, "-": TYPE, "--1": TYPE, "(-4)": TYPE}),
    ("type: decimal, scale: 2", {"1.5": D("1.5"), "1.500": D("1.5"), ".5": D("0.5"), "-1,234.50": D("-1234.5"), "5e-2": D("0.05"),
                                 "1" * 30 + ".25": D("1" * 30 + ".25"), "1.999": TYPE, "1e-3": TYPE, "1" * 37: TYPE, "£5": TYPE, "NaN": TYPE}),
    ("type: decimal, decimal_mark: ','", {"1.000": D(1000), "1,000": D(1), "1\u202f000,5": D("1000.5"), "1.5": TYPE}),
    ("type: integer", {"1E3": 1000, "2.5e6": 2500000, "1e+05": 100000, "1.23457e+06": TYPE, "1E16": TYPE}),
    ("type: number", {"1e3": 1000.0, "-0.25": -0.25, "1,000.5": 1000.5, "NaN": TYPE, "inf": TYPE, "1e999": TYPE}),
    ("type: number, decimal_mark: ','", {"1,5": 1.5, "1.500": 1500.0, "1,5E3": 1500.0, "1.5": TYPE}),
    ("type: boolean", {"TRUE": True, "n": False, "Yes": True, "0": False, "WAHR": True, "maybe": TYPE, "2": TYPE}),
    ("type: boolean, true_values: [X], false_values: [NO]", {"x": True, "NO": False, "true": TYPE}),
    ("type: date", dict.fromkeys(["2026-03-01", "2026/3/1", "20260301", "1 March 2026", "Mar 1st, 2026", "01-MAR-2026",
                                  "Sunday, 1 March 2026", "2026-03-01 00:00:00", "1. Mar. 2026"], date(2026, 3, 1))
     | {"05.05.2026": date(2026, 5, 5)}
     | dict.fromkeys(["26-03-01", "2026-02-30", "1/3/26", "46082", "2026-03-01 10:00", "2026-03", "1 Marzo 2026"], TYPE)),
    ("type: date, format: ['%d/%m/%Y', '%d.%m.%y']", {"03/04/2026": date(2026, 4, 3), "3.4.26": date(2026, 4, 3),
                                                     "03/04/26": TYPE, "2026-04-03": TYPE}),
    ("type: datetime", {"2026-03-01T10:00:00": datetime(2026, 3, 1, 10), "2026-03-01 10:00:00.25": datetime(2026, 3, 1, 10, 0, 0, 250000),
                        "25/12/2026 12:05 AM": datetime(2026, 12, 25, 0, 5), "2026-03-01": datetime(2026, 3, 1),
                        "9999-12-31 23:59": datetime(9999, 12, 31, 23, 59), "2026-03-01 25:00": TYPE, "2026-03-01 10:00 EST": TYPE}),
    ("type: datetime, timezone: Europe/Oslo", {"2026-07-01 12:00:00": utc(2026, 7, 1, 10), "2026-07-01T12:00+0530": utc(2026, 7, 1, 6, 30),
                                               "2026-10-25 02:30:00": TYPE, "2026-03-29 02:30": TYPE}),
    ("type: datetime, format: '%d.%m.%Y %H:%M:%S.%f%z'", {"01.07.2026 12:00:00.5+02:00": utc(2026, 7, 1, 10, 0, 0, 500000), "x": TYPE}),
    ("type: datetime, format: '%d/%m/%Y %H:%M', timezone: Asia/Tokyo", {"01/07/2026 12:00": utc(2026, 7, 1, 3), "1/7/26 12:00": TYPE}),
    ("type: time", {"09:30:15": time(9, 30, 15), "9:30": time(9, 30), "12 pm": time(12), "24:00": TYPE, "9": TYPE, "9:30Z": TYPE}),
    ("type: date, format: '%d%m%y'", {"010126": date(2026, 1, 1), "010170": date(1970, 1, 1), "10126": TYPE}),
    ("type: date, format: ['%d/%m/%Y', '%m/%d/%Y']", {"25/06/2026": date(2026, 6, 25), "03/04/2026": TYPE}),
    ("type: datetime, format: '%Y%m%d %H:%M:%S,%f UTC', timezone: Asia/Tokyo", {"20260301 10:00:00,125 UTC": utc(2026, 3, 1, 10, 0, 0, 125000)}),
    ("type: time, format: '%H%M'", {"0930": time(9, 30), "130": TYPE, "9:30": TYPE}),
    ("min_length: 2, max_length: 3", {"éé": "éé", "e\u0301e\u0301e": "éée", "a": FAILS("min_length"), "abcd": FAILS("max_length")}),
    ("trim: false, normalise: false", {" e\u0301 ": " e\u0301 "}),
    ("required: true", {"\u00a0x\t": "x", "\u3000": FAILS("required")}),
    ("type: decimal, minimum: 0.05, maximum: 10", {"0.05": D("0.05"), "0.049": FAILS("minimum"), "10.0001": FAILS("maximum")}),
    ("type: date, minimum: 2020-01-01, maximum: today", {"2020-01-01": date(2020, 1, 1), "2019-12-31": FAILS("minimum"),
                                                         "2999-01-01": FAILS("maximum")}),
    ("type: datetime, maximum: 2026-03-01", {"2026-03-01 23:59": datetime(2026, 3, 1, 23, 59), "2026-03-02": FAILS("maximum")}),
    (r"pattern: 'S\d{2}|[\dx]'", {"S12": "S12", "x": "x", "S123": FAILS("pattern"), "S١٢": FAILS("pattern"), "S12\nS12": FAILS("pattern")}),
    ("masks: ['+99 Aa', '9.9']", {"+44 Xy": "+44 Xy", "+44 Éø": "+44 Éø", "+44 xy": FAILS("masks"), "1x1": FAILS("masks")}),
    ("characters: \"A-Za-z '-.[^\"", {"O'Neil-[^.": "O'Neil-[^.", "a,b": FAILS("characters"), "é": FAILS("characters")}),
    (r"characters: '\p{L} '", {"Zoë 田中": "Zoë 田中", "R2": FAILS("characters")}),
    ("enum: [NO, 007, 1.10, null]", {"NO": "NO", "007": "007", "1.10": "1.10", "null": "null", "7": FAILS("enum"), "1.1": FAILS("enum")}),
    ("type: integer, enum: [1, 2]", {"01": 1, "3": FAILS("enum")}),
    ("type: decimal, enum: [1.50, 10]", {"1.5": D("1.5"), "10.000": D(10), "1": FAILS("enum"), "100": FAILS("enum")}),
    ("forbidden: [XX, test]", {"X": "X", " test": FAILS("forbidden")}),
    ("check_digit: luhn", {"7992 7398 713": "7992 7398 713", "79927398710": FAILS("check_digit")}),
    ("check_digit: iban", {"gb82 west 1234 5698 7654 32": "gb82 west 1234 5698 7654 32", "GB82WEST12345698765433": FAILS("check_digit")}),
    ("check_digit: gtin", {"4006381333931": "4006381333931", "400638133393": FAILS("check_digit")}),
    ("check_digit: es.dni", {"54362315K": "54362315K", "54362315Z": FAILS("check_digit")}),
]

# A rule, and the lines of RULE_FILE that break it.
RULE_COLUMNS = columns("start: {type: date}, end: {type: date}, n: {type: integer}, Unit Price: {type: decimal}, s: ")
RULE_FILE = """start,end,n,Unit Price,s
2026-01-01,2026-01-03,0,1.10,a
2026-01-01,2026-03-01,4294967296,0.1,B
2026-01-05,2026-01-01,3,,
"""
RULES = {
    "check: end >= start": [4],
    "check: END - Start <= INTERVAL '30 days'": [3],
    "check: \"end < '2026-02-01'\"": [3],
    "check: end <= now() AND EXTRACT(year FROM end) = 2026": [],
    "check: n * n > 0": [2],
    "check: n * n * n > 0": [2],
    "check: '\"unit price\" * 3 = 0.3'": [2],
    "check: '10 / \"Unit Price\" > 10'": [2],
    "check: '\"Unit Price\" / n < 1'": [2],
    "check: 'n = 0 OR \"Unit Price\" / n < 1'": [],
    "check: n / 2 <> 1.5": [4],
    "check: s IS NOT NULL": [4],
    "check: \"lower(s) IN ('a', 'select')\"": [3],
    "check: \"substr('abc', n + 0, 1) <> 'c'\"": [4],
    "check: CASE WHEN n > 0 THEN end > start ELSE true END": [4],
    "when: s <> 'a', check: n < 0": [3],
}
# fmt: on
