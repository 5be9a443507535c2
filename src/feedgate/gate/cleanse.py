"""Apply a plan's changes to a chunk, and record each."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from feedgate.steps import Change, Plan


class Changed(NamedTuple):
    """What one change did to one column."""

    rule: str
    column: str
    rows: pl.Series
    old: pl.Series
    new: pl.Series


def cleanse(
    texts: Mapping[str, pl.Series], plan: Plan, traits: Collection[str]
) -> tuple[dict[str, pl.Series], list[Changed]]:
    texts = dict(texts)
    record = []
    for change in plan.changes:
        if change.needless in traits or not change.columns:
            continue
        frame = pl.DataFrame([texts[name].alias(str(index)) for index, name in enumerate(change.columns)])
        suspects = frame.select(change.suspect(pl.all()))
        for name, suspect in zip(change.columns, suspects, strict=True):
            if suspect.any() and (changed := _apply(change, name, texts[name], suspect.arg_true())):
                texts[name] = texts[name].clone().scatter(changed.rows, changed.new)
                record.append(changed)
    return texts, record


def _apply(change: Change, name: str, text: pl.Series, rows: pl.Series) -> Changed | None:
    old = text.gather(rows).alias("old")
    distinct = (
        old.unique().to_frame().with_columns(new=change.new(pl.col("old"))).filter(pl.col("old") != pl.col("new"))
    )
    if not distinct.height:
        return None
    cells = pl.DataFrame([rows.alias("row"), old]).join(distinct, "old", maintain_order="left")
    return Changed(change.rule, name, cells["row"], cells["old"], cells["new"])
