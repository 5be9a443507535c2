"""Allowed and forbidden values that a contract keeps in a file."""

from contextlib import closing
from pathlib import Path

import webencodings

from feedgate.contract.model import Column, Contract, Texts, ValueFile
from feedgate.contract.origin import Invalid
from feedgate.errors import FeedgateError, attempting
from feedgate.read.header import bind
from feedgate.read.opening import Opened
from feedgate.read.table import Refused, Table, restarting
from feedgate.results import unit_of
from feedgate.spool import Spool


def listed_values(given: Texts | ValueFile, folder: Path) -> list[str]:
    if not isinstance(given, ValueFile):
        return list(given)
    path = (folder / given.file).absolute()
    try:
        texts = _lines(path) if given.column is None else _column(path, given.column)
    except FeedgateError as error:
        raise Invalid(f"{error}.") from error
    except Refused as refusal:
        raise Invalid(f"{given.file}: {refusal.finding.cause.problem}") from refusal
    return [text.strip() for text in texts if text.strip()]


def _lines(path: Path) -> list[str]:
    with attempting(f"read {path}"):
        try:
            return str(webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]).splitlines()
        except UnicodeDecodeError:
            raise Invalid(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None


def _column(path: Path, name: str) -> list[str]:
    contract = Contract(columns={name: Column()})
    with closing(Spool()) as spool, attempting(f"read {path}"):
        table = Opened(path, path.name, spool).table(contract)
        return restarting(table, lambda own: _cells(own, contract, name, path.name))


def _cells(table: Table, contract: Contract, name: str, file: str) -> list[str]:
    binding, unit = bind(table.heading, contract), unit_of(table.heading.read_as)
    for finding in (*table.heading.findings, *binding.findings):
        if finding.cause.rejects:
            raise Refused(finding)
    texts: list[str] = []
    for _, _, work in table.chunks():
        rows = work()
        for cause, records in rows.unparsed:
            if records.height:
                raise Invalid(f"{file}, {unit} {records['line'][0]}: {cause.problem}")
        for flaw, lines in rows.flaws.items():
            if lines.len() and flaw.position == binding.matched[name]:
                raise Invalid(f"{file}, {unit} {lines[0]}: {name} {flaw.problem}.")
        texts += rows.cells[str(binding.matched[name])].drop_nulls().to_list()
    return texts
