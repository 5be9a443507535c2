"""Which element is the record, and which others look like one."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from feedgate.contract.model import Contract
from feedgate.read.envelope import SCHEMAS, is_facts, is_holder, may_be_holder
from feedgate.read.naming import named_columns
from feedgate.read.table import Refused
from feedgate.read.xml.census import Kind
from feedgate.read.xml.names import Key, column_names, dotted, local
from feedgate.results import Cause, FileFinding, rejection
from feedgate.words import listed, loose, quoted

_CANDIDATES = 200  # each takes time by the size of the contract


class Target(NamedTuple):
    """The records are the outermost elements whose path ends so, at one of these depths."""

    steps: Key
    depths: range

    def matches(self, path: Key) -> bool:
        return len(path) in self.depths and path[-len(self.steps) :] == self.steps


def stated(records: str, top: Kind) -> Target:
    steps = tuple(local(step) for step in records.split("/") if step) or (records,)
    if records.startswith("/") and not records.startswith("//"):
        return Target(steps, range(len(steps), len(steps) + 1))
    # In <data><data/><data/></data>, the outermost is the list.
    nested = any(kind.path == steps * 2 for kind in top.below())
    return Target(steps, range(1 + nested, 1 << 16))


def target_of(kind: Kind) -> Target:
    """Records may be grouped under parents of different names."""
    return Target((kind.name,), range(len(kind.path), len(kind.path) + 1))


def fit(names: Sequence[str], contract: Contract) -> int:
    return len(named_columns(names, contract))


def fit_of(kind: Kind, contract: Contract) -> int:
    """A wrapper gets no credit for its list, or <orders> would have `order_id` for the `id` of each <order>."""
    lists = {child.name for child in kind.children.values() if child.has_fields and child.count > kind.count == 1}
    return fit(column_names([key for key in kind.cells() if not lists.intersection(key[:1])], kind.name), contract)


def choose(top: Kind, contract: Contract) -> Kind | None:
    """None if there are no records."""
    kinds = sorted((kind for kind in top.below() if not kind.given), key=lambda kind: len(kind.path))
    repeating = _repeating(kinds)
    likely = [kind for kind in kinds if not any(map(is_facts, kind.path[1:]))]
    if contract.columns:
        candidates = [kind for kind in kinds if kind.has_fields or kind in repeating][:_CANDIDATES]
        fits = {kind: fit_of(kind, contract) for kind in candidates}
        # A header may share a name or two with the records, such as a date.
        doubtful = fits.keys() - repeating - {kind for kind in likely if len(kind.path) > 1}
        fits |= {kind: 0 for kind in doubtful if 2 * fits[kind] <= len(contract.columns)}
        # Nor is it a record, however many it shares, beside the records or the place that is meant for them.
        inner = [kind for kind in likely if len(kind.path) > 1]
        others = any(kind.holds_records for kind in kinds) or any(fits.get(kind) for kind in repeating & set(inner))
        if others or _has_holder(inner, contract, may_be_holder):
            fits |= dict.fromkeys(fits.keys() - repeating - set(likely), 0)
        if _has_holder([kind for kind in inner if len(kind.path) == 2], contract, is_holder):
            fits[kinds[0]] = 0
        best = max(fits, key=lambda kind: (fits[kind], kind.has_fields, kind in repeating), default=None)
        if best and fits[best]:
            _refuse_loose(best)
            return best
    records = [kind for kind in likely if kind.has_fields and not _is_group(kind)]
    single = None if contract.columns else next((kind for kind in records if _is_single(kind)), None)
    if single:
        _refuse_loose(single)
    if many := [kind for kind in records if kind in repeating]:
        best = min(many, key=lambda kind: (len(kind.path), -kind.count * len(kind.cells())))
        return single if single and best.count == 1 and best in single.below() and single.path[1:] else best
    lists = (child for kind in likely if len(kind.children) == 1 for child in kind.children.values())
    values = next((kind for kind in lists if kind in repeating and kind.has_text), None)
    if values and not (single and len(single.path) < len(values.path) - 1):
        return values
    # Where nothing else is a record, many of <orderHeader> or <summary> are.
    outer = (kind for kind in kinds if not any(map(is_facts, kind.path[1:-1])))
    return single or next((kind for kind in outer if kind.count > 1 and kind.has_fields), None)


def _has_holder(kinds: Sequence[Kind], contract: Contract, test: Callable[[str], bool]) -> bool:
    return any(test(kind.name) and not kind.has_text and not fit([kind.name], contract) for kind in kinds)


def _refuse_loose(kind: Kind) -> None:
    values = kind.children.values()
    if kind.count == 1 and len(values) > 1 and all(own.count > 1 and not own.has_fields for own in values):
        problem = "The values follow one another with no element around each record."
        raise Refused(rejection("unreadable", problem, "Put each record in an element of its own, such as <row>."))


def _repeating(kinds: Sequence[Kind]) -> set[Kind]:
    """With those that stand once in a list named after them, or once in each of the outermost element's groups."""
    repeating = {kind for kind in kinds if kind.count > 1 or (kind.has_fields and _is_listed(kind))}
    first: dict[tuple[str, frozenset[str]], Kind] = {}
    for kind in kinds:
        if len(kind.path) == 3 and kind.has_fields:
            other = first.setdefault((kind.name, frozenset([*kind.children, *kind.attributes])), kind)
            repeating |= {kind, other} if other is not kind else set()
    return repeating


