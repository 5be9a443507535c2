"""Where each part of a contract was written, so that a mistake can be reported with its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from feedgate.errors import ContractError, Mistake

Keys = tuple[str | int, ...]


class Invalid(ValueError):
    """A mistake in a contract, raised by code that doesn't know its place."""


class Origin:
    def __init__(self, path: Path | None, content: bytes) -> None:
        self.path = path
        self.content = content
        self.lines: dict[Keys, int] = {}
        self.included: list[Path] = []  # other files that the contract was read from
        self.notes: list[str] = []  # what another standard said that the contract leaves out, besides `unchecked`
        self._mistakes: list[Mistake] = []

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    def line(self, keys: Keys) -> int | None:
        return next(filter(None, (self.lines.get(keys[:depth]) for depth in range(len(keys), 0, -1))), None)

    def mistake(self, keys: Keys, text: str, line: int | None = None) -> None:
        place = ".".join(key for key in keys if isinstance(key, str))
        self._mistakes.append(Mistake(line or self.line(keys), f"{place}: {text}" if place else text))

    @contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Note a mistake made in this block and go on, so that one run reports them all."""
        try:
            yield
        except Invalid as error:
            self.mistake(keys, str(error))

    def raise_mistakes(self) -> None:
        if self._mistakes:
            raise ContractError(str(self.path or "The contract"), self._mistakes)
