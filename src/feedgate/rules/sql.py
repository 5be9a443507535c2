"""SQL over a row's typed values, made safe to run on one chunk at a time."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from typing import NamedTuple

import polars as pl

from feedgate import steps
from feedgate.contract.origin import Invalid
from feedgate.words import folded, quoted, suggestion

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+|\w+|[<>=!~|:^@]+\*?|\S""",
    re.DOTALL,
)
_RESERVED = {"not", "null", "true", "false", "case", "when"}
_JOINING = {"and", "or", "not", "case", "when", "then", "else", "between", "like", "ilike", "from", "for", "in", "xor"}
_MOMENT = re.compile(r"'\d{4}-\d\d-\d\d'|'(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d(:\d\d(\.\d+)?)?'")


class Condition(NamedTuple):
    test: pl.Expr
    columns: tuple[str, ...]
    divides_by_zero: pl.Expr | None


def condition(sql: str, dtypes: Mapping[str, pl.DataType]) -> Condition:
    tokens = [token for token in _TOKEN.findall(sql) if not token.startswith(("--", "/*"))]
    tokens, columns = _with_columns(tokens, dtypes)
    words = ["(", *(token.lower() for token in tokens), ")"]
    # Polars would open the files that a query names while it parses it.
    if {"select", "values", "with", "table", "over"} & set(words) or ("(", "from") in pairwise(words):
        raise Invalid("A rule sees one row at a time, so it can't hold a query or a window.")
    depths = list(accumulate((word == "(") - (word == ")") for word in words))
    if depths[-1] or 0 in depths[:-1]:
        raise Invalid("Its brackets don't pair up.")
    sample = pl.DataFrame(schema={steps.value(name): dtype for name, dtype in dtypes.items()}).clear(1)
    tokens = _with_present_time(tokens)
    try:
        return _compile(tokens, columns, sample)
    except Invalid:
        # People write dates in plain quotes, where Polars wants DATE '2026-12-31'.
        if (typed := _with_typed_moments(tokens)) == tokens:
            raise
        return _compile(typed, columns, sample)


def _with_columns(tokens: list[str], dtypes: Mapping[str, pl.DataType]) -> tuple[list[str], tuple[str, ...]]:
    """Point each column's name, in any letter case, at its typed value. A name such as `end` needs no quotes."""
    names = {folded(name): name for name in dtypes}
    # 64-bit integers wrap on overflow. A product of two fits in 128 bits, and a decimal's overflow is an error.
    wide = "DECIMAL(38, 0)" if tokens.count("*") > 1 else "HUGEINT" if {"*", "+", "-"} & set(tokens) else None
    written: list[str] = []
    used: dict[str, None] = {}
    operand = True
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else ""
        in_quotes = token[0] in '"`' and len(token) > 1
        name = names.get(folded(token[1:-1].replace('""', '"') if in_quotes else token))
        keyword = not in_quotes and (
            not (token[0].isalpha() or token[0] == "_")
            or token.lower() in _RESERVED
            or following[:1] in ("(", "'")
            or (index > 1 and tokens[index - 2].lower() == "extract")
        )
        if operand and name is not None and not keyword:
            used[name] = None
            column = '"' + steps.value(name).replace('"', '""') + '"'
            written.append(f"CAST({column} AS {wide})" if wide and dtypes[name] == pl.Int64 else column)
            operand = False
        else:
            written.append(token)
            symbol = not (token[-1].isalnum() or token[-1] in "_'\"`)]")
            operand = (symbol and token != "::") or token.lower() in _JOINING
    return written, tuple(used)


def _with_present_time(tokens: list[str]) -> list[str]:
    now = f"TIMESTAMP '{datetime.now(UTC):%Y-%m-%d %H:%M:%S}'"
    written: list[str] = []
    for token in tokens:
        written.append(now if token.lower() == "current_timestamp" else token)
        if [word.lower() for word in written[-3:]] == ["now", "(", ")"]:
            written[-3:] = [now]
    return written


def _with_typed_moments(tokens: list[str]) -> list[str]:
    def typed(token: str) -> str:
        whole = token[:-1] + ":00'" if token.count(":") == 1 else token
        return f"{'DATE' if ':' not in token else 'TIMESTAMP' if '-' in token else 'TIME'} {whole}"

    return [
        typed(token) if _MOMENT.fullmatch(token) and before.lower() not in ("date", "time", "timestamp") else token
        for before, token in zip(["", *tokens], tokens, strict=False)
    ]


def _operand_end(tokens: list[str], index: int) -> int:
    """Where the operand that starts at `index` ends."""
    while index < len(tokens) and tokens[index] in ("-", "+"):
        index += 1
    depth = 0
    while index < len(tokens):
        word = tokens[index].lower()
        depth += (word in ("(", "case")) - (word in (")", "end"))
        index += 1
        if depth <= 0 and word != "::" and tokens[index : index + 1] not in (["("], ["::"]):
            break
    return index


def _guarded(tokens: list[str]) -> tuple[str, list[str]]:
    """The SQL with a division by zero made null, since it would fail the whole chunk, and each divisor."""
    tokens, divisors = list(tokens), []
    for index in reversed(range(len(tokens))):
        if tokens[index] in ("/", "%"):
            end = _operand_end(tokens, index + 1)
            divisors.append(" ".join(tokens[index + 1 : end]))
            tokens[index + 1 : end] = [f"NULLIF({divisors[-1]}, 0)"]
    return " ".join(tokens), divisors


def _compile(tokens: list[str], columns: tuple[str, ...], sample: pl.DataFrame) -> Condition:
    sql, divisors = _guarded(tokens)
    try:
        # The brackets stop a stray last word from passing as an alias.
        test = pl.sql_expr(f"({sql})")
        for name in test.meta.root_names():
            if name not in sample.columns:
                known = [column.removeprefix(steps.value("")) for column in sample.columns]
                raise Invalid(f"Unknown column {quoted(name)}. {suggestion(name, known)} Text needs 'single quotes'.")
        dtype = sample.select(test).dtypes
        _check_parts(test, sample)
        zeros = [pl.sql_expr(f"{divisor} = 0") for divisor in divisors]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).splitlines()[0].replace(steps.value(""), "").removeprefix("sql parser error: ")
        raise Invalid(f"This SQL can't be used: {re.sub(r' at Line: .*', '', reason)}.") from None
    if dtype != [pl.Boolean] or not columns:
        raise Invalid("This must be true or false of a row's columns, as `quantity > 0` is.")
    return Condition(test, columns, pl.any_horizontal(zeros) if zeros else None)


def _check_parts(test: pl.Expr, sample: pl.DataFrame) -> None:
    try:
        separable = test.meta.is_row_separable()
    except pl.exceptions.ColumnNotFoundError:
        separable = True  # it can't judge this part without a schema, so its inputs are judged below
    if not separable:
        raise Invalid("A rule sees one row at a time, so it can't use aggregates.")
    schema = sample.schema
    inputs = [] if test.meta.is_column() or test.meta.is_literal() else test.meta.pop(schema=schema)
    dtypes = [sample.lazy().select(part).collect_schema().dtypes()[0] for part in inputs]
    compares = sample.lazy().select(test).collect_schema().dtypes() == [pl.Boolean]
    if compares and any(dtype.is_temporal() for dtype in dtypes) and any(dtype.is_numeric() for dtype in dtypes):
        raise Invalid("This compares a date or a span of time with a number. Give a unit, as in INTERVAL '30 days'.")
    for part in inputs:
        if part.meta.root_names():
            _check_parts(part, sample)
