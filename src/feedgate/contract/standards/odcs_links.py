"""ODCS relationships to references."""

from collections.abc import Mapping

from feedgate.contract.standards.draft import Draft
from feedgate.contract.standards.part import Part
from feedgate.words import listed


def read(draft: Draft, column: str | None, part: Part, addresses: Mapping[str, tuple[str, str]]) -> None:
    """`column` is the one that the relationship is written under. `addresses` lead to a feed and its column."""
    starts, ends = [f"{draft.name}.{column}"] if column else part["from"].texts(), part["to"].texts()
    if not ends or (not column and len(starts) != len(ends)):
        part.fail("A relationship needs `to`, and under an object as many names in `from`.")
    place = column or listed([name.removeprefix(f"{draft.name}.") for name in starts])
    # Under a column, each name in `to` is a relationship of its own.
    for group in [[end] for end in ends] if column else [ends]:
        sources, targets = ([addresses.get(name.lstrip("/"), ("", "")) for name in own] for own in (starts, group))
        feeds = {feed for feed, _ in targets}
        if {feed for feed, _ in sources} != {draft.name} or len(feeds) > 1 or "" in feeds:
            draft.lose(place, f"the relationship to {listed(group)}, which this document does not define")
        elif part["type"].text("foreignKey") != "foreignKey":
            draft.lose(place, f"the {part['type'].text()} relationship to {listed(group)}")
        else:
            draft.refer([name for _, name in sources], feeds.pop(), [name for _, name in targets], part)
    draft.leave(part, place)
