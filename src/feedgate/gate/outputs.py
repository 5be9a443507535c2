"""A run's four tables, as lazy frames that hold only a few chunks in memory at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import polars as pl
from polars.io.plugins import register_io_source

from feedgate.gate.job import CHANGES, FINDINGS, LINE, Part, among
from feedgate.gate.run import Run
from feedgate.gate.tally import message
from feedgate.masks import masked
from feedgate.results import Cause
from feedgate.threads import in_order

Piece = TypeVar("Piece")

_GROUP_FINDINGS = 30_000
_RULES = pl.List(pl.String)
_QUARANTINE = pl.Schema({"line": pl.Int64(), "raw": pl.String(), "rules": _RULES})
_TOLD = ("entry", "column", "rule", "level", "value", "mask", "message")
_FINDINGS = pl.Schema([("line", pl.Int64), *((name, pl.String) for name in _TOLD)])


def _stream(
    run: Run, batch: Callable[[Piece], pl.DataFrame], first: pl.DataFrame, pieces: Sequence[Piece]
) -> pl.LazyFrame:
    """`first`, then each piece's batch. The frame keeps the run alive, and so its temporary files."""
    if run.is_small:
        return pl.concat([first, *map(batch, pieces)]).lazy()

    def batches(
        columns: list[str] | None, test: pl.Expr | None, most: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        for frame in chain([first], in_order(batch, pieces)):
            if most is not None:
                frame, most = frame.head(most), most - min(most, frame.height)
            frame = frame if test is None else frame.filter(test)
            yield frame if columns is None else frame.select(pl.selectors.by_name(columns))
            if most == 0:
                return

    return register_io_source(batches, schema=first.schema)


def _grouped(run: Run) -> list[list[Part]]:
    """The parts that have findings. Those with few go together, since each batch has a cost of its own."""
    groups: list[list[Part]] = []
    room = 0
    for part in run.parts:
        if part.findings.height > room:
            groups.append([])
            room = _GROUP_FINDINGS
        if part.findings.height:
            groups[-1].append(part)
            room = max(0, room - part.findings.height)
    return groups


def _rules_by_line(parts: Sequence[Part], run: Run, errors: bool) -> pl.DataFrame:
    is_error = run.job.is_error()
    rules = pl.Series([cause.rule for cause in run.job.causes], dtype=pl.String)
    found = pl.concat(part.findings.load(["line", "cause"]) for part in parts).filter(is_error if errors else ~is_error)
    found = found.select(LINE.set_sorted(), rules=rules.gather(found["cause"]))
    if (found["line"].diff() != 0).all():
        return found.with_columns(pl.concat_list("rules"))
    return found.group_by("line", maintain_order=True).agg(pl.col("rules").unique(maintain_order=True))


def accepted_schema(run: Run) -> pl.Schema:
    readings = {name: reading.publish(pl.Series(dtype=reading.dtype)).dtype for name, reading in run.readings.items()}
    names = [*(cast.column for cast in run.job.plan.casts), *run.extra.values()]
    return pl.Schema({name: readings.get(name, pl.String()) for name in names})


def accepted(run: Run, delivery: str | None) -> pl.LazyFrame:
    """`delivery` asks for the tags."""
    schema = accepted_schema(run)

    def tagged(rows: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
        warnings = pl.col("rules").fill_null(pl.lit([], _RULES))
        return rows.hstack(lines.select(_delivery=pl.lit(delivery), _line=LINE, _warnings=warnings))

    def batch(part: Part) -> pl.DataFrame:
        assert part.accepted and part.accepted_lines
        held = part.accepted.load()
        rows = pl.DataFrame([held[name] for name in schema])
        if not (part.amended or delivery):
            return rows
        lines, refused = (own.load() for own in part.accepted_lines)
        lines = lines.filter(~among(lines["line"], refused["line"]))
        if part.amended:
            kept = ~among(lines["line"], part.quarantine.load()["line"])
            rows, lines = rows.filter(kept), lines.filter(kept)
        if not delivery:
            return rows
        return tagged(
            rows, lines.join(_rules_by_line([part], run, errors=False), "line", "left", maintain_order="left")
        )

    empty = schema.to_frame()
    empty = tagged(empty, pl.DataFrame(schema={"line": pl.Int64, "rules": _RULES})) if delivery else empty
    return empty.lazy() if run.outcome.verdict == "rejected" else _stream(run, batch, empty, run.parts)


def quarantine(run: Run) -> pl.LazyFrame:
    def records(part: Part) -> pl.DataFrame:
        rows, *more = (held.load(["line", "raw"]) for held in part.raws)
        for other in more:
            rows = rows.merge_sorted(other, "line").filter(LINE.ne_missing(LINE.shift())) if rows.height else other
        return rows.filter(among(rows["line"], part.quarantine.load()["line"])) if more else rows

    def batch(parts: Sequence[Part]) -> pl.DataFrame:
        if not (parts := [part for part in parts if part.quarantine.height]):
            return _QUARANTINE.to_frame()
        return pl.concat(map(records, parts)).hstack(_rules_by_line(parts, run, errors=True).drop("line"))

    return _stream(run, batch, _QUARANTINE.to_frame(), _grouped(run))


Guard = Callable[[pl.Series], pl.Series]


@lru_cache(maxsize=8)
def _facts(causes: tuple[Cause, ...], guard: Guard) -> pl.DataFrame:
    rows = [(cause.column, cause.rule, cause.level, message(cause), cause.problem, cause.fix) for cause in causes]
    facts = pl.DataFrame(
        rows, dict.fromkeys(["column", "rule", "level", "message", "problem", "fix"], pl.String), orient="row"
    )
    guarded = (guard(facts[name]) for name in ("column", "rule", "message", "problem"))
    return facts.with_columns(*guarded, custom=pl.Series([cause.custom for cause in causes], dtype=pl.Boolean))


def findings(run: Run, guard: Guard = lambda texts: texts) -> pl.LazyFrame:
    """`guard` rewrites every cell that a sender or a contract could start."""
    facts = _facts((*run.job.causes, *(cause for cause, _ in run.whole)), guard)

    def written(found: pl.DataFrame) -> pl.DataFrame:
        if not found.height:
            return _FINDINGS.to_frame()
        found = found.hstack(facts[found["cause"]])
        detail = pl.when("custom").then(guard(found["detail"])) if facts["custom"].any() else pl.lit(None)
        told = pl.coalesce(detail, pl.concat_str("problem", "detail", "fix", separator=" "), "message")
        value, shape = guard(found["value"]), guard(masked(found["value"]))
        return found.select("line", guard(found["entry"]), "column", "rule", "level", value, mask=shape, message=told)

    whole = [(line, number, None, None, None) for number, (_, line) in enumerate(run.whole, len(run.job.causes))]
    first = written(pl.DataFrame(whole, FINDINGS, orient="row"))
    return _stream(run, lambda parts: written(pl.concat(part.findings.load() for part in parts)), first, _grouped(run))


def changes(run: Run) -> pl.LazyFrame:
    def batch(part: Part) -> pl.DataFrame:
        assert part.changes
        return part.changes.load()

    return _stream(run, batch, CHANGES.to_frame(), run.parts)
