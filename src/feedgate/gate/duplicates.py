"""Uniqueness. Hashes find the suspects cheaply, and only those rows are read again to compare their real values."""

from collections.abc import Callable, Sequence
from itertools import count

import polars as pl

from feedgate import steps
from feedgate.gate.checking import as_sent, entry
from feedgate.gate.chunk import ascends, key_hash, prepare
from feedgate.gate.job import LINE, Job, Part, among
from feedgate.results import unit_of
from feedgate.spool import Held
from feedgate.threads import in_order

# More than this is split by hash, and taken a share at a time.
HASHES_AT_ONCE = 8_000_000
SUSPECTS_AT_ONCE = 2_000_000
_MOST_BITS = (1 << 27) - 1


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
    # A table of bits lets a few other rows through too, which the comparison of real values then clears.
    bits = min(_MOST_BITS, 256 * sum(part.keys.height for part in parts) + 1)
    sieve = pl.repeat(False, bits, eager=True).scatter((repeated.to_series() % bits).unique().sort(), True)
    suspects = list(in_order(lambda part: _suspects(part, index, sieve, job), parts))
    keys = [steps.value(name) for name in job.plan.uniques[index].columns]
    columns = ["hash", "line", "high", "low", *keys]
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


def _suspects(part: Part, index: int, sieve: pl.Series, job: Job) -> Held:
    keys = part.keys.load(["line", str(index)])
    lines = keys["line"].filter(sieve.gather(keys[str(index)] % sieve.len()))
    if not lines.len():
        return job.spool.hold(pl.DataFrame())
    rows = job.table.reread(part.place, lines)
    unique, plan = job.plan.uniques[index], job.plan
    columns = prepare(rows, job, part.known).columns | {cell.name: cell for cell in rows.cells}
    facts = {
        "hash": key_hash(unique.columns),
        "high": _row_hash(job, 0),
        "low": _row_hash(job, 1),
        "value": as_sent(unique.columns, plan),
        "entry": entry(plan),
        "custom": pl.lit(None, pl.String) if unique.detail is None else unique.detail,
        "raw": rows.raw if job.keep else pl.lit(None),
    }
    # A query of its own lets Polars take a few rows at a time, which stay in the processor's cache.
    frame = pl.DataFrame(list(columns.values())).lazy().select("line", *map(steps.value, unique.columns), **facts)
    return job.spool.hold(frame.collect(engine="streaming"))


def _row_hash(job: Job, half: int) -> pl.Expr:
    """Half of 128 bits. Rows are the same if their values are, or their text is where a cast failed."""
    seeds = count(1 + half, 2)
    cells = [pl.col(str(position)).hash(next(seeds)) for position in job.binding.extra]
    for cast in job.plan.casts:
        value, text = pl.col(steps.value(cast.column)), pl.col(steps.text(cast.column))
        cells.append(value.hash(next(seeds)))
        if cast.read:
            cells.append(pl.when(value.is_null()).then(text).hash(next(seeds)))
    return pl.sum_horizontal(cells)


def _judge(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Each failing line, another line with its key, and whether all that share the key are the same."""

    def changes(*names: str) -> pl.Expr:
        return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in names)

    rows = rows.sort("hash", maintain_order=True)
    if rows.select((changes(*keys) & ~changes("hash")).any()).item():
        rows = rows.sort(keys, maintain_order=True)  # two keys share a hash
    starts, differs = pl.col("starts"), pl.col("differs")
    ends = starts.shift(-1, fill_value=True)

    def at_start(fact: pl.Expr) -> pl.Expr:
        return pl.when(starts).then(fact).forward_fill()

    def at_end(fact: pl.Expr) -> pl.Expr:
        return pl.when(ends).then(fact).backward_fill()

    return (
        rows.select("line", starts=changes(*keys), differs=changes("high", "low").cum_sum())
        .with_columns(same=at_start(differs) == at_end(differs))
        .with_columns(other=pl.when(starts).then(at_end(LINE)).otherwise(at_start(LINE)))
        .filter(~(starts & pl.col("same")))
        .select("line", "same", "other")
    )


def _amend(part: Part, suspects: Held, verdicts: pl.DataFrame, index: int, job: Job) -> Part:
    start, stop = verdicts["line"].search_sorted(pl.Series([part.place.line, part.place.line + part.place.lines]))
    if start == stop:
        return part
    unique = job.plan.uniques[index]
    rows = suspects.load(["line", "value", "entry", "custom"])
    failed = rows.filter(among(rows["line"], verdicts["line"][start:stop])).hstack(verdicts[start:stop].drop("line"))
    cause = pl.when("same").then(job.causes[unique.copy]).otherwise(job.causes[unique.conflict]).cast(pl.UInt32)
    detail = pl.coalesce("custom", pl.format(f"See {unit_of(job.table.heading.read_as)} {{}}.", "other"))
    new = failed.select("line", cause.alias("cause"), "value", detail.alias("detail"), "entry")
    return part.amend(new, suspects, unique.conflict.level, job.spool)
