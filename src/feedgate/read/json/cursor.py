"""Steps through JSON a value at a time, holding little of the file."""

from collections.abc import Iterator
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from feedgate.read import limits
from feedgate.read.json import faults
from feedgate.read.json.values import DECODER, is_cut, past_space, printable
from feedgate.read.table import Refused

_BLOCK = 1 << 16


class Cursor:
    def __init__(self, path: Path, offset: int, newline: str) -> None:
        self._path, self.newline = path, newline
        self.jump(offset)

    def jump(self, offset: int) -> None:
        # Latin-1 has a character for each byte, so a place in the text is a place in the file.
        self._text, self._base, self._at = "", offset, 0

    @property
    def offset(self) -> int:
        return self._base + self._at

    def bytes_between(self, start: int, stop: int) -> bytes:
        with self._path.open("rb") as file:
            file.seek(start)
            return file.read(stop - start)

    def line_of(self, offset: int) -> int:
        spans = ((start, min(start + _BLOCK, offset)) for start in range(0, offset, _BLOCK))
        return 1 + sum(self.bytes_between(*span).count(self.newline.encode()) for span in spans)

    def refusal(self, stop: faults.Stop, offset: int | None = None) -> Refused:
        return stop.refusal(self.line_of(self.offset if offset is None else offset))

    def cut_off(self) -> Refused:
        return self.refusal(faults.truncated(), self._path.stat().st_size - 1)

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        self._at = past_space(self._text, self._at)
        while self._at == len(self._text) and self._more():
            self._at = past_space(self._text, self._at)
        return self._text[self._at : self._at + 1]

    def take(self, signs: str, complaint: str) -> str:
        sign = self._expect(signs, complaint)
        self._at += 1
        return sign

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except JSONDecodeError as error:
                if not is_cut(error):
                    raise self.refusal(faults.broken(error.msg), self._base + error.pos) from None
                if len(self._text) - self._at > limits.RECORD_BYTES:
                    raise self.refusal(faults.too_long()) from None
                if not self._more():
                    raise self.cut_off() from None
            except RecursionError:
                raise self.refusal(faults.too_deep()) from None
            else:
                # A number may go on in the next block.
                if end + len("e+") < len(self._text) or not self._more():
                    raw, self._at = self._text[self._at : end], end
                    return value if raw.isascii() else DECODER.decode(raw.encode("latin-1").decode())

    def items(self) -> Iterator[None]:
        """Stops at each item of the list that starts here, for the caller to read."""
        return self._entries("]")

    def keys(self) -> Iterator[str]:
        """Stops at each value of the object that starts here, for the caller to read."""
        for _ in self._entries("}"):
            self._expect('"', faults.NO_NAME)
            key = printable(self.value())
            self.take(":", faults.NO_COLON)
            yield key

    def finish(self) -> None:
        if self.peek():
            raise self.refusal(faults.broken(faults.MORE))

    def _entries(self, closing: str) -> Iterator[None]:
        self.take("[{", faults.NO_START)
        more = self.peek() != closing
        self._at += not more
        while more:
            self.peek()
            yield
            more = self.take("," + closing, faults.NO_COMMA) == ","

    def _expect(self, signs: str, complaint: str) -> str:
        if not (sign := self.peek()):
            raise self.cut_off()
        if sign not in signs:
            # What follows a number that was cut after its point or its `e` looks like a stray character.
            cut = is_cut(JSONDecodeError(complaint, self._text, self._at)) and not self._more()
            raise self.cut_off() if cut else self.refusal(faults.broken(complaint))
        return sign

    def _more(self) -> bool:
        rest, end = self._text[self._at :], self._base + len(self._text)
        if more := self.bytes_between(end, end + max(_BLOCK, len(rest))):
            self._text, self._base, self._at = rest + more.decode("latin-1"), self.offset, 0
        return bool(more)
