"""Write a contract in another standard, and name all that is not carried over."""

import argparse
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from feedgate.cli.console import ALL_WELL, complain
from feedgate.errors import FeedgateError, attempting

if TYPE_CHECKING:
    from feedgate.batch.feeds import Feed
    from feedgate.contract.model import Contract


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a contract in any standard that --contract takes, or a folder of them")
    standards = ["feedgate", "table-schema", "data-package", "odcs"]
    add("--to", choices=standards, default="feedgate", help="the standard to write (default: feedgate)")
    add("--out", metavar="PATH", help="a file, or a folder if there are several (default: standard output)")
    add("--force", action="store_true", help="replace files that exist, though never the source")


def command(options: argparse.Namespace) -> int:
    from feedgate.batch.feeds import load_feeds
    from feedgate.contract.standards.export import export

    feeds = load_feeds(options.source)
    out = Path(options.out) if options.out else None
    several = len(feeds) > 1 and options.to in ("feedgate", "table-schema")
    folder = out is not None and (several or out.is_dir() or options.out.endswith(("/", os.sep)))
    if out and several and not out.is_dir() and out.suffix.lower() in (".yaml", ".yml", ".json"):
        raise FeedgateError(f"{options.source} has {len(feeds)} feeds, with a file for each. Give --out a folder.")
    home = Path() if out is None else out if folder else out.parent
    contracts = [_moved(feed, home if options.to == "feedgate" else None) for feed in feeds]
    name = Path(options.source).resolve().name.partition(".")[0] if feeds[1:] else feeds[0].name
    texts, losses = {}, {}
    for own in export(contracts, options.to, name):
        path = out if out and not folder else home / own.file
        held = [feed for feed in feeds if feed.name in own.feeds]
        lost = [*_by_feed({feed.name: feed.origin.notes for feed in held if feed.origin}), *own.lost]
        texts[path] = own.text(path.suffix or Path(own.file).suffix, lost)
        # Table Schema has no place for these, so they are among its losses already.
        unchecked = {feed.name: feed.contract.unchecked for feed in held if options.to in ("feedgate", "odcs")}
        losses[own.feeds[0]] = [f"not checked: {text}" for text in _by_feed(unchecked)]
        losses[own.feeds[0]] += [f"not carried over: {text}" for text in lost]
    if out:
        _refuse_overwriting(list(texts), feeds, options.force)
        _write(texts)
    else:
        # The locale's encoding might not hold every name, and contracts are read as UTF-8.
        sys.stdout.buffer.write(("---\n" if options.to == "feedgate" else "").join(texts.values()).encode())
        sys.stdout.flush()
    complain("\n".join(" ".join(text.splitlines()) for text in _by_feed(losses)))
    return ALL_WELL


def _by_feed(notes: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """What holds for every feed is said once, and the rest under its feed's name."""
    shared = [text for text in next(iter(notes.values()), ()) if all(text in own for own in notes.values())]
    yield from shared
    yield from (f"{name}: {text}" for name, own in notes.items() for text in own if text not in shared)


def _moved(feed: "Feed", home: Path | None) -> "Contract":
    """With the files that it names reached from `home`. With no home, their lists of values are written out."""
    from msgspec.structs import replace

    from feedgate.contract.model import Texts, ValueFile
    from feedgate.rules.lists import listed_values

    folder = feed.origin.folder if feed.origin else Path()

    def path(file: str) -> str:
        if home is None or os.path.isabs(file):
            return file
        return Path(os.path.relpath(folder.resolve() / file, home.resolve())).as_posix()

    def values(given: Texts | ValueFile | None) -> Texts | ValueFile | None:
        if not isinstance(given, ValueFile):
            return given
        return tuple(listed_values(given, folder)) if home is None else replace(given, file=path(given.file))

    contract = feed.contract
    columns = {
        name: replace(own, enum=values(own.enum), forbidden=values(own.forbidden))
        for name, own in contract.columns.items()
    }
    references = tuple(replace(own, file=own.file and path(own.file)) for own in contract.references)
    return replace(contract, columns=columns, references=references)


def _refuse_overwriting(paths: Sequence[Path], feeds: Sequence["Feed"], force: bool) -> None:
    sources = [path for feed in feeds if feed.origin for path in (feed.origin.path, *feed.origin.included) if path]
    for path in filter(os.path.lexists, paths):
        if not path.is_file():
            raise FeedgateError(f"{path} is not a plain file. Give --out another place.")
        if any(map(path.samefile, sources)):
            raise FeedgateError(f"{path} is the source, which is never replaced. Give --out another place.")
        if not force:
            raise FeedgateError(f"{path} exists. Add --force to replace it.")


def _write(texts: Mapping[Path, str]) -> None:
    """No file takes its name until all are written."""
    drafts = {path: path.resolve().with_name(f".feedgate-{os.urandom(6).hex()}") for path in texts}
    try:
        for path, draft in drafts.items():
            with attempting(f"write {path}"):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(texts[path].encode())
        for path, draft in drafts.items():
            with attempting(f"write {path}"):
                draft.replace(path.resolve())
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()
