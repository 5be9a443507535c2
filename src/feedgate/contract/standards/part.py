"""A value in another standard's document, with its place. It knows which of its keys nobody has read."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any, NoReturn

from feedgate.contract.document import flag, is_null
from feedgate.contract.origin import Invalid, Keys, Origin
from feedgate.words import quoted, suggestion


def number_in(text: str) -> Decimal | None:
    spelling = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?"
    return Decimal(text) if len(text) < 1000 and re.fullmatch(spelling, text) else None


class Part:
    def __init__(self, value: Any, keys: Keys, origin: Origin) -> None:
        self.value = value
        self.keys = keys
        self.origin = origin
        self._read: set[str] = set()

    def __bool__(self) -> bool:
        return not is_null(self.value)

    def __contains__(self, key: str) -> bool:
        return key in self._mapping()

    def __getitem__(self, key: str) -> "Part":
        self._read.add(key)
        return Part(self._mapping().get(key), (*self.keys, key), self.origin)

    @property
    def key(self) -> str:
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "")

    @property
    def is_text(self) -> bool:
        return bool(self) and isinstance(self.value, str)

    def fail(self, text: str) -> NoReturn:
        self.origin.mistake(self.keys, text)
        self.origin.raise_mistakes()
        raise AssertionError

    def _expected(self, wanted: str) -> NoReturn:
        kinds: dict[type, str] = {dict: "keys with values", list: "a list", str: quoted(str(self.value))}
        self.fail(f"Expected {wanted}, but found {kinds.get(type(self.value), 'nothing')}.")

    def _mapping(self) -> dict[str, Any]:
        if self and not isinstance(self.value, dict):
            self._expected("keys with values")
        return self.value if self else {}

    def entries(self) -> list["Part"]:
        return [self[key] for key in self._mapping()]

    def unread(self) -> list["Part"]:
        parts = [self[key] for key in self._mapping() if key not in self._read]
        return [part for part in parts if part and part.value not in ([], {}, "")]

    def items(self) -> list["Part"]:
        """One text may stand for a list of it."""
        if isinstance(self.value, list):
            return [Part(item, (*self.keys, index), self.origin) for index, item in enumerate(self.value)]
        if isinstance(self.value, dict):
            self._expected("a list")
        return [self] if self else []

    def text(self, default: str | None = None) -> str:
        if self.is_text:
            return str(self.value)
        return self._expected("one value") if self or default is None else default

    def texts(self) -> list[str]:
        return [item.text() for item in self.items()]

    def choice(self, choices: Collection[str], default: str | None = None) -> str:
        if (text := self.text(default)) not in choices:
            self.fail(f"{quoted(text)} is not a choice. {suggestion(text, choices)}")
        return text

    def flag(self, default: bool = False) -> bool:
        try:
            return flag(self.text(str(default)))
        except Invalid as error:
            self.fail(str(error))

    def number(self) -> Decimal:
        number = number_in(self.text())
        return self._expected("a number") if number is None else number

    def count(self) -> int:
        number = self.number()
        return int(number) if number >= 0 and number == int(number) else self._expected("a whole number")
