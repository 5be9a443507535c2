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


def failures(columns: Columns, checks: Sequence[Check], plan: Plan) -> Iterator[Failure]:
    frame = pl.DataFrame(list(columns.values()))
    try:
        flags = frame.select(check.fails.alias(str(index)) for index, check in enumerate(checks))
    except pl.exceptions.PolarsError:
        _blame(frame, checks, plan)
        raise
    for check, fails in zip(checks, flags, strict=True):
        if fails.any():
            rows = fails.arg_true()
            if check.confirm is not None:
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
    rows = pl.concat([failure.rows for failure in failed])
    causes, values, details = [], [], []
    for cause, own, detail in failed:
        assert cause.column is not None
        causes.append(pl.Series([numbers[cause]], dtype=pl.UInt32).new_from_index(0, own.len()))
        secret = cause.column in plan.sensitive
        sent = columns[steps.sent(cause.column)]
        values.append(at_rows(columns, own, as_sent([cause.column], plan)) if secret else sent.gather(own))
        details.append(sent.clear(own.len()) if detail is None else at_rows(columns, own, detail))
    return pl.DataFrame(
        {
            "line": columns["line"].gather(rows),
            "cause": pl.concat(causes),
            "value": pl.concat(values),
            "detail": pl.concat(details),
            "entry": at_rows(columns, rows, entry(plan)),
        }
    )
