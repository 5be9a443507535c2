"""Each result's own folder under `--out`."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from feedgate.batch.deliveries import Delivery, is_result
from feedgate.batch.feeds import Feed
from feedgate.errors import FeedgateError, attempting
from feedgate.gate.files import TABLES, Format, write_tables
from feedgate.gate.run import Run
from feedgate.results import Exhibits
from feedgate.storage import sha256, whole_folder
from feedgate.words import folded

_OUTPUTS = (*TABLES, "report.html", "report.md", "summary.json")


class Folders:
    """Stops before any work if a result would take the place of anything but an earlier result."""

    def __init__(self, out: Path, deliveries: Sequence[Delivery]) -> None:
        self._out = out
        self._inputs = {delivery.local.resolve() for delivery in deliveries if delivery.local}
        self._owners: dict[str, str] = {}
        self.paths = [self._claim(stem, own.label) for stem, own in zip(_stems(deliveries), deliveries, strict=True)]

    def of_sheet(self, folder: Path, feed: str, label: str) -> Path:
        """For one of several feeds in a workbook."""
        return self._claim(f"{folder.name}.{_plain(feed)}", label)

    def _claim(self, stem: str, label: str) -> Path:
        folder = self._out / stem
        if folded(stem) in self._owners:
            both = f"{self._owners[folded(stem)]} and {label}"
            raise FeedgateError(f"{both} would both be written to {folder}. Give each its own --out.")
        self._owners[folded(stem)] = label
        with attempting(f"write to {folder}"):
            if folder.exists() and not (folder.is_dir() and (is_result(folder) or not any(folder.iterdir()))):
                raise FeedgateError(f"{folder} is in the way, and is not an earlier result. Choose another --out.")
            place = folder.resolve()
            if lost := self._inputs & {place / name for name in _OUTPUTS}:
                raise FeedgateError(f"The result would replace the input {min(lost)}. Choose another --out.")
        return folder


def _stem(name: str) -> str:
    # What follows the last dot of `feed.20260101` is no extension, and tells it from the next day's file.
    stem = re.sub(r"(\.[a-z][a-z0-9]{0,7})?(\.gz)?$", "", name, flags=re.IGNORECASE)
    return stem if stem.strip(".") else name


def _plain(name: str) -> str:
    """A partner chose this text, and it must stay one folder's name."""
    return re.sub(r"[\x00-\x1f/\\:]+", "_", name).lstrip("._").encode()[:200].decode(errors="ignore") or "file"


def _stems(deliveries: Sequence[Delivery]) -> list[str]:
    """The caller can't rename the files of a set, so those that clash get longer names."""

    def options(number: int, delivery: Delivery) -> list[str]:
        name, base = delivery.name, PurePosixPath(delivery.name).name
        if delivery.set is None:
            return [_stem(base) if base.strip(".") else "file"]
        within = f"{_stem(delivery.set)}_{name}"
        return [_plain(own) for own in (_stem(base), _stem(name), _stem(within), name, within, f"{number}_{within}")]

    choices = [options(number, delivery) for number, delivery in enumerate(deliveries, 1)]
    stems = [own[0] for own in choices]
    for step in range(1, 6):
        counts = Counter(map(folded, stems))
        stems = [
            own[step] if own[1:] and counts[folded(stem)] > 1 else stem
            for stem, own in zip(stems, choices, strict=True)
        ]
    return stems


def write_result(
    run: Run, shown: Exhibits, feed: Feed, folder: Path, format: Format, digest: str | None, tag: str | None
) -> Run:
    from feedgate.report.html import as_html
    from feedgate.report.markdown import as_markdown

    with attempting(f"write to {folder}"), whole_folder(folder, _OUTPUTS) as draft:
        files = write_tables(run, draft, format, tag)
        reports = {"report.html": as_html(run.outcome, shown), "report.md": as_markdown(run.outcome)}
        for name, text in reports.items():
            (draft / name).write_text(text, encoding="utf-8")
            files[name] = sha256(draft / name)
        digests = {
            "input": digest,
            "contract": feed.origin and hashlib.sha256(feed.origin.content).hexdigest(),
            "outputs": dict(sorted(files.items())),
        }
        outcome = replace(run.outcome, output=str(folder), sha256=digests)
        (draft / "summary.json").write_text(json.dumps(outcome.summary(), indent=2) + "\n", encoding="utf-8")
    return run._replace(outcome=outcome)
