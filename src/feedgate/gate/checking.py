"""Run checks on a typed chunk, and make findings of the rows that fail."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from feedgate import steps
from feedgate.errors import FeedgateError
from feedgate.masks import mask
from feedgate.results import Cause
from feedgate.steps import Check, Plan

Columns = Mapping[str, pl.Series]


class Failure(NamedTuple):
    cause: Cause
    rows: pl.Series
    detail: pl.Expr | None


def at_rows(columns: Columns, rows: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression's value in some rows. Only the columns that it reads are fetched."""
    names = dict.fromkeys(expression.meta.root_names()) or ["line"]
    return pl.DataFrame([columns[name].gather(rows) for name in names]).with_columns(result=expression)["result"]


def suspect(column: str) -> str:
    return f"suspect:{column}"


def sifted(sent: Columns, plan: Plan) -> dict[str, pl.Series]:
    """By column, which cells fail its strict check as they came. Only those need cleaning, or that check again."""
    strict = {check.reads[0]: check.fails for check in plan.checks if check.strict}
    frame = pl.DataFrame([sent[name].alias(steps.value(name)) for name in strict])
    return dict(zip(strict, frame.select(fails.alias(suspect(name)) for name, fails in strict.items()), strict=True))


def failures(columns: Columns, checks: Sequence[Check], plan: Plan) -> Iterator[Failure]:
    checks = [
        check._replace(fails=pl.col(name), confirm=check.fails)
        if check.strict and (name := suspect(check.reads[0])) in columns
        else check
        for check in checks
    ]
    frame = pl.DataFrame(list(columns.values()))
    try:
        found = frame.select(check.fails.arg_true().implode().alias(str(index)) for index, check in enumerate(checks))
    except pl.exceptions.PolarsError:
        _blame(frame, checks, plan)
        raise
    for check, only in zip(checks, found, strict=True):
        rows = only[0]
        if rows.len() and check.confirm is not None:
            rows = rows.filter(at_rows(columns, rows, check.confirm))
        if rows.len():
            yield Failure(check.cause, rows, check.detail)


def _blame(frame: pl.DataFrame, checks: Sequence[Check], plan: Plan) -> None:
    for check in checks:
        try:
            frame.select(check.fails)
        except pl.exceptions.PolarsError as error:
            # Polars quotes the values that it failed on.
            secret = plan.sensitive.intersection(check.reads)
            reason = "" if secret else f": {str(error).splitlines()[0].replace(steps.value(''), '')}"
            advice = "Change the rule so that it works on every value, as TRY_CAST does where CAST fails."
            raise FeedgateError(f"The rule {check.cause.rule} could not run{reason}. {advice}") from None


def joined(names: Sequence[str], form: Sequence[str], plan: Plan) -> pl.Expr:
    """Cells as one text, with masks in place of the sensitive ones."""
    cells = [
        mask(pl.col(cell)) if name in plan.sensitive else pl.col(cell) for name, cell in zip(names, form, strict=True)
    ]
    if len(cells) <= 1:
        return cells[0] if cells else pl.lit(None, pl.String)
    return pl.concat_str((cell.fill_null("") for cell in cells), separator="|")


def entry(plan: Plan) -> pl.Expr:
    return joined(plan.key, [steps.text(name) for name in plan.key], plan)


def as_sent(names: Sequence[str], plan: Plan) -> pl.Expr:
    return joined(names, [steps.sent(name) for name in names], plan)


def findings_of(failed: Sequence[Failure], columns: Columns, plan: Plan, numbers: Mapping[Cause, int]) -> pl.DataFrame:
    """One query, since a Polars call costs as much as a thousand rows do, and there may be hundreds of causes."""
    queries = []
    for cause, rows, detail in failed:
        assert cause.column is not None
        facts = {
            "value": as_sent([cause.column], plan),
            "detail": pl.lit(None, pl.String) if detail is None else detail,
            "entry": entry(plan),
        }
        names = {name for fact in facts.values() for name in fact.meta.root_names()}
        own = pl.DataFrame([columns[name] for name in ("line", *names)])[rows]
        queries.append(own.lazy().select("line", cause=pl.lit(numbers[cause], pl.UInt32), **facts))
    return pl.concat(queries, parallel=False).collect(engine="in-memory", optimizations=pl.QueryOptFlags.none())
