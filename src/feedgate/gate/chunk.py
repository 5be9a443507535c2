"""One chunk's way through the gate: cleanse, cast, check, and set the results aside."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from feedgate import steps
from feedgate.gate import casting
from feedgate.gate.casting import Typed, cast_all, emptied, read_usual
from feedgate.gate.checking import Columns, Failure, at_rows, entry, failures, findings_of, sifted
from feedgate.gate.cleanse import Changed, cleanse
from feedgate.gate.flaws import flawed_cells, with_flaws
from feedgate.gate.hashes import link_hashes
from feedgate.gate.job import CHANGES, FINDINGS, LINE, Job, Known, Part, among
from feedgate.masks import mask
from feedgate.read.grid import only
from feedgate.read.table import NULLED, Flaw, Place, Rows, Stray
from feedgate.results import Cause
from feedgate.spool import copied
from feedgate.steps import Cast

_FORETASTE = 1000  # rows
_RESCUES = pl.Schema({"line": pl.Int64, "rule": pl.String, "column": pl.String})


class Prepared(NamedTuple):
    columns: dict[str, pl.Series]  # line, and the three forms of each of the contract's columns
    changed: list[Changed]
    typed: Typed
    flawed: list[tuple[Flaw, pl.Series]]  # the rows that have each flaw


def prepare(rows: Rows, job: Job, known: Known) -> Prepared:
    cells, matched = rows.cells, job.binding.matched
    absent = pl.Series(dtype=pl.String).clear(cells.height if len(matched) < len(job.plan.casts) else 0)
    sent = {c.column: cells[str(matched[c.column])] if c.column in matched else absent for c in job.plan.casts}
    casts = job.plan.casts
    native = _native(rows, job)
    # A cell in its type's usual spelling needs no cleaning, and reading it so is work that has to be done anyway.
    strict = {
        cast.column: cast.read(known[cast.column], cast.column in native)
        for cast in casts
        if cast.read and (native[cast.column] is None if cast.column in native else cast.strict)
    }
    usual = dict(zip(strict, read_usual([(reading, sent[name]) for name, reading in strict.items()]), strict=True))
    if any(own.left.len() > max(10 * _FORETASTE, cells.height / 2) for own in usual.values()):
        # The first rows often settle how a column is read, and the rest then need no careful reading.
        learnt = prepare(only(rows, cells["line"] < cells["line"][_FORETASTE]), job, known).typed.known
        if job.readings(learnt) != job.readings(known):
            return prepare(rows, job, learnt)
    suspects = sifted(sent, job.plan) if cells.height >= casting.SAMPLED_FROM else {}
    unusual = {name: own.left for name, own in usual.items()} | {name: own.arg_true() for name, own in suspects.items()}
    texts, changed = cleanse(sent, job.plan, rows.traits, unusual)
    touched = {change.column for change in changed}
    nulled = sent.keys() if NULLED in rows.traits else {name for name, own in usual.items() if not own.left.len()}
    texts |= emptied(texts, [c for c in casts if c.missing or c.column in touched or c.column not in nulled])
    flawed = flawed_cells(rows, job)
    for flaw, own in flawed:
        if (cause := job.flaws[flaw]).level == "error" and cause.column:
            texts[cause.column] = texts[cause.column].clone().scatter(own, None)
    typed = cast_all(texts, casts, native, known, usual)
    as_sent = {steps.sent(name): text.alias(steps.sent(name)) for name, text in sent.items()}
    marks = {own.name: own for own in suspects.values()}
    return Prepared({"line": cells["line"], **as_sent, **typed.columns, **marks}, changed, typed, flawed)


def _native(rows: Rows, job: Job) -> dict[str, pl.Series | None]:
    """Where the source has typed cells as the contract does: which cells, or None for them all."""
    native: dict[str, pl.Series | None] = {}
    for cast in job.plan.casts:
        kinds = rows.typed.get(job.binding.matched.get(cast.column, -1)) if cast.read else None
        if isinstance(kinds, pl.Series) and (own := kinds.eq_missing(cast.kind)).any():
            cells = rows.cells[str(job.binding.matched[cast.column])]
            native[cast.column] = None if (own | cells.is_null()).all() else own
        elif isinstance(kinds, str) and kinds == cast.kind:
            native[cast.column] = None
    return native


def key_hash(names: Sequence[str]) -> pl.Expr:
    """Null where any of the cells is, since an empty cell equals nothing."""
    values = [pl.col(steps.value(name)) for name in names]
    whole = values[0] if len(values) == 1 else pl.struct(values)
    return pl.when(pl.all_horizontal(value.is_not_null() for value in values)).then(whole.hash())


def check_chunk(place: Place, rows: Rows, job: Job, known: Known) -> tuple[Part, pl.DataFrame | None]:
    """The accepted rows come apart from the rest, since the caller chooses where they are kept."""
    columns, changed, typed, flawed = prepare(rows, job, known)
    plan, cells = job.plan, rows.cells
    failed = [Failure(cast.causes[fault], own, cast.detail) for cast, fault, own in typed.faults]
    failed += failures(columns, plan.checks, plan)
    findings = findings_of(failed, columns, plan, job.causes) if failed else FINDINGS.to_frame()
    findings = with_flaws(findings, flawed, rows, columns, job)
    if job.table.heading.garbled:
        findings = findings.filter(~pl.col("value").str.contains("\ufffd").fill_null(False))
    for _, records in rows.doubts if plan.sensitive else ():
        findings = _concealed(findings, records["line"])
    for stray in rows.strays:
        findings = _explained(findings, stray, job)
    others = [_findings(cause, records, job) for cause, records in (*rows.unparsed, *rows.doubts) if records.height]
    findings = pl.concat([findings, *others]).sort("line", "cause")

    bad = findings.filter(job.is_error())["line"]
    is_bad = among(cells["line"], bad)
    bad_rows = is_bad.arg_true()
    quarantine = pl.concat([
        cells[bad_rows].select("line", raw=rows.raw) if job.keep else cells["line"].gather(bad_rows).to_frame(),
        *(records.select("line", "raw") if job.keep else records.select("line") for _, records in rows.unparsed),
    ]).sort("line")  # fmt: skip
    keyed = {steps.value(name) for unique in plan.uniques for name in unique.columns}
    frame = pl.DataFrame([columns[name] for name in ("line", *keyed)])
    keys = frame.select("line", *(key_hash(unique.columns).alias(str(n)) for n, unique in enumerate(plan.uniques)))
    left_out = rows.left_out if rows.left_out is not None else pl.DataFrame(schema={"line": pl.Int64, "raw": pl.String})
    counts: dict[tuple[str, str | None], int] = {(change.rule, change.column): change.rows.len() for change in changed}
    quarantined = job.spool.hold(quarantine.select("line"))
    accepted = lines = changes = None
    if job.keep:
        good = pl.DataFrame([columns[steps.value(c.column)] for c in plan.casts] + [cells[str(n)] for n in job.extra])
        good = good.filter(~is_bad) if bad.len() and good.width else good
        accepted = job.published(good, typed.known, NULLED in rows.traits)
        lines = (job.spool.hold_by_line(cells["line"].to_frame()), quarantined)
        changes = job.spool.hold(_lineage(changed, left_out, columns, job))
    unnamed = [position for position in job.binding.extra if not job.table.heading.names[position]]
    part = Part(
        place,
        typed.known,
        read=rows.records - rows.blank,
        blank=rows.blank,
        deleted=left_out.height,
        filled=frozenset(n for n in unnamed if (cells[str(n)].str.strip_chars() != "").any()),
        changed=counts | ({("leave_out", None): left_out.height} if left_out.height else {}),
        findings=job.spool.hold(findings),
        quarantine=quarantined,
        raws=(job.spool.hold(quarantine),) if job.keep else (),
        rescues=job.spool.hold(_rescues(changed, columns, job, typed.known)),
        keys=job.spool.hold_by_line(keys if plan.uniques else keys.clear()),
        runs=tuple(_run(unique.columns, columns) for unique in plan.uniques),
        linked=job.spool.hold_by_line(link_hashes(columns, plan.linked)),
        accepted=None,
        accepted_lines=lines,
        changes=changes,
        passed=cells.height - bad_rows.len(),
    )
    return part, accepted


def ascends(values: pl.Series) -> bool:
    return all((some.slice(1) > some.head(-1)).all() for some in (values.head(100), values))


def _run(names: Sequence[str], columns: Columns) -> pl.Series | None:
    values = columns[steps.value(names[0])].drop_nulls()
    if len(names) > 1 or not ascends(values):
        return None
    return copied((values.gather([0, -1]) if values.len() > 1 else values).to_frame()).to_series()


def _findings(cause: Cause, records: pl.DataFrame, job: Job) -> pl.DataFrame:
    """Findings about whole records. Where a feed has secrets, any part of such a record may be one."""
    value = pl.col("raw").str.head(80) if "raw" in records.columns else pl.lit(None, pl.String)
    return records.select(
        "line",
        cause=pl.lit(job.causes[cause], pl.UInt32),
        value=mask(value) if job.plan.sensitive else value,
        detail="detail",
        entry=pl.lit(None, pl.String),
    )


def _concealed(findings: pl.DataFrame, lines: pl.Series) -> pl.DataFrame:
    """A cell that has swallowed other rows holds their sensitive cells too."""
    sound = ~LINE.is_in(lines.implode())
    masks = (pl.when(sound).then(name).otherwise(mask(pl.col(name))) for name in ("value", "entry"))
    return findings.with_columns(*masks, pl.when(sound).then("detail"))


def _explained(findings: pl.DataFrame, stray: Stray, job: Job) -> pl.DataFrame:
    """That a line is a total or a note explains its empty cells and its label, so one finding stands for theirs."""
    value = pl.col("value").fill_null("").str.strip_chars('" \t')
    label = pl.col("label")
    marked = findings.join(stray.rows, "line", "left", maintain_order="left")
    explained = label.is_not_null() & ((value == "") | (value == label) | (value == mask(label)))
    refused = LINE.is_in(marked.filter(label.is_not_null() & job.is_error())["line"].implode())
    rows = stray.rows.select("line", raw="label", detail=pl.lit(None, pl.String))
    own = [_findings(stray.error, rows.filter(refused), job), _findings(stray.warning, rows.filter(~refused), job)]
    return pl.concat([marked.filter(~explained).drop("label"), *own])


def _lineage(changed: Sequence[Changed], left_out: pl.DataFrame, columns: Columns, job: Job) -> pl.DataFrame:
    frames = [CHANGES.to_frame()]
    for rule, column, rows, old, new in changed:
        cells = pl.DataFrame({"line": columns["line"].gather(rows), "entry": at_rows(columns, rows, entry(job.plan))})
        frames.append(cells.with_columns(column=pl.lit(column), rule=pl.lit(rule), old=old, new=new))
    if left_out.height:
        frames.append(left_out.select("line", rule=pl.lit("leave_out"), old="raw"))
    return pl.concat(frames, how="diagonal").sort("line", maintain_order=True) if frames[1:] else frames[0]


def _rescues(changed: Sequence[Changed], columns: Columns, job: Job, known: Known) -> pl.DataFrame:
    """The cells that failed their own checks before a change, and passed them after it."""
    frames = [_RESCUES.to_frame()]
    casts = {cast.column: cast for cast in job.plan.casts} if changed else {}
    for rule, column, rows, old, new in changed:
        wrong = _wrong(pl.concat([old.unique(), new.unique()]), casts[column], job, known).implode()
        lines = columns["line"].gather(rows.filter(old.is_in(wrong) & ~new.is_in(wrong)))
        frames.append(lines.to_frame().with_columns(rule=pl.lit(rule), column=pl.lit(column)))
    return pl.concat(frames)


def _wrong(texts: pl.Series, cast: Cast, job: Job, known: Known) -> pl.Series:
    checks = [c for c in job.plan.checks if c.own and c.reads == (cast.column,) and c.cause.level == "error"]
    given = {cast.column: texts}
    typed = cast_all(given | emptied(given, [cast]), [cast], {}, known, {}, learn=False)
    rows = [own for _, _, own in typed.faults] + [failure.rows for failure in failures(typed.columns, checks, job.plan)]
    return texts.gather(pl.concat(rows)) if rows else texts.clear()
