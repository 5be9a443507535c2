"""Reasons why a job could not run. Bad data is never one of them: that is a result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class FeedgateError(Exception):
    """The job could not run."""


class Mistake(NamedTuple):
    line: int | None
    text: str


class ContractError(FeedgateError):
    """A contract that can't be used, with every mistake found in it."""

    def __init__(self, file: str, mistakes: Sequence[Mistake]) -> None:
        super().__init__(file, mistakes)
        self.file = file
        self.mistakes = sorted(dict.fromkeys(mistakes), key=lambda mistake: mistake.line or 0)

    def __str__(self) -> str:
        return "\n".join(
            f"{self.file}, line {line}: {text}" if line else f"{self.file}: {text}" for line, text in self.mistakes
        )


@contextmanager
def attempting(action: str) -> Iterator[None]:
    """Say what was being done when the operating system refused."""
    try:
        yield
    except OSError as error:
        raise FeedgateError(f"Could not {action}: {error.strerror or error}") from error
