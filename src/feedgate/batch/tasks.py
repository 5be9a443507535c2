"""One delivery, or one sheet of it, from its bytes to its result."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from feedgate.batch.deliveries import Delivery
from feedgate.batch.detection import Choice
from feedgate.batch.folders import write_result
from feedgate.contract.model import Contract
from feedgate.errors import FeedgateError, attempting
from feedgate.gate.exhibits import exhibits
from feedgate.gate.files import Format
from feedgate.gate.run import Checked, Progress, Run, Wanted, check_table, finish
from feedgate.read.frames import Frame
from feedgate.read.opening import Opened, unread
from feedgate.read.table import Document, Header, Refused, Table
from feedgate.spool import Spool
from feedgate.storage import sha256
from feedgate.words import folded


class Options(NamedTuple):
    out: Path | None
    format: Format
    tag: bool
    encoding: str | None
    sheet: str | None
    keep: bool  # the rows are wanted, even if they are not written

    @property
    def hashed(self) -> bool:
        return bool(self.out) or self.tag


class Done(NamedTuple):
    run: Run
    tag: str | None


class Source:
    """A delivery that has been fetched."""

    def __init__(self, delivery: Delivery, spool: Spool, options: Options) -> None:
        self.delivery, self.spool, self._options = delivery, spool, options
        self._stamp = self._stamped()
        self._path: Path | None = None
        self._content: Document | Refused
        try:
            with attempting(f"read {delivery.label}"):
                self._path = delivery.fetch(spool) if delivery.fetch else None
                self._content = (
                    Opened(self._path, delivery.name, spool, options.hashed) if self._path else Frame(delivery.frame)
                )
        except Refused as refusal:
            self._content = refusal

    def headers(self, contract: Contract) -> Sequence[Header]:
        with self.working():
            headers = self._document().headers(self._as_told(contract, None))
        if not (wanted := self._options.sheet):
            return headers
        if named := [own for own in headers if own.sheet is None or folded(own.sheet) == folded(wanted)]:
            return named
        # The reader has the words for a sheet that is absent or empty.
        for finding in self.table(contract, None).heading.findings if headers else ():
            if finding.cause.rejects:
                raise Refused(finding)
        return []

    def table(self, contract: Contract, sheet: str | None) -> Table:
        try:
            return self._document().table(self._as_told(contract, sheet))
        except Refused as refusal:
            return unread([refusal.finding])

    def digest(self, table: Table) -> str | None:
        return table.sha256() or (sha256(self._path) if self._path else None)

    def working(self) -> AbstractContextManager[None]:
        return attempting(f"check {self.delivery.name}, or keep its rows in the temporary folder (TMPDIR)")

    def refuse_if_changed(self) -> None:
        if self._stamped() != self._stamp:
            name = self.delivery.name
            raise FeedgateError(f"{name} changed while it was being read. Check it again once it is complete.")

    def _document(self) -> Document:
        if isinstance(self._content, Refused):
            raise self._content
        return self._content

    def _as_told(self, contract: Contract, sheet: str | None) -> Contract:
        file, options = contract.file, self._options
        file = replace(file, encoding=options.encoding or file.encoding, sheet=options.sheet or file.sheet or sheet)
        return replace(contract, file=file)

    def _stamped(self) -> tuple[int, ...] | None:
        if not (self.delivery.local and self.delivery.local.is_file()):
            return None
        status = self.delivery.local.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


class Task(NamedTuple):
    source: Source
    choice: Choice
    folder: Path | None
    readable: bool = True  # false where no contract says which of its cells are sensitive

    def check(self, options: Options, progress: Progress) -> Checked:
        source, (feed, by, sheet, findings) = self.source, self.choice
        wanted = Wanted(
            options.keep or bool(options.out), options.tag, bool(options.out) and options.format == "parquet"
        )
        with source.working():
            table = source.table(feed.contract, sheet) if self.readable else unread(findings)
            checked = check_table(source.delivery.name, table, feed.contract, feed.plan, source.spool, wanted, progress)
        facts = {"set": source.delivery.set, "feed_by": by}
        heading = checked.job.table.heading
        read_as = {**heading.read_as, **{key: fact for key, fact in facts.items() if fact}}
        checked.job.table.heading = heading._replace(read_as=read_as)
        # Detection knows which of the other sheets were read as other feeds, and the reader does not.
        detected = sheet and not (options.sheet or feed.contract.file.sheet)
        whole = [own for own in checked.whole if not (detected and own.cause.rule == "unread_sheet")]
        return checked._replace(whole=[*findings, *whole]) if self.readable else checked

    def finish(self, checked: Checked, options: Options) -> Done:
        with self.source.working():
            run = finish(checked)
            shown = exhibits(run, checked.contract) if self.folder else None
            digest = self.source.digest(run.job.table) if options.hashed else None
            self.source.refuse_if_changed()
        tag = (digest or os.urandom(8).hex())[:16] if options.tag else None
        if self.folder and shown:
            run = write_result(run, shown, self.choice.feed, self.folder, options.format, digest, tag)
        return Done(run, tag)
