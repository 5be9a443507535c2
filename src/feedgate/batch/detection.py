"""Which feed a delivery is. Its header says so, unless a contract claims its name."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from feedgate.batch.feeds import NO_FEED, Feed
from feedgate.contract.model import Column, Contract, File
from feedgate.read.header import match, quotable
from feedgate.read.table import Header
from feedgate.results import Cause, FileFinding, rejection
from feedgate.words import folded, listed, nearest, quoted

_NAMES_COMPARED = 200  # looking for misspellings takes time by the square of this


class Choice(NamedTuple):
    feed: Feed
    by: str | None = None  # header or name
    sheet: str | None = None
    findings: Sequence[FileFinding] = ()


class _Fit(NamedTuple):
    feed: Feed
    matched: int
    missing: list[str]
    extra: list[str]
    misspelt: int  # how many of the missing have a near name among the extra

    @property
    def rank(self) -> tuple[bool, int, int, int]:
        differences = len(self.missing) + len(self.extra) - self.misspelt
        return not self.matched + self.misspelt, differences, -self.matched, -self.misspelt

    @property
    def resembles(self) -> bool:
        """Enough to be worth a word, if it is not read."""
        near = self.matched + self.misspelt
        return self.holds or (near > 1 and 2 * near >= self.matched + len(self.missing))

    @property
    def holds(self) -> bool:
        """One column may be missing or misspelt, if most of the header is the feed's."""
        if not self.missing:
            return self.matched > 0
        return len(self.missing) == 1 and self.matched + self.misspelt > len(self.extra) - self.misspelt


