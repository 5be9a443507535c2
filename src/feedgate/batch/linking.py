"""Settle the references of the tables of one stage, and remember their keys for the stages after it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from feedgate.batch.feeds import Feed
from feedgate.gate.references import Keys, Loop, cascade, follow, keys_of, merged, refers
from feedgate.gate.run import Checked, is_rejected
from feedgate.results import Cause, FileFinding
from feedgate.steps import Link
from feedgate.words import listed


class _Parent(NamedTuple):
    file: str
    rejected: bool
    keys: Keys | None  # None if a fault of the whole file casts doubt on which rows it has


class Linker:
    def __init__(self) -> None:
        self._parents: dict[tuple[str, tuple[str, ...]], list[_Parent]] = defaultdict(list)
        self._keys: dict[tuple[str, tuple[str, ...]], Keys] = {}

    def settle(self, tables: Sequence[Checked], feeds: Sequence[Feed]) -> list[Checked]:
        """`feeds` has the feed of each table. Every feed that they refer to is among them, or has been settled."""
        tables, loops = list(tables), []
        for index, feed in enumerate(feeds):
            for number, (reference, link) in enumerate(zip(feed.contract.references, feed.plan.links, strict=True)):
                here = tuple(n for n, other in enumerate(feeds) if other.name == reference.feed)
                if reference.file:
                    tables[index] = follow(tables[index], link, feed.lookups[number])
                elif here or not reference.feed:
                    loops.append(Loop(index, link, here or (index,)))
                else:
                    end = reference.feed, link.to
                    if end not in self._keys:
                        self._keys[end] = _keys(self._parents[end])
                    tables[index] = _linked(tables[index], link, reference.feed, self._parents[end], self._keys[end])
        return _settle_loops(tables, loops) if loops else tables

    def remember(self, table: Checked, feed: Feed) -> None:
        for columns in feed.plan.offers:
            self._parents[feed.name, columns].append(_parent(table, columns, is_rejected(table)))


def _parent(table: Checked, columns: tuple[str, ...], rejected: bool, lost: Collection[int] = ()) -> _Parent:
    doubted = table.unread or any(cause.rejects and cause.rule != "references" for cause, _ in table.whole)
    return _Parent(table.name, rejected, None if doubted else keys_of(table, columns, rejected, lost))


def _keys(parents: Sequence[_Parent]) -> Keys:
    return merged([parent.keys for parent in parents if parent.keys is not None])


def _linked(table: Checked, link: Link, feed: str, parents: Sequence[_Parent], keys: Keys) -> Checked:
    if any(parent.keys is not None for parent in parents):
        table = follow(table, link, keys)
    if not all(parent.rejected for parent in parents) or not refers(table, link):
        return table
    problem = f"{listed(link.columns)} could not be checked against {feed}: "
    if parents:
        problem += f"{listed(sorted(parent.file for parent in parents))} {'were' if parents[1:] else 'was'} rejected."
        fix = "Fix that first, and send the files together again."
    else:
        problem += f"no file of {feed} could be read with this one."
        fix = f"Send the file of {feed} with this one. They must be checked in one call, with both contracts."
    level = link.unknown.level
    cause = Cause("references", problem, fix, link.unknown.column, level, rejects=level == "error")
    return table._replace(whole=[*table.whole, FileFinding(cause)])


def _settle_loops(tables: Sequence[Checked], loops: Sequence[Loop]) -> list[Checked]:
    """A rejected table takes its keys with it, which can reject another, so this goes on until none is new."""
    # A table's own rows are judged against each other even when it is rejected: one resend should fix everything.
    shared = {n for loop in loops if loop.targets != (loop.table,) for n in loop.targets}
    rejected = {n for n in shared if is_rejected(tables[n])}
    binding = [loop for loop in loops if loop.link.unknown.level == "error"]
    while True:
        lost = cascade(tables, binding, rejected) if binding else {}
        ends = {
            (targets, to): [_parent(tables[n], to, n in rejected, lost.get(n, ())) for n in targets]
            for targets, to in {(loop.targets, loop.link.to) for loop in loops if loop.targets != (loop.table,)}
        }
        keys = {end: _keys(parents) for end, parents in ends.items()}
        settled = list(tables)
        for index, link, targets in loops:
            if targets != (index,):
                feed, end = tables[targets[0]].contract.name or "", (targets, link.to)
                settled[index] = _linked(settled[index], link, feed, ends[end], keys[end])
            elif not set(link.to) & set(tables[index].job.binding.missing):
                settled[index] = follow(
                    settled[index], link, keys_of(tables[index], link.to, False, lost.get(index, ()))
                )
        now = rejected | {n for n in shared if is_rejected(settled[n])}
        if now == rejected:
            return settled
        rejected = now
