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


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    rest = iter(items)
    first = deque(islice(rest, 2))
    if len(first) < 2:
        yield from map(work, first)  # a new thread costs as much as a small file's chunk does
        return
    threads = min(pl.thread_pool_size(), MOST_THREADS)
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in chain((first.popleft() for _ in range(2)), rest):
            waiting.append(pool.submit(work, item))
            del item
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
