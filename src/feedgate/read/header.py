"""Which of a table's columns is which of the contract's."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from feedgate.contract.model import Contract
from feedgate.masks import mask_of
from feedgate.read.table import Heading
from feedgate.results import Cause, FileFinding, rejection
from feedgate.words import folded, listed, loose, nearest, quoted

TAGS = ("_delivery", "_line", "_warnings")


class Binding(NamedTuple):
    matched: dict[str, int]  # the contract's columns that the table has, with their positions
    extra: dict[int, str]  # the other positions, each with a name that no other column has
    missing: list[str]
    explained: set[int]  # extra positions that another finding already covers
    findings: list[FileFinding]


def quotable(name: str, contract: Contract) -> str:
    """An unlisted name that looks like a value may be a sensitive cell that has strayed into the header."""
    return mask_of(name) if contract.has_secrets and re.search(r"@|(\d\D*){5}", name) else name


def bind(heading: Heading, contract: Contract, reserved: Collection[str] = ()) -> Binding:
    names = heading.names
    findings = []
    explained: set[int] = set()
    for same in _grouped(names, range(len(names)), folded).values():
        if len(same) > 1:
            explained.update(same[1:])
            name = quotable(names[same[0]], contract)
            problem = f"The header names {quoted(name)} more than once, at positions {_numbered(same)}."
            fix = "Give each column a name of its own, or remove the spare one."
            if spellings := sorted({quoted(quotable(names[n], contract)) for n in same} - {quoted(name)}):
                problem += f" It is also spelled {listed(spellings)}."
                fix += " If they are one column, spell it one way throughout."
            findings.append(rejection("duplicate_column", problem, fix, heading.line, name))
    matched = match(names, [position for position in range(len(names)) if position not in explained], contract)

    taken = {folded(name) for name in (*contract.columns, *reserved)}
    extra = {}
    others = sorted(set(range(len(names))) - set(matched.values()), key=lambda position: not names[position])
    for position in others:
        name = names[position] or f"column_{position + 1}"
        while folded(name) in taken:
            name += f"_{position + 1}"
        taken.add(folded(name))
        extra[position] = name

    missing = [name for name, column in contract.columns.items() if name not in matched and not column.optional]
    if not heading.named or not names or (heading.garbled and any("\ufffd" in name for name in names)):
        explained.update(extra)
    else:
        for name in missing:
            free = [position for position in others if names[position] and position not in explained]
            findings.append(_missing(name, heading, free, explained))
    return Binding(matched, dict(sorted(extra.items())), missing, explained, findings)


def _numbered(positions: Sequence[int]) -> str:
    return listed([position + 1 for position in positions])


def _grouped(names: Sequence[str], positions: Collection[int], key: Callable[[str], str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for position in positions:
        if names[position]:
            groups[key(names[position])].append(position)
    return groups


def match(names: Sequence[str], free: Collection[int], contract: Contract) -> dict[str, int]:
    """Closer spellings choose first, and a match counts only when neither side has another as close."""
    matched: dict[str, int] = {}
    for key in (folded, loose):
        for by_alias in (False, True):
            groups = _grouped(names, set(free) - set(matched.values()), key)
            claims = defaultdict(list)
            for name, column in contract.columns.items():
                spellings = () if name in matched else column.aliases if by_alias else (name,)
                found = {position for text in spellings for position in groups.get(key(text), ())}
                if len(found) == 1:
                    claims[found.pop()].append(name)
            matched |= {owners[0]: position for position, owners in claims.items() if len(owners) == 1}
    return matched


def _missing(name: str, heading: Heading, free: list[int], explained: set[int]) -> FileFinding:
    spare = {heading.names[position]: position for position in free[:1000]}
    rivals = [other for other in spare if loose(other) == loose(name)]
    problem, fix = f"The header has no column {quoted(name)}.", "Add the column, even if it stays empty."
    if len(rivals) > 1:
        problem += f" It could be {listed([quoted(rival) for rival in rivals], 'or')}."
        fix = f"Name the right one {quoted(name)}."
    elif near := nearest(name, spare, cutoff=0.75):
        rivals = [near]
        problem += f" It has {quoted(near)}."
        fix = f"If that is the column, rename it to {quoted(name)}. If not, add the column."
    explained.update(spare[rival] for rival in rivals)
    return rejection("missing_column", problem, fix, heading.line, name)


def judge_extra(
    heading: Heading, binding: Binding, contract: Contract, filled: Collection[int]
) -> tuple[dict[int, str], list[FileFinding]]:
    """The extra columns to keep, and the finding about them. `filled` are the unnamed ones that hold any text."""
    real = {position: name for position, name in binding.extra.items() if heading.names[position] or position in filled}
    reported = {n: quotable(name, contract) for n, name in real.items() if n not in binding.explained}
    if not contract.columns:
        unnamed = [position for position in reported if not heading.names[position]]
        problem = f"The header has no name at position {_numbered(unnamed)}, though there are values below."
        cause = Cause("unnamed_column", problem, "Give every column a name.", level="warning")
        return binding.extra, [FileFinding(cause, heading.line)] if unnamed else []
    policy = contract.extra_columns
    if not reported or policy == "drop":
        return real if policy == "keep" else {}, []
    shown = [
        quoted(name) if heading.names[n] else f"one with no name at position {n + 1}" for n, name in reported.items()
    ]
    problem = (
        f"The file has {'columns' if len(shown) > 1 else 'a column'} that the contract does not list: {listed(shown)}."
    )
    column = next(iter(reported.values())) if len(reported) == 1 else None
    if policy == "reject":
        return {}, [rejection("extra_column", problem, "Remove what is not listed.", heading.line, column)]
    fix = "The values were kept as text, unchecked. Remove what was not meant to be sent."
    return real, [FileFinding(Cause("extra_column", problem, fix, column, "warning"), heading.line)]
