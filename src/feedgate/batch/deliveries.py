"""What a caller names, to single deliveries: folders and zip archives stand for the files in them."""

import os
import re
import shutil
import stat
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from feedgate.errors import FeedgateError, attempting
from feedgate.locations import Location, is_url, scrubbed
from feedgate.read import limits
from feedgate.read.kinds import is_zip, kind_of
from feedgate.read.packing import member_blocks, open_zip
from feedgate.read.source import first_bytes
from feedgate.read.table import Refused
from feedgate.results import rejection
from feedgate.spool import Spool

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

# What systems and editors leave beside files, and what describes a set without being a table of it.
_CLUTTER = re.compile(
    r"(?:^|/)(?:\.(?!\.?/)|~\$|__MACOSX/|(?:Thumbs\.db|desktop\.ini|readme(?:\.md|\.txt)?|licen[cs]e(?:\.md)?"
    r"|Icon\r|_SUCCESS|_(?:common_)?metadata|_(?:started|committed)_[0-9]+)$)",
    re.IGNORECASE,
)


class Delivery(NamedTuple):
    name: str  # for reports; in a set, its path within it
    label: str  # for errors, as the caller would know it
    fetch: Callable[[Spool], Path] | None  # may raise `Refused`; None for a frame
    frame: Any = None
    local: Path | None = None  # the caller's own file that holds it
    set: str | None = None  # the name of its folder or archive
    size: int | None = None  # in bytes


def _failing(error: Exception) -> Callable[[Spool], Path]:
    def fail(_: Spool) -> NoReturn:
        raise error

    return fail


def _refused(rule: str, problem: str, fix: str) -> Callable[[Spool], Path]:
    return _failing(Refused(rejection(rule, problem, fix)))


def _readable(name: str) -> str:
    # A name that is not valid in the system's encoding would fail in every report.
    return os.fsencode(name).decode(errors="replace")


