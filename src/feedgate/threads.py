"""Work on several chunks at once, without reading far ahead."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 8  # each holds a chunk in memory


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], is_last: Callable[[Item], bool] | None = None
) -> Generator[Result, None, None]:
    """With `is_last`, work on the first item need not wait until a second shows that threads are worth starting."""
    rest = iter(items)
    first = deque(islice(rest, 1 if is_last else 2))
    if not first or (is_last(first[0]) if is_last else len(first) < 2):
        yield from map(work, chain(first, rest))  # a new thread costs as much as a small file's chunk does
        return
    threads = min(pl.thread_pool_size(), MOST_THREADS)
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in chain((first.popleft() for _ in range(len(first))), rest):
            waiting.append(pool.submit(work, item))
            del item
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
