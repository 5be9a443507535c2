"""Any delivery to its table."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from feedgate.contract.model import Contract
from feedgate.read.delimited import Delimited
from feedgate.read.kinds import kind_faults, kind_of
from feedgate.read.layout import find_layout
from feedgate.read.packing import gunzipped
from feedgate.read.source import as_text, first_bytes
from feedgate.read.stage import Staged
from feedgate.read.table import Document, Header, Heading, Refused, Table
from feedgate.results import FileFinding, rejection
from feedgate.spool import Spool

# Each has `open_document(path, spool)`, and is imported only when a file needs it.
_READERS = {
    "xlsx": "sheets.xlsx",
    "xls": "sheets.xls",
    "ods": "sheets.ods",
    "json": "json.document",
    "xml": "xml.document",
    "parquet": "parquet",
    "fixed-width": "fixed",
}


def unread(findings: Sequence[FileFinding], **read_as: Any) -> Table:
    """The table of a file that was refused before its first row."""
    return Staged(Heading([], None, read_as, findings), (), ())


class Opened:
    """A file of any format, as a `Document`. Only `headers` raises `Refused`: a table has it among its findings."""

    def __init__(self, original: Path, name: str, spool: Spool, hashed: bool = False) -> None:
        """`hashed` says that the table's `sha256` will be wanted."""
        self._original, self._name, self._spool, self._hashed = original, name, spool, hashed
        self._path, self._kind = original, "csv"
        self._refusal: Refused | None = None
        self._documents: dict[str, Document] = {}
        self._packed = first_bytes(original).startswith(b"\x1f\x8b")
        try:
            self._path = gunzipped(original, spool.scratch()) if self._packed else original
            self._kind = kind_of(self._path, name)
            if self._kind == "zip":
                problem = "The file is a zip archive inside another archive."
                raise Refused(rejection("unreadable", problem, "Put all the files in one zip archive."))
        except Refused as refusal:
            self._refusal = refusal

    def headers(self, contract: Contract) -> Sequence[Header]:
        if (kind := self._kind_for(contract)) != "csv":
            return self._document(kind).headers(contract)
        try:
            text = as_text(self._path, contract, self._spool, trusting=True)
            return [Header(find_layout(text, contract).names)]
        except UnicodeDecodeError:
            return [Header(find_layout(as_text(self._path, contract, self._spool), contract).names)]

    def table(self, contract: Contract, trusting: bool = True) -> Table:
        read_as: dict[str, Any] = {"compression": "gzip"} if self._packed else {}
        findings: list[FileFinding] = []
        try:
            kind = self._kind_for(contract)
            read_as = {"format": kind} | read_as
            findings += kind_faults(kind, self._name, contract)
            if kind == "csv":
                text = as_text(self._path, contract, self._spool, trusting)
                read_as |= text.read_as
                findings += text.findings
                again = partial(self.table, contract, trusting=False)
                table: Table = Delimited(text, contract, self._hashed and text.path == self._original, again)
            else:
                table = self._document(kind).table(contract)
        except UnicodeDecodeError:
            if not trusting:
                raise
            return self.table(contract, trusting=False)
        except Refused as refusal:
            if refusal.finding.cause.rule == "empty_file":
                findings = []  # an empty file is of no format
            table = unread([refusal.finding])
        own = table.heading
        table.heading = own._replace(read_as={**read_as, **own.read_as}, findings=[*findings, *own.findings])
        return table

    def _kind_for(self, contract: Contract) -> str:
        if self._refusal:
            raise self._refusal
        if self._kind != "csv" or not any(column.width for column in contract.columns.values()):
            return self._kind
        # A feed with widths may still come as CSV, which its first lines then show.
        if contract.file.format != "fixed-width":
            from feedgate.read.fixed import is_delimited

            with suppress(Refused):
                if contract.file.format == "csv" or is_delimited(self._path, contract, self._spool):
                    return "csv"
        return "fixed-width"

    def _document(self, kind: str) -> Document:
        if kind not in self._documents:
            module = import_module(f"feedgate.read.{_READERS[kind]}")
            self._documents[kind] = module.open_document(self._path, self._spool)
        return self._documents[kind]
