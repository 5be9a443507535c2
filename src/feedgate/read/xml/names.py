"""What elements and attributes are called as columns."""

from collections.abc import Collection, Mapping

# The steps from a record down to a cell. An attribute's starts with "@", and the record's own text has none.
Key = tuple[str, ...]

SPACE = " \t\r\n"
_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
_FIELDS = frozenset({"field", "column", "col", "cell"})


def local(name: str) -> str:
    return name.rpartition(":")[2] or name


def is_field(tag: str) -> bool:
    return local(tag).lower() in _FIELDS


class Names:
    """Namespaces matter only for telling the attributes that describe XML from those that are data."""

    def __init__(self) -> None:
        self._not_data = {"xmlns", "xsi"}

    def data(self, attributes: Mapping[str, str]) -> list[str]:
        if _INSTANCE in attributes.values():
            self._not_data |= {local(name) for name, value in attributes.items() if value == _INSTANCE and ":" in name}
        return [name for name in attributes if name != "xmlns" and name.rpartition(":")[0] not in self._not_data]

    def step(self, tag: str, attributes: Mapping[str, str]) -> tuple[str, list[str]]:
        """What an element inside a record is called, and its attributes that are cells."""
        name = local(tag)
        if not attributes:
            return name, []
        data = self.data(attributes)
        if is_field(tag) and (given := attributes.get("name", "").strip(SPACE).lstrip("@")):
            data.remove("name")
            return given, data
        return name, data


def dotted(key: Key, record: str) -> str:
    return ".".join(step.removeprefix("@") for step in key) or record


def column_names(keys: Collection[Key], record: str) -> list[str]:
    """An attribute shows its "@" only where an element would have the same name."""
    elements = {dotted(key, record) for key in keys if key and not key[-1].startswith("@")}
    others = {dotted(key, record) for key in keys if key}
    own = "#text" if record in others else record
    return [".".join(key) if key and dotted(key, own) in elements else dotted(key, own) for key in keys]
