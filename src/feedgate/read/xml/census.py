"""A count of the elements that are not being read as records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from feedgate.read import limits
from feedgate.read.xml.names import Key, local


@dataclass(eq=False)
class Kind:
    """The elements that have one path."""

    path: Key
    given: bool = False  # its name is that of a <field name=...>
    count: int = 0
    has_text: bool = False
    holds_records: bool = False
    attributes: dict[str, None] = field(default_factory=dict)
    children: dict[str, "Kind"] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def has_fields(self) -> bool:
        return bool(self.attributes or self.children)

    def below(self) -> Iterator["Kind"]:
        for child in self.children.values():
            yield child
            yield from child.below()

    def cells(self) -> list[Key]:
        """The cells that it would have as a record."""
        keys: list[Key] = []
        for kind in (self, *self.below()):
            key = kind.path[len(self.path) :]
            keys += [key] * (kind.has_text or (bool(key) and not kind.has_fields))
            keys += [(*key, f"@{name}") for name in kind.attributes]
        return keys


class Census:
    def __init__(self) -> None:
        self.top = Kind((), count=1)
        self._room = 2 * limits.COLUMNS

    def count(self, parent: Kind, name: str, attributes: Sequence[str], given: bool) -> Kind:
        """Once there is no more room, new kinds are not kept."""
        kind = parent.children.get(name) or Kind((*parent.path, name), given)
        kind.count += 1
        if self._room > 0:
            known = len(parent.children) + len(kind.attributes)
            parent.children[name] = kind
            kind.attributes |= dict.fromkeys(map(local, attributes))
            self._room -= len(parent.children) + len(kind.attributes) - known
        return kind
