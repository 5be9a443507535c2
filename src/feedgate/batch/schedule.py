"""The order in which tasks run: parents before what refers to them, and small files side by side."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from itertools import groupby
from typing import TypeVar

from feedgate.batch.deliveries import Delivery
from feedgate.batch.feeds import stages
from feedgate.batch.linking import Linker
from feedgate.batch.tasks import Done, Options, Task
from feedgate.errors import FeedgateError
from feedgate.gate.run import Checked, Progress
from feedgate.spool import Spool
from feedgate.threads import in_order

Item = TypeVar("Item")
Output = TypeVar("Output")
Watcher = Callable[[str], AbstractContextManager[Progress]]  # takes a delivery's name
Result = Done | FeedgateError
Planned = Sequence[Task | FeedgateError]

_SMALL_BYTES = 1 << 18


def unwatched(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda _: None)


def _is_small(delivery: Delivery) -> bool:
    return delivery.size is not None and delivery.size < _SMALL_BYTES


def _spread(
    work: Callable[[Item], Output], items: Iterable[Item], small: Callable[[Item], bool]
) -> Generator[Output, None, None]:
    """A large file has every thread to itself, and stays on the caller's, where Ctrl-C can reach it."""
    for together, run in groupby(items, small):
        yield from (in_order if together else map)(work, run)


class Schedule:
    def __init__(self, options: Options, watch: Watcher) -> None:
        self._options, self._watch = options, watch
        self._spools: set[Spool] = set()  # those that no result has taken over

    def spool(self) -> Spool:
        self._spools.add(spool := Spool())
        return spool

    def close(self) -> None:
        for spool in list(self._spools):
            spool.close()

    def run(self, deliveries: Sequence[Delivery], plan: Callable[[int], Planned], linked: bool) -> Iterator[Result]:
        """In the order given. `linked` feeds refer to others, so every file's feed must be known first."""

        def small(number: int) -> bool:
            return _is_small(deliveries[number])

        numbers = range(len(deliveries))
        if linked:
            yield from self._by_stages([task for tasks in _spread(plan, numbers, small) for task in tasks])
            return
        with closing(_spread(lambda number: list(self._by_stages(plan(number))), numbers, small)) as batches:
            for results in batches:
                yield from results

    def _by_stages(self, planned: Planned) -> Iterator[Result]:
        tasks = {number: task for number, task in enumerate(planned) if isinstance(task, Task)}
        waiting: dict[int, Result] = {n: error for n, error in enumerate(planned) if isinstance(error, FeedgateError)}
        users = Counter(task.source.spool for task in tasks.values())
        linker, turn = Linker(), 0

        def small(group: Mapping[int, Task]) -> bool:
            return len(group) == 1 and all(_is_small(task.source.delivery) for task in group.values())

        for groups in _groups(tasks):
            with closing(_spread(lambda group: self._together(group, linker), groups, small)) as finished:
                for results in finished:
                    for number, result in results.items():
                        self._release(tasks[number].source.spool, result, users)
                    waiting |= results
                    while turn in waiting:
                        yield waiting.pop(turn)
                        turn += 1
        yield from waiting.values()

    def _release(self, spool: Spool, result: Result, users: Counter[Spool]) -> None:
        users[spool] -= 1
        if self._options.keep and isinstance(result, Done):
            self._spools.discard(spool)
        elif not users[spool] and spool in self._spools:
            self._spools.remove(spool)
            spool.close()

    def _together(self, tasks: Mapping[int, Task], linker: Linker) -> dict[int, Result]:
        results: dict[int, Result] = {}
        tables: dict[int, Checked] = {}
        with ExitStack() as stack:
            for number, task in tasks.items():
                try:
                    progress = stack.enter_context(self._watch(task.source.delivery.name))
                    tables[number] = task.check(self._options, progress)
                except FeedgateError as error:
                    results[number] = error
            try:
                with tasks[min(tasks)].source.working():
                    settled = linker.settle(list(tables.values()), [tasks[number].choice.feed for number in tables])
            except FeedgateError as error:
                return results | dict.fromkeys(tables, error)
            for number, table in zip(tables, settled, strict=True):
                try:
                    results[number] = tasks[number].finish(table, self._options)
                    with tasks[number].source.working():
                        linker.remember(table, tasks[number].choice.feed)
                except FeedgateError as error:
                    results[number] = error
        return results


def _groups(tasks: Mapping[int, Task]) -> Iterator[list[dict[int, Task]]]:
    """For each stage, its tasks. Only those that refer to each other have to be held at once."""
    feeds = {task.choice.feed.name: task.choice.feed for task in tasks.values()}
    by_feed: dict[str, dict[int, Task]] = defaultdict(dict)
    for number, task in tasks.items():
        by_feed[task.choice.feed.name][number] = task
    for names in stages(list(feeds.values())):
        own = {number: task for name in sorted(names) for number, task in by_feed[name].items()}
        looped = any(reference.feed in names for name in names for reference in feeds[name].contract.references)
        yield [own] if looped else [{number: task} for number, task in own.items()]
