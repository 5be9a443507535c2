"""One call: its contracts and options, and the tasks that its sources make."""

import os
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from feedgate.batch.deliveries import Delivery, Finder
from feedgate.batch.detection import Choice, Detector
from feedgate.batch.feeds import NO_FEED, is_folder, load_feeds
from feedgate.batch.folders import Folders
from feedgate.batch.schedule import Result, Schedule, Watcher, unwatched
from feedgate.batch.tasks import Options, Source, Task
from feedgate.contract.coherence import encoding_named
from feedgate.contract.load import ContractSource
from feedgate.contract.origin import Invalid
from feedgate.errors import FeedgateError
from feedgate.gate.files import Format
from feedgate.locations import is_url
from feedgate.read.header import TAGS
from feedgate.read.table import Refused
from feedgate.spool import Spool
from feedgate.words import folded, listed, quoted, suggestion


class Checker:
    """Contracts and options, compiled once for any number of files."""

    def __init__(
        self,
        contract: ContractSource | None,
        *,
        out: str | os.PathLike[str] | None,
        format: Format,
        tag: bool,
        encoding: str | None,
        sheet: str | None,
        feed: str | None,
        keep: bool,
    ) -> None:
        self._feeds = [NO_FEED] if contract is None else load_feeds(contract)
        self._own = [Path(path) for path in (contract, out) if isinstance(path, str | os.PathLike)]
        self._own += [own.origin.path for own in self._feeds if own.origin and own.origin.path]
        self._own += [path for own in self._feeds if own.origin for path in own.origin.included]
        if feed is not None:
            names = [own.name for own in self._feeds if own.name]
            self._feeds = [own for own in self._feeds if own.name and folded(own.name) == folded(feed)]
            if not self._feeds:
                advice = suggestion(feed, names) if names else "Give a contract of that name."
                raise FeedgateError(f"Unknown feed {quoted(feed)}. {advice}")
        detecting = feed is None and (is_folder(contract) or len(self._feeds) > 1)
        self._detector = Detector(self._feeds) if detecting else None
        if format not in ("parquet", "csv"):
            raise FeedgateError(f"Unknown format {quoted(format)}. Choose parquet or csv.")
        if tag and (taken := [name for name in TAGS for own in self._feeds if name in own.contract.columns]):
            raise FeedgateError(f"Tags add the column {taken[0]}, which the contract already has.")
        if out is not None and is_url(os.fspath(out)):
            raise FeedgateError("Results go to a folder on this machine, not to a URL.")
        try:
            encoding = encoding and encoding_named(encoding)
        except Invalid as error:
            raise FeedgateError(str(error)) from None
        self._options = Options(None if out is None else Path(out), format, tag, encoding, sheet, keep)

    def results(
        self, sources: Iterable[Any] | Mapping[str, Any], watch: Watcher = unwatched, single: bool = False
    ) -> Generator[Result, None, None]:
        """In the order given. One file's error doesn't stop the others. `single` refuses more than one result."""
        named = sources.items() if isinstance(sources, Mapping) else ((None, source) for source in sources)
        with closing(Finder(self._own)) as finder:
            deliveries = [delivery for name, source in named for delivery in finder.find(source, name)]
            _refuse_several([delivery.name for delivery in deliveries], single)
            out = self._options.out
            folders = Folders(out, deliveries) if out else None
            with closing(Schedule(self._options, watch)) as schedule:

                def tasks(number: int) -> Sequence[Task | FeedgateError]:
                    found = self._tasks(deliveries[number], number, folders, schedule.spool())
                    _refuse_several([task.choice.feed.name for task in found if isinstance(task, Task)], single)
                    return found

                linked = any(reference.feed for feed in self._feeds for reference in feed.contract.references)
                yield from schedule.run(deliveries, tasks, linked)

    def _tasks(
        self, delivery: Delivery, number: int, folders: Folders | None, spool: Spool
    ) -> Sequence[Task | FeedgateError]:
        folder = folders.paths[number] if folders else None
        try:
            source = Source(delivery, spool, self._options)
            try:
                detector = self._detector
                choices = detector.choose(delivery.name, source.headers) if detector else [Choice(self._feeds[0])]
            except Refused as refusal:
                return [Task(source, Choice(NO_FEED, findings=[refusal.finding]), folder, readable=False)]
            if choices[1:] and folders and folder:
                return [Task(source, own, folders.of_sheet(folder, own.feed.name, delivery.label)) for own in choices]
        except FeedgateError as error:
            return [error]
        secrets = any(feed.contract.has_secrets for feed in self._feeds)
        return [Task(source, own, folder, readable=not (secrets and own.feed is NO_FEED)) for own in choices]


def _refuse_several(names: Sequence[str], single: bool) -> None:
    if single and names[1:]:
        advice = "`feedgate.check_all` gives a result for each."
        raise FeedgateError(f"This holds several tables: {listed(names)}. {advice}")
