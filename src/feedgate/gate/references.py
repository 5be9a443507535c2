"""References: a row's values must stand in an accepted row of this table or another."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from feedgate.gate.checking import as_sent, entry
from feedgate.gate.chunk import prepare
from feedgate.gate.job import Job, Part, among
from feedgate.gate.run import Checked
from feedgate.steps import Link
from feedgate.threads import in_order

_NONE = pl.Series("hash", dtype=pl.UInt128)


class Keys(NamedTuple):
    """The sorted hashes of the values that rows can refer to."""

    accepted: pl.Series = _NONE
    refused: pl.Series = _NONE


def merged(keys: Sequence[Keys]) -> Keys:
    return keys[0] if len(keys) == 1 else Keys(*(pl.concat(own).sort() for own in zip(Keys(), *keys, strict=True)))


def _hashes(part: Part, columns: tuple[str, ...], job: Job) -> pl.DataFrame:
    name = str(job.plan.linked.index(columns))
    return part.linked.load(["line", name]).rename({name: "hash"}).drop_nulls()


def _rows(checked: Checked, columns: tuple[str, ...]) -> Iterator[pl.DataFrame]:
    """`line`, `hash` and whether the row is `sound`, for each row that has values in these columns."""
    yield pl.DataFrame(schema={"line": pl.Int64, "hash": pl.UInt128, "sound": pl.Boolean})
    for part in checked.parts:
        rows = _hashes(part, columns, checked.job)
        yield rows.with_columns(sound=~among(rows["line"], part.quarantine.load()["line"]))


def keys_of(checked: Checked, columns: tuple[str, ...], rejected: bool, lost: Collection[int] = ()) -> Keys:
    """`lost` are lines that will be quarantined, though they are not yet."""
    lines = pl.Series(sorted(lost), dtype=pl.Int64)
    keys = []
    for rows in _rows(checked, columns):
        sound = rows["sound"] & ~among(rows["line"], lines) & (not rejected)
        keys.append(Keys(rows["hash"].filter(sound), rows["hash"].filter(~sound)))
    return merged([Keys(), *keys])


def refers(checked: Checked, link: Link) -> bool:
    """Whether any row has something to look up."""
    return any(rows.height for rows in _rows(checked, link.columns))


def _within(hashes: pl.Series, keys: pl.Series) -> pl.Series:
    if not (keys.len() and hashes.len()):
        return hashes.is_null()
    return keys.gather(keys.search_sorted(hashes).clip(upper_bound=keys.len() - 1)) == hashes


def follow(checked: Checked, link: Link, keys: Keys) -> Checked:
    job = checked.job

    def amended(part: Part) -> Part:
        rows = _hashes(part, link.columns, job)
        rows = rows.filter(~_within(rows["hash"], keys.accepted))
        if not rows.height:
            return part
        again = job.table.reread(part.place, rows["line"])
        columns = prepare(again, job, part.known).columns | {cell.name: cell for cell in again.cells}
        refused = pl.lit(_within(rows["hash"], keys.refused))
        failed = pl.DataFrame(list(columns.values())).select(
            "line",
            cause=pl.when(refused).then(job.causes[link.refused]).otherwise(job.causes[link.unknown]).cast(pl.UInt32),
            value=as_sent(link.columns, job.plan),
            detail=pl.when(~refused).then(pl.lit(None, pl.String) if link.detail is None else link.detail),
            entry=entry(job.plan),
            raw=again.raw if job.keep else pl.lit(None),
        )
        return part.amend(
            failed.drop("raw"), job.spool.hold(failed.select("line", "raw")), link.unknown.level, job.spool
        )

    return checked._replace(parts=list(in_order(amended, checked.parts)))


class Loop(NamedTuple):
    """A link between tables that can only be settled together. The tables go by their indexes."""

    table: int
    link: Link
    targets: tuple[int, ...]


def cascade(tables: Sequence[Checked], loops: Sequence[Loop], rejected: Collection[int]) -> dict[int, set[int]]:
    """The lines, by table, that others refer to and that fall because what they refer to is absent or falls."""
    ends = list(dict.fromkeys((loop.targets, loop.link.to) for loop in loops))

    def sound(table: int, columns: tuple[str, ...], end: int) -> pl.DataFrame:
        rows = pl.concat(_rows(tables[table], columns)).filter("sound")
        return rows.select(table=pl.lit(table), line="line", end=pl.lit(end), hash="hash")

    wants = pl.concat(sound(table, link.columns, ends.index((targets, link.to))) for table, link, targets in loops)
    offers = pl.concat([
        wants.clear(),
        *(sound(table, to, end) for end, (own, to) in enumerate(ends) for table in own if table not in rejected),
    ])  # fmt: skip
    # Most rows have nothing below them, and `follow` can judge those afterwards.
    offers = offers.join(wants, ["end", "hash"], "semi")
    wants = wants.join(offers, ["table", "line"], "semi")
    falling = wants.join(offers, ["end", "hash"], "anti").select("table", "line").rows()
    lost: dict[int, set[int]] = defaultdict(set)
    if not falling:
        return lost

    # One step at a time in Python, since a chain can be as long as the file.
    held, waiting = defaultdict(list), defaultdict(list)
    holders: Counter[tuple[int, int]] = Counter()
    for table, line, end, value in offers.iter_rows():
        held[table, line].append((end, value))
        holders[end, value] += 1
    for table, line, end, value in wants.iter_rows():
        waiting[end, value].append((table, line))
    while falling:
        table, line = falling.pop()
        if line not in lost[table]:
            lost[table].add(line)
            for key in held[table, line]:
                holders[key] -= 1
                falling += [] if holders[key] else waiting[key]
    return lost