class Detector:
    def __init__(self, feeds: Sequence[Feed]) -> None:
        self._feeds = feeds
        self._secret = next((feed.contract for feed in feeds if feed.contract.has_secrets), None)
        self._fits: dict[tuple[str, tuple[str, ...]], _Fit] = {}
        alike = defaultdict(list)
        for feed in feeds:
            file, fixed = feed.contract.file, any(column.width for column in feed.contract.columns.values())
            alike[file.encoding, file.separator, file.records, fixed and feed.name].append(feed)
        self._groups = [(_any_of(own), own) for own in alike.values()]

    def choose(self, name: str, headers: Callable[[Contract], Sequence[Header]]) -> list[Choice]:
        """Several, where a workbook's sheets are of different feeds."""
        claimants = {feed.name: feed for feed in self._feeds if _claims(feed.contract, name)}
        if len(claimants) == 1:
            return [Choice(feed, "name") for feed in claimants.values()]
        fits: dict[str | None, list[_Fit]] = defaultdict(list)
        sheets: dict[str | None, Header] = {}
        for contract, feeds in self._groups:
            if feeds := [feed for feed in feeds if not claimants or feed.name in claimants]:
                for header in headers(contract):
                    sheets[header.sheet] = header
                    fits[header.sheet] += [self._fit(feed, tuple(header.names)) for feed in feeds]
        best = {sheet: _closest(own) for sheet, own in fits.items()}
        ranked = sorted(best, key=lambda sheet: (sheets[sheet].hidden, best[sheet][0].rank))
        chosen: dict[str, str | None] = {}
        for sheet in sorted(ranked, key=lambda sheet: not sheets[sheet].has_rows):
            if best[sheet][0].holds and not best[sheet][1:]:
                chosen.setdefault(best[sheet][0].feed.name, sheet)
        if not chosen:
            nearest_sheet = min(ranked, key=lambda sheet: best[sheet][0].rank, default=None)
            problem, fix = self._difference(best.get(nearest_sheet, []))
            return [Choice(NO_FEED, None, nearest_sheet, [rejection("unknown_feed", problem, fix)])]
        read = [sheet for sheet in sheets if sheet in chosen.values()]
        widths = {len(sheets[sheet].names) for sheet in read}
        doubts = [
            FileFinding(
                Cause("unread_sheet", f"The sheet {quoted(sheet)} was not read. {why[0]}", why[1], level="warning")
            )
            for sheet, header in sheets.items()
            if sheet and sheet not in read and (why := self._why_unread(header, best[sheet], chosen, widths))
        ]
        return [Choice(best[sheet][0].feed, "header", sheet, doubts) for sheet in read]

    def _why_unread(
        self, header: Header, fits: Sequence[_Fit], chosen: Mapping[str, str | None], widths: Collection[int]
    ) -> tuple[str, str] | None:
        """The problem and the fix, if the sheet may hold rows of some feed."""
        fit, fix = fits[0], "If its rows belong with another sheet's, put them all in one sheet."
        if not header.has_rows:
            return None
        if fit.holds and not fits[1:]:
            return f"It fits {fit.feed.name}, which was read from {quoted(chosen[fit.feed.name] or '')}.", fix
        if fit.resembles:
            return self._difference(fits)
        if len(header.names) in widths and not any(header.names):
            return "It has no header, and may carry on from another sheet.", fix
        return None

    def _fit(self, feed: Feed, names: tuple[str, ...]) -> _Fit:
        if (feed.name, names) not in self._fits:
            # A name that stands twice is its feed's fault to report.
            distinct = list({folded(name): name for name in names if name}.values())
            matched = match(distinct, range(len(distinct)), feed.contract)
            taken = set(matched.values())
            extra = [name for position, name in enumerate(distinct) if position not in taken]
            missing = [name for name, own in feed.contract.columns.items() if name not in matched and not own.optional]
            near = {nearest(name, extra[:_NAMES_COMPARED], cutoff=0.75) for name in missing[:_NAMES_COMPARED]}
            self._fits[feed.name, names] = _Fit(feed, len(matched), missing, extra, len(near - {None}))
        return self._fits[feed.name, names]

    def _difference(self, fits: Sequence[_Fit]) -> tuple[str, str]:
        fix = "Name the columns as they are in the feed that this file is meant to be."
        if not fits or not fits[0].matched + fits[0].misspelt:
            feeds = listed([feed.name for feed in self._feeds], "or")
            problem = f"No header in the file names any column of {feeds}."
            if not fits or not fits[0].extra or self._secret:
                return problem, fix
            return f"{problem} The nearest is {self._described(fits[0])}", fix
        if fits[1:] and all(fit.holds for fit in fits):
            problem = f"The header fits {listed([fit.feed.name for fit in fits])} equally well."
            lacks = [f"{quoted(fit.missing[0])} for {fit.feed.name}" for fit in fits if fit.missing]
            advice = f"Add the column that tells them apart: {listed(lacks, 'or')}." if lacks else ""
            return problem, advice or "Have the feed named, with --feed or with `file_names` in its contract."
        told = " As near is ".join(self._described(fit) for fit in fits[:3])
        return f"The header fits no feed. The nearest is {told}", fix

    def _described(self, fit: _Fit) -> str:
        differences = [f"lacks {listed([quoted(name) for name in fit.missing])}"] if fit.missing else []
        # With so little in common, the line may be a row, and any of its cells sensitive.
        if fit.extra and not (self._secret and fit.matched < 2):
            names = [quoted(quotable(name, self._secret) if self._secret else name) for name in fit.extra]
            differences.append(f"has {listed(names)}, which that feed does not")
        return f"{fit.feed.name}, but the file {', and '.join(differences)}." if differences else f"{fit.feed.name}."


def _closest(fits: Sequence[_Fit]) -> list[_Fit]:
    best = min(fit.rank for fit in fits)
    return [fit for fit in fits if fit.rank == best]


def _claims(contract: Contract, name: str) -> bool:
    path = folded(name).removesuffix(".gz")
    patterns = [folded(pattern).replace("[", "[[]").removesuffix(".gz") for pattern in contract.file_names]
    return any(fnmatchcase("/".join(path.split("/")[-1 - own.count("/") :]), own) for own in patterns)


def _any_of(feeds: Sequence[Feed]) -> Contract:
    """A contract by which to find the header of any of these feeds, which are all written alike."""
    first = feeds[0].contract
    if any(column.width for column in first.columns.values()):
        return first
    names = (text for feed in feeds for name, own in feed.contract.columns.items() for text in (name, *own.aliases))
    file = File(encoding=first.file.encoding, separator=first.file.separator, records=first.file.records)
    return Contract(
        {name: Column(optional=True) for name in {folded(name): name for name in names}.values()}, file=file
    )
