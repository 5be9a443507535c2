"""All the files of one call through the gate."""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from pathlib import Path
from typing import Any

from feedgate.batch.deliveries import Delivery, Finder
from feedgate.batch.detection import Choice, Detector
from feedgate.batch.feeds import NO_FEED, is_folder, load_feeds, stages
from feedgate.batch.folders import Folders
from feedgate.batch.linking import Linker
from feedgate.batch.tasks import Done, Options, Source, Task
from feedgate.contract.coherence import encoding_named
from feedgate.contract.load import ContractSource
from feedgate.contract.origin import Invalid
from feedgate.errors import FeedgateError
from feedgate.gate.files import Format
from feedgate.gate.run import Checked, Progress
from feedgate.locations import is_url
from feedgate.read.header import TAGS
from feedgate.read.table import Refused
from feedgate.spool import Spool
from feedgate.words import folded, listed, quoted, suggestion

Watcher = Callable[[str], AbstractContextManager[Progress]]  # takes a delivery's name
Result = Done | FeedgateError


def unwatched(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda _: None)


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
        with ExitStack() as stack:
            finder = stack.enter_context(closing(Finder(self._own)))
            deliveries = [delivery for name, source in named for delivery in finder.find(source, name)]
            _refuse_several([delivery.name for delivery in deliveries], single)
            folders = Folders(self._options.out, deliveries) if self._options.out else None
            spools: set[Spool] = set()  # those that no result has taken over
            stack.callback(_close_all, spools)
            batches: Iterable[Sequence[Task | FeedgateError]]
            batches = (self._tasks(delivery, n, folders, spools) for n, delivery in enumerate(deliveries))
            if any(reference.feed for feed in self._feeds for reference in feed.contract.references):
                batches = [[task for batch in batches for task in batch]]
            for batch in batches:
                _refuse_several([task.choice.feed.name for task in batch if isinstance(task, Task)], single)
                yield from self._in_order(batch, watch, spools)

    def _tasks(
        self, delivery: Delivery, number: int, folders: Folders | None, spools: set[Spool]
    ) -> Sequence[Task | FeedgateError]:
        spools.add(spool := Spool())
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

    def _in_order(self, batch: Sequence[Task | FeedgateError], watch: Watcher, spools: set[Spool]) -> Iterator[Result]:
        tasks = {number: task for number, task in enumerate(batch) if isinstance(task, Task)}
        waiting: dict[int, Result] = {n: error for n, error in enumerate(batch) if isinstance(error, FeedgateError)}
        users = Counter(task.source.spool for task in tasks.values())
        linker, turn = Linker(), 0
        for group in [[], *self._groups(tasks)]:
            waiting |= self._together({number: tasks[number] for number in group}, linker, watch)
            for number in group:
                spool = tasks[number].source.spool
                users[spool] -= 1
                if self._options.keep and isinstance(waiting[number], Done):
                    spools.discard(spool)
                elif not users[spool] and spool in spools:
                    spools.remove(spool)
                    spool.close()
            while turn in waiting:
                yield waiting.pop(turn)
                turn += 1

    def _groups(self, tasks: Mapping[int, Task]) -> Iterator[list[int]]:
        """The tasks, parents first. Only those that refer to each other have to be held at once."""
        feeds = {task.choice.feed.name: task.choice.feed for task in tasks.values()}
        for names in stages(list(feeds.values())):
            numbers = [number for number, task in tasks.items() if task.choice.feed.name in names]
            looped = any(own.feed in names for name in names for own in feeds[name].contract.references)
            yield from [numbers] if looped else ([number] for number in numbers)

    def _together(self, tasks: Mapping[int, Task], linker: Linker, watch: Watcher) -> dict[int, Result]:
        results: dict[int, Result] = {}
        tables: dict[int, Checked] = {}
        with ExitStack() as stack:
            for number, task in tasks.items():
                try:
                    progress = stack.enter_context(watch(task.source.delivery.name))
                    tables[number] = task.check(self._options, progress)
                except FeedgateError as error:
                    results[number] = error
            if not tables:
                return results
            try:
                with tasks[min(tables)].source.working():
                    settled = linker.settle(list(tables.values()), [tasks[number].choice.feed for number in tables])
            except FeedgateError as error:
                return results | dict.fromkeys(tables, error)
            for number, table in zip(tables, settled, strict=True):
                try:
                    results[number] = tasks[number].finish(table, self._options)
                    linker.remember(table, tasks[number].choice.feed)
                except FeedgateError as error:
                    results[number] = error
        return results


def _close_all(spools: Iterable[Spool]) -> None:
    for spool in spools:
        spool.close()


def _refuse_several(names: Sequence[str], single: bool) -> None:
    if single and names[1:]:
        raise FeedgateError(
            f"This holds several tables: {listed(names)}. `feedgate.check_all` gives a result for each."
        )
