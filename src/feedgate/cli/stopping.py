"""Ctrl-C, and a request to stop.

Where one lands in Python code that Polars has called, Polars prints a panic, or raises another error in its place.
"""

import os
import signal
from contextlib import suppress
from types import FrameType

_STDERR = 2
_asked = False
_real_stderr: int | None = None


def listen() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)


def _stop(_: int, __: FrameType | None) -> None:
    global _asked, _real_stderr
    _asked = True
    with suppress(OSError):  # standard error may be closed
        if _real_stderr is None:
            _real_stderr = os.dup(_STDERR)
            os.dup2(os.open(os.devnull, os.O_WRONLY), _STDERR)
    raise KeyboardInterrupt


def was_asked() -> bool:
    """If so, standard error can be written to again."""
    if _real_stderr is not None:
        os.dup2(_real_stderr, _STDERR)
        if os.isatty(_STDERR):
            os.write(_STDERR, b"\r\x1b[K")  # what was to clear the progress line was not shown
    return _asked
