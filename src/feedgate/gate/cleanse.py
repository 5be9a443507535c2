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
    texts: Mapping[str, pl.Series], plan: Plan, traits: Collection[str], unusual: Mapping[str, pl.Series]
) -> tuple[dict[str, pl.Series], list[Changed]]:
    """Of a column in `unusual`, only those rows can change: the others are a type's usual spelling."""
    texts = dict(texts)
    record = []
    for change in plan.changes:
        suspect = change.suspect(pl.all(), traits)
        if suspect is None:
            continue
        names = [name for name in change.columns if name not in unusual]
        frame = pl.DataFrame([texts[name].alias(str(index)) for index, name in enumerate(names)])
        rows = {name: only[0] for name, only in zip(names, frame.select(suspect.arg_true().implode()), strict=True)}
        rows |= {name: unusual[name] for name in change.columns if name in unusual}
        for changed in _apply(change, {name: own for name, own in rows.items() if own.len()}, texts):
            texts[changed.column] = texts[changed.column].clone().scatter(changed.rows, changed.new)
            record.append(changed)
    return texts, record


def _apply(change: Change, rows: Mapping[str, pl.Series], texts: Mapping[str, pl.Series]) -> list[Changed]:
    if not rows:
        return []
    olds = {name: texts[name].gather(own).alias("old") for name, own in rows.items()}
    distinct = pl.concat(olds.values()).unique().to_frame().with_columns(new=change.new(pl.col("old")))
    distinct = distinct.filter(pl.col("old") != pl.col("new"))
    if not distinct.height:
        return []
    cells = pl.concat(
        pl.DataFrame({"row": rows[name], "old": old}).with_columns(column=pl.lit(name)) for name, old in olds.items()
    )
    found = cells.join(distinct, "old", maintain_order="left").partition_by("column")
    return [Changed(change.rule, own["column"][0], own["row"], own["old"], own["new"]) for own in found]
