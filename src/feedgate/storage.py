"""Folders that are written whole or not at all."""

import hashlib
import os
import shutil
import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def whole_folder(target: Path, owned: Collection[str]) -> Iterator[Path]:
    """Give a folder to fill, which then takes the place of `target`. Of what was there, only `owned` names are lost."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".feedgate-{os.urandom(6).hex()}")
    try:
        draft.mkdir()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with _uninterrupted():
            _swap(draft, target, owned)
    finally:
        with _uninterrupted():
            shutil.rmtree(draft, ignore_errors=True)


def _swap(draft: Path, target: Path, owned: Collection[str]) -> None:
    if not target.exists():
        draft.rename(target)
        return
    earlier = draft.with_name(f"{draft.name}-earlier")
    target.rename(earlier)
    try:
        draft.rename(target)
    except OSError:
        earlier.rename(target)
        raise
    for entry in earlier.iterdir():
        if entry.name not in owned:
            entry.rename(target / entry.name)
    shutil.rmtree(earlier)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and a request to stop until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []

    def note(number: int, _: FrameType | None) -> None:
        caught.append(number)

    # A signal that is ignored, or handled outside Python, could not be given its handler back.
    numbers = [number for number in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(number))]
    handlers = {number: signal.signal(number, note) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
