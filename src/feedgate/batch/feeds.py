"""The contracts of one call, compiled, with their references tied to one another."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from feedgate.batch.lookups import lookup_keys
from feedgate.contract.load import ContractSource, load
from feedgate.contract.model import NO_CONTRACT, Contract, Reference
from feedgate.contract.origin import Invalid, Origin
from feedgate.errors import FeedgateError, attempting
from feedgate.gate.references import Keys
from feedgate.rules.plan import compile_plan
from feedgate.steps import Plan
from feedgate.words import counted, folded, quoted, suggestion


class Feed(NamedTuple):
    contract: Contract
    origin: Origin | None
    plan: Plan
    lookups: Mapping[int, Keys] = {}  # by the index of the reference

    @property
    def name(self) -> str:
        return self.contract.name or ""


NO_FEED = Feed(NO_CONTRACT, None, Plan())


def is_folder(source: ContractSource | None) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isdir(source)


def load_feeds(source: ContractSource) -> list[Feed]:
    folder = is_folder(source)
    loaded = [pair for own in (_files(Path(str(source))) if folder else [source]) for pair in load(own)]
    contracts: dict[str, Contract] = {}
    owners: dict[str, Origin] = {}
    for contract, origin in loaded:
        if (name := folded(contract.name or "")) in contracts:
            origin.mistake(("name",), f"{owners[name].path} has the name {quoted(contract.name or '')} too.")
        contracts[name], owners[name] = contract, origin
    tied = [_tied(contract, origin, contracts, complete=folder or len(loaded) > 1) for contract, origin in loaded]
    tied = _with_secrets(tied)
    feeds = []
    for contract, (_, origin) in zip(tied, loaded, strict=True):
        plan = compile_plan(contract, origin)
        lookups = {}
        for index, reference in enumerate(contract.references):
            with origin.at("references", index, "file"):
                if reference.file:
                    lookups[index] = lookup_keys(origin.folder / reference.file, reference, contract)
        origin.raise_mistakes()
        feeds.append(
            Feed(contract, origin, plan._replace(offers=tuple(dict.fromkeys(_offers(contract, tied)))), lookups)
        )
    return feeds


def _files(folder: Path) -> list[Path]:
    with attempting(f"read the contracts in {folder}"):
        files = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".yaml", ".yml", ".json")]
    # An editor's copy of the contract's own schema describes no feed.
    files = [path for path in files if not path.name.startswith(".") and path.name != "contract.schema.json"]
    if not files:
        raise FeedgateError(f"{folder} holds no contract: no file there ends in .yaml, .yml or .json.")
    return files


def _tied(contract: Contract, origin: Origin, contracts: Mapping[str, Contract], complete: bool) -> Contract:
    """With each reference's `feed` and `to` spelled as their own contract has them."""
    references = []
    for index, reference in enumerate(contract.references):
        target = None if reference.file else contracts.get(folded(reference.feed)) if reference.feed else contract
        if reference.feed and not target and complete:
            hint = suggestion(reference.feed, (other.name or "" for other in contracts.values()))
            origin.mistake(("references", index, "feed"), f"Unknown feed {quoted(reference.feed)}. {hint}")
        with origin.at("references", index, "to"):
            feed = target.name if target and reference.feed else reference.feed
            references.append(replace(reference, feed=feed, to=_columns(reference, target, target is contract)))
    return replace(contract, references=tuple(references))


def _columns(reference: Reference, target: Contract | None, own: bool) -> tuple[str, ...]:
    to = reference.to or (target.key if target else ()) or reference.columns
    if len(to) != len(reference.columns):
        raise Invalid(f"This needs {counted(len(reference.columns), 'column')}, one for each of `columns`.")
    if target is None:
        return to
    names = {folded(name): name for name in target.columns}
    for name in to:
        if folded(name) not in names:
            raise Invalid(
                f"{target.name or 'The feed'} has no column {quoted(name)}. {suggestion(name, target.columns)}"
            )
    to = tuple(names[folded(name)] for name in to)
    if own and to == reference.columns:
        raise Invalid("The columns refer to themselves. Name other columns here, or a `feed` or `file`.")
    return to


def _with_secrets(contracts: Sequence[Contract]) -> list[Contract]:
    """A column that refers to a sensitive one holds the same values, so it is sensitive too."""
    columns = {contract.name: dict(contract.columns) for contract in contracts}
    ties = [
        (columns[contract.name], name, columns[reference.feed or contract.name], to)
        for contract in contracts
        for reference in contract.references
        if not reference.file and (reference.feed or contract.name) in columns
        for name, to in zip(reference.columns, reference.to, strict=False)
        if name in contract.columns and to in columns[reference.feed or contract.name]
    ]
    while bare := [(own, name) for own, name, other, to in ties if other[to].sensitive and not own[name].sensitive]:
        for own, name in bare:
            own[name] = replace(own[name], sensitive=True)
    return [replace(contract, columns=columns[contract.name]) for contract in contracts]


def _offers(contract: Contract, contracts: Sequence[Contract]) -> Iterator[tuple[str, ...]]:
    for other in contracts:
        for reference in other.references:
            if reference.feed == contract.name if reference.feed else other is contract and not reference.file:
                yield reference.to


def stages(feeds: Sequence[Feed]) -> list[set[str]]:
    """The feeds' names, with those that are referred to first. Feeds that refer to each other share a stage."""
    reach = {feed.name: {feed.name, *(own.feed for own in feed.contract.references if own.feed)} for feed in feeds}
    for middle in reach:
        for names in reach.values():
            names |= reach[middle] if middle in names else set()
    groups = {frozenset(reach[name]): {n for n in reach[name] if name in reach.get(n, ())} for name in reach}
    return [groups[names] for names in sorted(groups, key=len)]
