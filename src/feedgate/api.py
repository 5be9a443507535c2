"""The calls that `feedgate` exports."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from feedgate.contract.coherence import encoding_named
from feedgate.contract.load import ContractSource, load
from feedgate.contract.model import NO_CONTRACT
from feedgate.contract.origin import Invalid
from feedgate.errors import FeedgateError, attempting
from feedgate.gate import outputs
from feedgate.gate.exhibits import exhibits
from feedgate.gate.files import TABLES, Format, write_tables
from feedgate.gate.run import Progress, Run, Wanted, run_gate
from feedgate.gate.spool import Spool
from feedgate.read.header import TAGS
from feedgate.read.opening import name_of, open_table, path_of
from feedgate.results import Exhibits, Outcome, Verdict
from feedgate.rules.plan import compile_plan
from feedgate.steps import Plan
from feedgate.storage import sha256, whole_folder
from feedgate.words import folded, quoted

_OUTPUTS = (*TABLES, "report.html", "report.md", "summary.json")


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
) -> CheckResult:
    """Check a path, a frame or a list of dicts. Bad data is a result; `FeedgateError` means the job could not run."""
    return Checker(contract, out, format, tag, encoding).result(source)


class Checker:
    """A contract and options, compiled once for any number of files."""

    def __init__(
        self,
        contract: ContractSource | None,
        out: str | os.PathLike[str] | None,
        format: Format,
        tag: bool,
        encoding: str | None,
    ) -> None:
        self._contract, self._plan, self._origin = NO_CONTRACT, Plan(), None
        if contract is not None:
            self._contract, self._origin = load(contract)
            self._plan = compile_plan(self._contract, self._origin)
        if format not in ("parquet", "csv"):
            raise FeedgateError(f"Unknown format {quoted(format)}. Choose parquet or csv.")
        if tag and (taken := [name for name in TAGS if name in self._contract.columns]):
            raise FeedgateError(f"Tags add the column {taken[0]}, which the contract already has.")
        try:
            label = encoding or self._contract.file.encoding
            self._encoding = encoding_named(label) if label else None
        except Invalid as error:
            raise FeedgateError(str(error)) from None
        self._out, self._format, self._tag = None if out is None else Path(out), format, tag

    def refuse_clashes(self, sources: Sequence[Any]) -> None:
        """Stop before any work if a result would take the place of anything but an earlier result."""
        if self._out is None:
            return
        owners: dict[str, Any] = {}
        inputs = {Path(path).resolve() for source in sources if (path := path_of(source))}
        for source in sources:
            folder = self._out / _stem(source)
            if folded(folder.name) in owners:
                both = f"{owners[folded(folder.name)]} and {source}"
                raise FeedgateError(f"{both} would both be written to {folder}. Give each its own --out.")
            owners[folded(folder.name)] = source
            with attempting(f"write to {folder}"):
                if folder.exists() and not _is_free(folder):
                    raise FeedgateError(f"{folder} is in the way, and is not an earlier result. Choose another --out.")
                if lost := inputs & {folder.resolve() / name for name in _OUTPUTS}:
                    raise FeedgateError(f"The result would replace the input {min(lost)}. Choose another --out.")

    def result(self, source: Any) -> CheckResult:
        self.refuse_clashes([source])
        spool = Spool()
        try:
            return CheckResult(*self._run(source, spool, True, lambda _: None))
        except BaseException:
            spool.close()
            raise

    def outcome(self, source: Any, progress: Progress) -> Outcome:
        """Quicker than `result`, since it keeps no rows that it won't write."""
        with closing(Spool()) as spool:
            return self._run(source, spool, self._out is not None, progress)[0].outcome

    def _run(self, source: Any, spool: Spool, keep: bool, progress: Progress) -> tuple[Run, str | None]:
        name = name_of(source)
        wanted = Wanted(rows=keep, tags=self._tag, parquet=bool(self._out) and self._format == "parquet")
        hashed = bool(self._out) or self._tag
        with attempting(f"check {name}, or keep its rows in the temporary folder (TMPDIR)"):
            before = _stamp(source)
            table = open_table(source, self._contract, self._encoding, spool.scratch, hashed)
            run = run_gate(name, table, self._contract, self._plan, spool, wanted, progress)
            shown = exhibits(run, self._contract) if self._out else None
            digest = run.job.table.sha256() if hashed else None
            if _stamp(source) != before:
                raise FeedgateError(f"{name} changed while it was being read. Check it again once it is complete.")
        delivery = (digest or os.urandom(8).hex())[:16] if self._tag else None
        if self._out and shown:
            folder = self._out / _stem(source)
            with attempting(f"write to {folder}"):
                run = self._write(run, shown, folder, digest, delivery)
        return run, delivery

    def _write(self, run: Run, shown: Exhibits, folder: Path, digest: str | None, delivery: str | None) -> Run:
        from feedgate.report.html import as_html
        from feedgate.report.markdown import as_markdown

        with whole_folder(folder, _OUTPUTS) as draft:
            files = write_tables(run, draft, self._format, delivery)
            reports = {"report.html": as_html(run.outcome, shown), "report.md": as_markdown(run.outcome)}
            for name, text in reports.items():
                (draft / name).write_text(text, encoding="utf-8")
                files[name] = sha256(draft / name)
            digests = {
                "input": digest,
                "contract": self._origin and hashlib.sha256(self._origin.content).hexdigest(),
                "outputs": dict(sorted(files.items())),
            }
            outcome = replace(run.outcome, output=str(folder), sha256=digests)
            (draft / "summary.json").write_text(json.dumps(outcome.summary(), indent=2) + "\n", encoding="utf-8")
        return run._replace(outcome=outcome)


def _stem(source: Any) -> str:
    # What follows the last dot of `feed.20260101` is no extension, and tells it from the next day's file.
    stem = re.sub(r"(\.[a-z][a-z0-9]{0,7})?(\.gz)?$", "", PurePath(path_of(source) or "-").name, flags=re.IGNORECASE)
    return name_of(source) if stem.strip(".") in ("-", "") else stem


def _is_free(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    names = {entry.name for entry in folder.iterdir()}
    return not names or {"summary.json", "quarantine.parquet"} <= names or {"summary.json", "findings.csv"} <= names


def _stamp(source: Any) -> tuple[int, ...] | None:
    path = path_of(source)
    if path is None or path == "-" or not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns
