"""A file that a contract names for its references. It goes through the gate too, so both sides are read alike."""

from contextlib import closing
from pathlib import Path

from feedgate.contract.model import Column, Contract, Limits, Reference
from feedgate.contract.origin import Invalid, Origin
from feedgate.errors import FeedgateError, attempting
from feedgate.gate.references import Keys, keys_of
from feedgate.gate.run import Wanted, check_table, finish
from feedgate.read.opening import Opened
from feedgate.rules.plan import compile_plan
from feedgate.spool import Spool


def lookup_keys(path: Path, reference: Reference, referring: Contract) -> Keys:
    columns = {
        name: Column(
            type=own.type, trim=own.trim, normalise=own.normalise, timezone=own.timezone, sensitive=own.sensitive
        )
        for name, own in zip(reference.to, (referring.columns[name] for name in reference.columns), strict=True)
    }
    contract = Contract(columns, extra_columns="drop", limits=Limits(min_rows=0))
    plan = compile_plan(contract, Origin(None, b""))._replace(offers=(reference.to,))
    try:
        with closing(Spool()) as spool, attempting(f"read {path}"):
            table = Opened(path, path.name, spool).table(contract)
            checked = check_table(path.name, table, contract, plan, spool, Wanted(False, False, False), lambda _: None)
            outcome = finish(checked).outcome
            for tally in outcome.findings:
                if tally.cause.level == "error":
                    place = f", {outcome.unit} {tally.lines[0]}" if tally.lines else ""
                    raise Invalid(f"{reference.file}{place}: {tally.cause.problem}")
            return keys_of(checked, reference.to, rejected=False)
    except FeedgateError as error:
        raise Invalid(f"{error}.") from error