def _is_listed(kind: Kind) -> bool:
    """As <order> is in <orders>, <entry> in <entries>, and <row> in anything."""
    parent, name = loose("".join(kind.path[-2:-1])), loose(kind.name)
    named_after = parent.startswith(name.removesuffix("y") or name) and parent != name
    return (named_after or name in ("row", "record")) and not is_facts(name)


def _values(kind: Kind) -> list[Kind]:
    return [child for child in kind.children.values() if child.has_text or not child.has_fields]


def _is_group(kind: Kind) -> bool:
    """It has no more than a label of its own, and a list of records."""
    lists = [child for child in kind.children.values() if child.has_fields and not is_facts(child.name)]
    if kind.has_text or _values(kind) or len(kind.attributes) > 1 or len(lists) != 1:
        return False
    return lists[0].count > kind.count or not kind.attributes or _is_group(lists[0])


def _is_single(kind: Kind) -> bool:
    """Whether an element that stands once is a record, and not a wrapper with a few facts about the export."""
    inner = [child for child in kind.children.values() if not is_facts(child.name)]
    values = [child for child in inner if child.has_text]
    if len(kind.path) == 1:
        return len(values) > 1
    return bool(values) or (not inner and any(loose(name) not in ("count", "total") for name in kind.attributes))


def unread(top: Kind, names: Sequence[str]) -> list[FileFinding]:
    """`top` counts all that stood outside the records, and `names` are their columns."""
    kinds = list(_like_records(top, set(names)))
    if not kinds:
        return []
    shown = listed([f"{kind.count:,} of {quoted('/'.join(kind.path[1:] or kind.path))}" for kind in kinds])
    problem = f"The values in some elements that look like records were not read: {shown}."
    fix = "Send each kind of record in a file of its own. The contract can choose one, with `file: {records: name}`."
    return [FileFinding(Cause("unread_records", problem, fix, level="warning"))]


def _like_records(parent: Kind, names: set[str]) -> Iterator[Kind]:
    for kind in parent.children.values():
        if kind.holds_records:
            # A wrapper that stands once may have a few facts about the export.
            values = sum(own.has_text for own in (kind, *_values(kind)))
            if (kind.count > 1 and (values or kind.attributes)) or (values and _is_listed(kind)):
                yield kind
            yield from _like_records(kind, names)
        elif kind.has_fields and loose(kind.name) not in SCHEMAS:
            own = {dotted(key, kind.name) for key in kind.cells()}
            alike = 2 * len(own & names) > max(len(own), len(names)) and not is_facts(kind.name)
            if kind.count > 1 or alike:
                yield kind
            else:
                yield from _like_records(kind, names)
