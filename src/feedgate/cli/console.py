"""Exit statuses, and what goes to standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from feedgate.words import shortened, visible

ALL_WELL, FALLS_SHORT, COULD_NOT_RUN = 0, 1, 2


def complain(text: str) -> None:
    with contextlib.suppress(OSError):
        for line in text.splitlines():
            print(f"feedgate: {visible(line)}", file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(name: str) -> Iterator[Callable[[float], None]]:
    shown = False

    def show(share: float) -> None:
        nonlocal shown
        if sys.stderr.isatty() and (shown or share < 1):
            shown = True
            state = f"{share:.0%} checked" if share < 1 else "finishing"
            print(f"\r\x1b[K{visible(shortened(name, 50))}: {state}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
