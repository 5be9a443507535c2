"""An XML file as a document with one table."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from feedgate.contract.model import Contract
from feedgate.read.naming import named_columns
from feedgate.read.source import Text
from feedgate.read.stage import Staged
from feedgate.read.table import Document, Header, Heading, Refused, Table
from feedgate.read.xml import choice
from feedgate.read.xml.census import Kind
from feedgate.read.xml.names import column_names, dotted
from feedgate.read.xml.prolog import Body, decoded, find_body
from feedgate.read.xml.reading import read
from feedgate.read.xml.record import refuse_wide
from feedgate.read.xml.store import Store
from feedgate.read.xml.walker import Walker
from feedgate.spool import Spool

TOP_BYTES = 128 << 10
_GLANCE_BYTES = 4 << 10

Result = TypeVar("Result")


def open_document(path: Path, spool: Spool) -> Document:
    return Xml(path, spool)


class Xml:
    def __init__(self, path: Path, spool: Spool) -> None:
        self._path, self._spool = path, spool
        self._texts: dict[str | None, Text] = {}
        self._tops: dict[tuple[Body, int], Kind] = {}

    def headers(self, contract: Contract) -> Sequence[Header]:
        return self._decoding(self._headers, contract)

    def table(self, contract: Contract) -> Table:
        return self._decoding(self._table, contract)

    def _decoding(self, work: Callable[[Text, Contract], Result], contract: Contract) -> Result:
        """Parsing tests UTF-8 on its way, so bad bytes are looked for only once it has failed."""
        encoding = contract.file.encoding
        if encoding not in self._texts:
            self._texts[encoding] = decoded(self._path, contract, self._spool, trusting=True)
        text = self._texts[encoding]
        try:
            return work(text, contract)
        except Refused as refusal:
            if refusal.finding.cause.rule != "unreadable":
                raise
            if text.findings:
                raise Refused(text.findings[-1]) from None
            self._texts[encoding] = decoded(self._path, contract, self._spool, trusting=False)
            if not self._texts[encoding].garbled:
                raise
        return self._decoding(work, contract)

    def _top(self, body: Body, size: int) -> Kind:
        if (body, size) not in self._tops:
            walker = Walker(body, None, lambda _: None)
            with body.path.open("rb") as file:
                file.seek(body.offset)
                walker.feed(file.read(size))
            self._tops[body, size] = walker.census.top
        return self._tops[body, size]

    def _target(self, body: Body, contract: Contract) -> choice.Target | None:
        if contract.file.records:
            return choice.stated(contract.file.records, self._top(body, TOP_BYTES))
        # Nothing fits better than records that have every column, and a small file is then parsed only once.
        kind = choice.choose(self._top(body, min(_GLANCE_BYTES, TOP_BYTES)), contract) if contract.columns else None
        if not kind or kind.count < 2 or choice.fit_of(kind, contract) < len(contract.columns):
            kind = choice.choose(self._top(body, TOP_BYTES), contract)
        return choice.target_of(kind) if kind else None

    def _headers(self, text: Text, contract: Contract) -> Sequence[Header]:
        body = find_body(text)
        if not (target := self._target(body, contract)):
            return [Header([])]
        keys = dict.fromkeys(
            key for kind in self._top(body, TOP_BYTES).below() if target.matches(kind.path) for key in kind.cells()
        )
        return [Header(column_names(keys, target.steps[-1]))]

    def _table(self, text: Text, contract: Contract) -> Table:
        body = find_body(text)
        table, rest = self._read(text, body, self._target(body, contract), contract)
        names = table.heading.names
        # The records may start below the top of the file.
        other = None if contract.file.records else choice.choose(rest, contract)
        if other and (not names or choice.fit_of(other, contract) > choice.fit(names, contract)):
            return self._read(text, body, choice.target_of(other), contract)[0]
        return table

    def _read(self, text: Text, body: Body, target: choice.Target | None, contract: Contract) -> tuple[Table, Kind]:
        store = Store(body.path, self._spool)
        rest = read(body, target, store)
        record = target.steps[-1] if target else ""
        keys = store.columns([key for key in store.parents if named_columns([dotted(key, record)], contract)])
        refuse_wide(len(keys))
        names = column_names(keys, record)
        read_as = text.read_as | ({"records": record} if names else {})
        read_as |= {} if store.by_line else {"numbered_by": "record"}
        findings = [*text.findings, *(choice.unread(rest, names) if target else ())]
        heading = Heading(names, None, read_as, findings, frozenset({"point"}), garbled=text.garbled)
        return Staged(heading, (), list(store.batches(keys)) if names else ()), rest
