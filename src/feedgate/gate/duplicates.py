"""Uniqueness. Hashes find the suspects cheaply, and only those rows are read again to compare their real values."""

from collections.abc import Callable, Sequence

import polars as pl

from feedgate import steps
from feedgate.gate.checking import as_sent, entry
from feedgate.gate.chunk import ascends, key_hash, prepare
from feedgate.gate.job import LINE, Job, Part
from feedgate.gate.spool import Held
from feedgate.gate.threads import in_order

# More than this is split by hash, and taken a share at a time.
HASHES_AT_ONCE = 8_000_000
SUSPECTS_AT_ONCE = 1_000_000


def find_duplicates(parts: list[Part], job: Job) -> list[Part]:
    for index in range(len(job.plan.uniques)):
        parts = _apply(index, parts, job)
    return parts


def has_repeats(part: Part) -> bool:
    keys = part.keys.load().drop("line")
    return any(_repeated(hashes.to_frame()).height for hashes, run in zip(keys, part.runs, strict=True) if run is None)


def _apply(index: int, parts: list[Part], job: Job) -> list[Part]:
    runs = [run for part in parts if (run := part.runs[index]) is not None]
    if runs and len(runs) == len(parts) and ascends(pl.concat(runs)):
        return parts  # exports are often in the order of their key, and then no value can repeat
    repeated = _by_shares([part.keys for part in parts], [str(index)], HASHES_AT_ONCE, _repeated)
    if not repeated.height:
        return parts
    hashes = repeated.to_series().sort()
    suspects = list(in_order(lambda part: _suspects(part, index, hashes, job), parts))
    keys = [steps.value(name) for name in job.plan.uniques[index].columns]
    columns = ["hash", "line", "row", *keys]
    verdicts = _by_shares(suspects, columns, SUSPECTS_AT_ONCE, lambda rows: _judge(rows, keys)).sort("line")
    return list(in_order(lambda pair: _amend(*pair, verdicts, index, job), zip(parts, suspects, strict=True)))


def _by_shares(
    held: Sequence[Held], columns: list[str], most: int, work: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """`work` on rows grouped by their first column, a hash."""
    shares = -(-sum(frame.height for frame in held) // most)
    results = []
    for share in range(shares):
        frames = (frame.load(columns) for frame in held if frame.height)
        if shares > 1:
            frames = (frame.filter(pl.first() % shares == share) for frame in frames)
        results.append(work(pl.concat(frames)))
    return pl.concat(results) if results else pl.DataFrame()


def _repeated(hashes: pl.DataFrame) -> pl.DataFrame:
    ordered = hashes.to_series().drop_nulls().sort()
    return ordered.slice(1).filter(ordered.slice(1) == ordered.head(-1)).unique().to_frame()


def _suspects(part: Part, index: int, hashes: pl.Series, job: Job) -> Held:
    keys = part.keys.load(["line", str(index)])
    own = keys[str(index)]
    # A search needs no table of `hashes` to be built for each chunk.
    nearest = hashes.gather(hashes.search_sorted(own).clip(upper_bound=hashes.len() - 1))
    lines = keys["line"].filter(nearest == own)
    if not lines.len():
        return job.spool.hold(pl.DataFrame())
    rows = job.table.reread(part.place, lines)
    unique, plan = job.plan.uniques[index], job.plan
    frame = pl.DataFrame(list(prepare(rows, job, part.known).columns.values()))
    frame = frame.hstack(rows.cells.drop("line"))
    # Rows are the same if their values are, or their text is where a cast failed.
    cells = [pl.col(str(position)) for position in job.binding.extra]
    for cast in plan.casts:
        value, text = pl.col(steps.value(cast.column)), pl.col(steps.text(cast.column))
        cells += [value, pl.when(value.is_null()).then(text)] if cast.read else [value]
    halves = [pl.struct(cells).hash(seed).cast(pl.UInt128) for seed in (1, 2)]
    suspects = frame.select(
        "line",
        *(steps.value(name) for name in unique.columns),
        hash=key_hash(unique.columns),
        row=halves[0] * pl.lit(1 << 64, pl.UInt128) + halves[1],
        value=as_sent(unique.columns, plan),
        entry=entry(plan),
        custom=pl.lit(None, pl.String) if unique.detail is None else unique.detail,
        raw=rows.raw if job.keep else pl.lit(None),
    )
    return job.spool.hold(suspects)


def _judge(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Each failing line, another line with its key, and whether all that share the key are the same."""
    first, row = pl.col("first"), pl.col("row")
    groups = rows.group_by(keys).agg(first=LINE.min(), last=LINE.max(), same=row.min() == row.max())
    return (
        rows.join(groups.filter(first != pl.col("last")), keys)
        .filter(~pl.col("same") | (first != LINE))
        .select("line", "same", other=pl.when(first == LINE).then("last").otherwise(first))
    )


def _amend(part: Part, suspects: Held, verdicts: pl.DataFrame, index: int, job: Job) -> Part:
    start, stop = verdicts["line"].search_sorted(pl.Series([part.place.line, part.place.line + part.place.lines]))
    if start == stop:
        return part
    unique = job.plan.uniques[index]
    failed = verdicts[start:stop].join(
        suspects.load(["line", "value", "entry", "custom", "raw"]), "line", maintain_order="left"
    )
    cause = pl.when("same").then(job.causes[unique.copy]).otherwise(job.causes[unique.conflict]).cast(pl.UInt32)
    detail = pl.coalesce("custom", pl.format("See line {}.", "other"))
    new = failed.select("line", cause.alias("cause"), "value", detail.alias("detail"), "entry")
    part = part._replace(findings=job.spool.hold(pl.concat([part.findings.load(), new]).sort("line", "cause")))
    if unique.conflict.level == "warning":
        return part
    earlier = part.quarantine.load()
    added = failed.select(earlier.columns).filter(~LINE.is_in(earlier["line"].implode()))
    quarantine = job.spool.hold(earlier.merge_sorted(added, "line"))
    return part._replace(quarantine=quarantine, passed=part.passed - added.height, amended=True)
