"""A run's four tables, as lazy frames that hold only a few chunks in memory at a time."""

from collections.abc import Callable, Iterator

import polars as pl
from polars.io.plugins import register_io_source

from feedgate.gate.job import CHANGES, FINDINGS, LINE, Part
from feedgate.gate.run import Run
from feedgate.gate.tally import message
from feedgate.masks import mask
from feedgate.results import Cause

_RULES = pl.List(pl.String)


def _stream(run: Run, batch: Callable[[Part], pl.DataFrame], first: pl.DataFrame) -> pl.LazyFrame:
    """`first`, then each part's batch. The frame keeps the run alive, and so its temporary files."""

    def batches(
        columns: list[str] | None, test: pl.Expr | None, most: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        for part in (None, *run.parts):
            frame = batch(part) if part else first
            if most is not None:
                frame, most = frame.head(most), most - min(most, frame.height)
            frame = frame if test is None else frame.filter(test)
            yield frame if columns is None else frame.select(pl.selectors.by_name(columns))
            if most == 0:
                return

    return register_io_source(batches, schema=first.schema)


def _of_cause(causes: list[Cause], fact: Callable[[Cause], str | bool | None]) -> pl.Expr:
    facts = [fact(cause) for cause in causes]
    dtype = pl.Boolean if facts and isinstance(facts[0], bool) else pl.String
    return pl.lit(pl.Series(facts, dtype=dtype)).gather(pl.col("cause"))


def _rules_by_line(part: Part, run: Run, errors: bool) -> pl.DataFrame:
    is_error = run.job.is_error()
    return (
        part.findings.load(["line", "cause"])
        .filter(is_error if errors else ~is_error)
        .select(LINE.set_sorted(), rules=_of_cause(list(run.job.causes), lambda cause: cause.rule))
        .unique(maintain_order=True)
        .group_by("line", maintain_order=True)
        .agg("rules")
    )


def accepted_schema(run: Run) -> pl.Schema:
    readings = {name: reading.publish(pl.Series(dtype=reading.dtype)).dtype for name, reading in run.readings.items()}
    names = [*(cast.column for cast in run.job.plan.casts), *run.extra.values()]
    return pl.Schema({name: readings.get(name, pl.String()) for name in names})


def accepted(run: Run, delivery: str | None) -> pl.LazyFrame:
    """`delivery` asks for the tags."""
    schema = accepted_schema(run)

    def finished(rows: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
        rows = pl.DataFrame([rows[name] for name in schema])
        if not delivery:
            return rows
        warnings = pl.col("rules").fill_null(pl.lit([], _RULES))
        return rows.hstack(lines.select(_delivery=pl.lit(delivery), _line=LINE, _warnings=warnings))

    def batch(part: Part) -> pl.DataFrame:
        assert part.accepted and part.accepted_lines
        rows, lines = part.accepted.load(), part.accepted_lines.load()
        if part.amended:
            kept = ~lines["line"].is_in(part.quarantine.load(["line"])["line"].implode())
            rows, lines = rows.filter(kept), lines.filter(kept)
        if delivery:
            lines = lines.join(_rules_by_line(part, run, errors=False), "line", "left", maintain_order="left")
        return finished(rows, lines)

    empty = finished(schema.to_frame(), pl.DataFrame(schema={"line": pl.Int64, "rules": _RULES}))
    return empty.lazy() if run.outcome.verdict == "rejected" else _stream(run, batch, empty)


def quarantine(run: Run) -> pl.LazyFrame:
    def batch(part: Part) -> pl.DataFrame:
        return part.quarantine.load().hstack(_rules_by_line(part, run, errors=True).drop("line"))

    return _stream(run, batch, pl.DataFrame(schema={"line": pl.Int64, "raw": pl.String, "rules": _RULES}))


def findings(run: Run) -> pl.LazyFrame:
    causes = [*run.job.causes, *(cause for cause, _ in run.whole)]
    detail = pl.col("detail")
    problem, fix = _of_cause(causes, lambda cause: cause.problem), _of_cause(causes, lambda cause: cause.fix)
    custom = _of_cause(causes, lambda cause: cause.custom).cast(pl.Boolean) if causes else pl.lit(False)
    told = pl.when(custom).then(detail).otherwise(pl.concat_str(problem, detail, fix, separator=" "))
    selection = {
        "line": LINE,
        "entry": pl.col("entry"),
        "column": _of_cause(causes, lambda cause: cause.column),
        "rule": _of_cause(causes, lambda cause: cause.rule),
        "level": _of_cause(causes, lambda cause: cause.level),
        "value": pl.col("value"),
        "mask": mask(pl.col("value")),
        "message": pl.coalesce(told, _of_cause(causes, message)),
    }
    whole = [(line, number, None, None, None) for number, (_, line) in enumerate(run.whole, len(run.job.causes))]
    first = pl.DataFrame(whole, FINDINGS, orient="row").select(**selection)
    return _stream(run, lambda part: part.findings.load().select(**selection), first)


def changes(run: Run) -> pl.LazyFrame:
    def batch(part: Part) -> pl.DataFrame:
        assert part.changes
        return part.changes.load()

    return _stream(run, batch, CHANGES.to_frame())
