"""Phrases that messages share."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Controls move a terminal's cursor, and direction marks reorder the text around them.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\xa0\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff]")
_NO_LETTER = re.compile(r"[\W_]")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object], joint: str = "and", most: int = 12) -> str:
    shown = [str(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def shortened(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def visible(text: str) -> str:
    """Spell out the characters that can't be seen, as a programmer would write them."""
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def folded(name: str) -> str:
    """A name without its letter case and outer spaces."""
    return unicodedata.normalize("NFC", name).strip().casefold()


@lru_cache(maxsize=1 << 16)
def loose(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return _NO_LETTER.sub("" if letters.isascii() else _if_accent, letters) or name


def _if_accent(sign: re.Match[str]) -> str:
    return sign[0] if unicodedata.category(sign[0])[0] == "M" else ""


def nearest(name: str, names: Iterable[str], cutoff: float = 0.65) -> str | None:
    from difflib import get_close_matches

    spelled = {loose(other): other for other in names}
    own = loose(name)
    # Two swapped letters are too much of a short name for the ratio.
    swaps = (own[:n] + own[n + 1] + own[n] + own[n + 2 :] for n in range(len(own) - 1) if 2 < len(own) < 5)
    close = get_close_matches(own, spelled, n=1, cutoff=cutoff) or [swap for swap in swaps if swap in spelled]
    return spelled[close[0]] if close else None


def suggestion(name: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name or, where none is near, the valid names."""
    names = list(names)
    near = nearest(name, names)
    return f"Did you mean {quoted(near)}?" if near else f"Choose from {listed(names, 'or', most=30)}."
