"""A contract's own messages, with cells filled in."""

import re

import polars as pl

from feedgate import steps
from feedgate.contract.model import Contract
from feedgate.contract.origin import Invalid
from feedgate.masks import mask
from feedgate.words import quoted, suggestion


def shown(name: str, contract: Contract) -> pl.Expr:
    """A cell as a message may show it."""
    cell = pl.col(steps.sent(name)).fill_null("")
    return mask(cell) if contract.columns[name].sensitive else cell


def template(message: str | None, contract: Contract, own: str | None = None) -> pl.Expr | None:
    if message is None:
        return None
    names = {name: name for name in contract.columns} | ({"value": own} if own else {})
    pieces = []
    for index, piece in enumerate(re.split(r"\$\{([^}]*)\}", message)):
        if index % 2 and piece not in names:
            raise Invalid(f"Unknown column {quoted(piece)}. {suggestion(piece, names)}")
        pieces.append(shown(names[piece], contract) if index % 2 else pl.lit(piece))
    return pl.concat_str(pieces)
