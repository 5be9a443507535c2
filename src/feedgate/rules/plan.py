"""A contract to its plan. Every expression is tried here, before any data is read."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath

import polars as pl

from feedgate import steps
from feedgate.contract.model import Contract, Reference, Rule
from feedgate.contract.origin import Origin
from feedgate.results import Cause, Level
from feedgate.rules.casts import cast_of
from feedgate.rules.cleaning import default_changes
from feedgate.rules.columns import KEYWORDS, Cell
from feedgate.rules.messages import shown, template
from feedgate.rules.sql import condition
from feedgate.steps import Check, Link, Plan, Unique
from feedgate.words import listed


def compile_plan(contract: Contract, origin: Origin) -> Plan:
    casts = []
    checks: list[Check] = []
    uniques = {frozenset(contract.key): _unique(contract.key, "error")} if contract.key else {}
    for name, column in contract.columns.items():
        message = None
        with origin.at("columns", name, "message"):
            message = template(column.message, contract, name)
        casts.append(cast_of(name, column, contract, origin, message))
        checks += _column_checks(Cell(name, column, origin.folder), name in contract.key, message, origin)
        if column.unique:
            uniques.setdefault(frozenset([name]), _unique((name,), column.level, message))
    for names in contract.unique:
        uniques.setdefault(frozenset(names), _unique(names, "error"))
    # A decimal with no scale gets the file's. Any will do to try a rule.
    dtypes = {cast.column: cast.read(frozenset(), False).dtype if cast.read else pl.String() for cast in casts}
    for index, rule in enumerate(contract.rules):
        checks += _rule_checks(rule, index, contract, dtypes, origin)
    links = []
    for index, reference in enumerate(contract.references):
        with origin.at("references", index, "message"):
            links.append(_link(reference, template(reference.message, contract)))
    origin.raise_mistakes()
    sensitive = frozenset(name for name, column in contract.columns.items() if column.sensitive)
    changes = tuple(default_changes(contract))
    return Plan(changes, tuple(casts), tuple(checks), tuple(uniques.values()), contract.key, sensitive, tuple(links))


def _column_checks(cell: Cell, in_key: bool, message: pl.Expr | None, origin: Origin) -> Iterator[Check]:
    name, column = cell.name, cell.column
    for keyword, make in KEYWORDS.items():
        of_key = in_key and keyword == "required"
        given = of_key or getattr(column, keyword)
        if given is None or given is False:
            continue
        with origin.at("columns", name, keyword):
            test = make(cell, given)
            level: Level = "error" if of_key else column.level
            cause = Cause(keyword, f"{name} {test.problem}.", test.fix, name, level, custom=message is not None)
            # A cell that fails its cast fails nothing else.
            judged = keyword == "required" or column.type == "string"
            fails = test.fails if judged else test.fails & cell.value.is_not_null()
            detail = message if message is not None or column.sensitive else test.detail
            yield Check(cause, fails, (name,), confirm=test.confirm, detail=detail, strict=test.strict)


def _unique(names: tuple[str, ...], level: Level, message: pl.Expr | None = None) -> Unique:
    fix = "Correct or remove the wrong one."
    problem = f"Another row has the same {listed(names)}, with different data."
    conflict = Cause("unique", problem, fix, ", ".join(names), level, cells=names, custom=message is not None)
    problem = f"The row is a copy of an earlier one with the same {listed(names)}."
    return Unique(names, conflict, conflict._replace(problem=problem, fix="Remove the copy."), message)


def _link(reference: Reference, message: pl.Expr | None) -> Link:
    names, to = reference.columns, reference.to
    place = reference.feed or (PurePath(reference.file).name if reference.file else "this file")
    subject = f"{listed(names)} {'refer' if names[1:] else 'refers'} to"
    problem = f"{subject} something that is not there: no row of {place} has this {listed(to)}."
    fix = "Correct the value." if reference.file else f"Correct the value, or add the missing row to {place}."
    unknown = Cause("references", problem, fix, ", ".join(names), reference.level, cells=names)
    problem = f"{subject} a row of {place} that was quarantined or withheld itself."
    refused = unknown._replace(problem=problem, fix=f"Fix that row of {place}, and send both again.")
    return Link(names, to, unknown._replace(custom=message is not None), refused, message)


def _rule_checks(
    rule: Rule, index: int, contract: Contract, dtypes: Mapping[str, pl.DataType], origin: Origin
) -> Iterator[Check]:
    check = when = message = None
    with origin.at("rules", index, "check"):
        check = condition(rule.check, dtypes)
    with origin.at("rules", index, "when"):
        when = None if rule.when is None else condition(rule.when, dtypes)
    with origin.at("rules", index, "message"):
        message = template(rule.message, contract)
    if check is None:
        return
    names = tuple(dict.fromkeys(check.columns + (when.columns if when else ())))
    # To a rule, a failed cast would look like an empty cell.
    readable = pl.all_horizontal(pl.col(steps.value(n)).is_not_null() | pl.col(steps.text(n)).is_null() for n in names)
    applies = when.test if when else pl.lit(True)
    cells = [pl.concat_str(pl.lit(f'{name} is "'), shown(name, contract), pl.lit('"')) for name in names]
    values = "Here " + pl.concat_str(cells, separator=", ") + "."
    wanted = f"`{' '.join(rule.check.split())}`" + (f" where `{' '.join(rule.when.split())}`" if rule.when else "")
    fix = f"Correct {listed(names, 'or')} so that {wanted}."
    if any(contract.columns[name].timezone for name in names):
        fix += " The rule compares times in UTC."
    cause = Cause(rule.name, f"The row breaks the rule {rule.name}.", fix, names[0], rule.level, cells=names)
    detail = values if message is None else message
    yield Check(cause._replace(custom=message is not None), applies & ~check.test, names, False, readable, detail)

    undefined = [
        guard & part.test.is_null() & part.divides_by_zero
        for guard, part in ((applies, check), (pl.lit(True), when))
        if part and part.divides_by_zero is not None
    ]
    if undefined:
        cause = cause._replace(problem=f"The rule {rule.name} can't be worked out for the row: it divides by zero.")
        yield Check(cause, pl.any_horizontal(undefined), names, False, readable, values)