class Finder:
    """Its deliveries can be fetched until it is closed."""

    def __init__(self, passed_over: Collection[Path]) -> None:
        """`passed_over` are the call's own contracts and results, which may lie in a folder that it checks."""
        self._passed_over = {path.resolve() for path in passed_over}
        self._spool = Spool()
        self._lock = threading.Lock()
        self._open: tuple[Path, ZipFile] | None = None

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._spool.close()

    def find(self, source: Any, name: str | None = None) -> list[Delivery]:
        """A source that can't be reached gives one delivery, whose `fetch` says why."""
        if not isinstance(source, str | os.PathLike):
            return [Delivery(name or "frame", name or "frame", None, source)]
        given = os.fspath(source)
        label = scrubbed(given) if is_url(given) else given
        name = name or ("stdin" if given == "-" else _readable(PurePath(os.path.abspath(label)).name))
        try:
            with attempting(f"read {label}"):
                found = list(self._remote(Location(given)) if is_url(given) else self._local(given, name))
        except FeedgateError as error:
            return [Delivery(name, label, _failing(error))]
        return found or [Delivery(name, label, _failing(FeedgateError(f"{label} holds no file to check.")))]

    def _local(self, given: str, name: str) -> Iterator[Delivery]:
        path = Path(given)
        if given != "-" and path.is_dir():
            yield from self._folder(path, name)
        elif given != "-" and path.is_file():
            yield from self._file(path, Delivery(name, given, None, local=path))
        else:
            # Standard input and pipes can be read only once.
            with open(sys.stdin.fileno() if given == "-" else given, "rb", closefd=given != "-") as stream:
                copy = self._spool.scratch()
                with copy.open("wb") as file:
                    shutil.copyfileobj(stream, file)
            yield from self._file(copy, Delivery(name, given, None))

    def _folder(self, root: Path, name: str) -> Iterator[Delivery]:
        for path in self._walk(root):
            delivery = Delivery(_readable(path.relative_to(root).as_posix()), str(path), None, set=name)
            if not Path(os.path.realpath(path)).is_relative_to(root.resolve()) or not path.is_file():
                problem = "This is not a file of the folder, but a link that leads elsewhere, a pipe or a device."
                yield delivery._replace(fetch=_refused("unreadable", problem, "Put the file itself in the folder."))
                continue
            try:
                with attempting(f"read {path}"):
                    found = list(self._file(path, delivery._replace(local=path)))
            except FeedgateError as error:
                found = [delivery._replace(fetch=_failing(error))]
            yield from found

    def _walk(self, folder: Path) -> Iterator[Path]:
        waiting = sorted(folder.iterdir(), reverse=True)
        while waiting:
            path = waiting.pop()
            if _CLUTTER.search(path.name + "/" * path.is_dir()) or Path(os.path.realpath(path)) in self._passed_over:
                continue
            if path.is_symlink() or not path.is_dir():
                yield path
            elif not is_result(path):
                waiting += sorted(path.iterdir(), reverse=True)

    def _remote(self, location: Location) -> Iterator[Delivery]:
        files: Mapping[str, str] | None = location.listing()
        if files is None:
            yield from self._file(location.fetch(self._spool.scratch()), Delivery(location.name, location.label, None))
            return
        for name, path in files.items():
            if not _CLUTTER.search(name):
                delivery = Delivery(name, f"{location.label.rstrip('/')}/{name}", None, set=location.name)
                try:
                    yield from self._file(location.fetch(self._spool.scratch(), path), delivery)
                except FeedgateError as error:
                    yield delivery._replace(fetch=_failing(error))

    def _file(self, path: Path, whole: Delivery) -> Iterator[Delivery]:
        whole = whole._replace(fetch=lambda _: path, size=path.stat().st_size)
        try:
            if not is_zip(first_bytes(path)) or kind_of(path, whole.name) != "zip":
                yield whole
                return
            members = self._archive(path).infolist()
        except Refused:
            yield whole  # opening it gives the finding
            return
        named = [(member.filename.replace("\\", "/"), member) for member in members]
        named = [(name, member) for name, member in named if not name.endswith("/") and not _CLUTTER.search(name)]
        if not named:
            yield whole._replace(fetch=_refused("empty_file", "The zip archive holds no file.", "Add the files."))
        elif len(named) > limits.MEMBERS:
            problem = f"The zip archive holds {len(named):,} files, and the limit is {limits.MEMBERS:,}."
            yield whole._replace(fetch=_refused("unreadable", problem, "Send them in several archives."))
        else:
            for name, member in named:
                fetch = _member_fault(name, member) or partial(self._extract, path, member)
                yield Delivery(name, f"{name} in {whole.label}", fetch, None, whole.local, whole.name, member.file_size)

    def _archive(self, path: Path) -> "ZipFile":
        """Opening an archive reads its whole index, so the last one stays open."""
        if not self._open or self._open[0] != path:
            if self._open:
                self._open[1].close()
            self._open = None
            self._open = path, open_zip(path, "zip archive")
        return self._open[1]

    def _extract(self, path: Path, member: "ZipInfo", spool: Spool) -> Path:
        copy = spool.scratch()  # a member's name is never used as a path
        with self._lock, copy.open("wb") as file:
            file.writelines(member_blocks(self._archive(path), member, "zip archive"))
        return copy


def _member_fault(name: str, member: "ZipInfo") -> Callable[[Spool], Path] | None:
    if ".." in PurePosixPath(name).parts or re.match(r"/|[A-Za-z]:", name):
        problem = "The file's name in the zip archive leads out of the archive's own folder."
        return _refused("unreadable", problem, "Add the file under a plain name.")
    if stat.S_ISLNK(member.external_attr >> 16):
        return _refused("unreadable", "The zip archive holds a link here, not a file.", "Add the file itself.")
    return None


def is_result(folder: Path) -> bool:
    return (folder / "summary.json").exists() and any(
        (folder / name).exists() for name in ("quarantine.parquet", "findings.csv")
    )
