"""The calls that `feedgate` exports."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from feedgate.batch.checker import Checker
from feedgate.batch.schedule import Result
from feedgate.contract.load import ContractSource
from feedgate.errors import FeedgateError
from feedgate.gate import outputs
from feedgate.gate.files import Format
from feedgate.gate.run import Run
from feedgate.results import Verdict


class CheckResult:
    """What `check` found. The frames are lazy, and stay usable for as long as you keep them."""

    def __init__(self, run: Run, delivery: str | None) -> None:
        self._run = run
        self._delivery = delivery

    def __repr__(self) -> str:
        outcome = self._run.outcome
        return (
            f"<CheckResult {outcome.file}: {outcome.verdict}, {outcome.rows.accepted} of {outcome.rows.read} accepted>"
        )

    def summary(self) -> dict[str, Any]:
        return self._run.outcome.summary()

    @property
    def verdict(self) -> Verdict:
        return self._run.outcome.verdict

    @property
    def accepted(self) -> pl.LazyFrame:
        """Typed, cleansed rows in file order. A rejected file has none."""
        return outputs.accepted(self._run, self._delivery)

    @property
    def quarantine(self) -> pl.LazyFrame:
        return outputs.quarantine(self._run)

    @property
    def findings(self) -> pl.LazyFrame:
        return outputs.findings(self._run)

    @property
    def changes(self) -> pl.LazyFrame:
        return outputs.changes(self._run)


def check(
    source: Any,
    contract: ContractSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    format: Format = "parquet",
    tag: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    feed: str | None = None,
) -> CheckResult:
    """Check a path, URL, frame or list of dicts. Bad data is a result; `FeedgateError` means the job could not run."""
    checker = Checker(contract, out=out, format=format, tag=tag, encoding=encoding, sheet=sheet, feed=feed, keep=True)
    [result] = checker.results([source], single=True)
    return _wrapped(result)


def check_all(
    sources: str | os.PathLike[str] | Iterable[Any] | Mapping[str, Any],
    contract: ContractSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    format: Format = "parquet",
    tag: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    feed: str | None = None,
) -> list[CheckResult]:
    """Check a folder, a zip archive, a list of sources or a dict of them by name, with the references between them."""
    checker = Checker(contract, out=out, format=format, tag=tag, encoding=encoding, sheet=sheet, feed=feed, keep=True)
    several = sources if isinstance(sources, Mapping | list | tuple | set | Iterator) else [sources]
    results = list(checker.results(several))
    return [_wrapped(result) for result in results]


def _wrapped(result: Result) -> CheckResult:
    if isinstance(result, FeedgateError):
        raise result
    return CheckResult(*result)
