"""The columns and the numbering that a file's blocks, so far, call for."""

from feedgate.contract.model import Contract
from feedgate.read.json import faults
from feedgate.read.json.blocks import Block
from feedgate.read.naming import refuse_too_wide
from feedgate.read.table import Refused
from feedgate.results import rejection
from feedgate.words import folded

# Records that share few keys make a table far larger than their file.
FREE_CELLS = 20_000_000
CELLS_PER_BYTE = 20


class Survey:
    def __init__(self, size: int, contract: Contract) -> None:
        self._listed = contract.columns
        self._most_cells = max(FREE_CELLS, CELLS_PER_BYTE * size)
        self._filled: dict[str, bool] = {}
        self._last_line = 0
        self.lined = True  # no two records start on one line
        self.records = 0

    def add(self, block: Block) -> None:
        for name, parts in block.parsed.columns.items():
            self._filled[name] = self._filled.get(name) or bool(parts)
        if (starts := block.parsed.starts).len():
            self.lined = self.lined and block.line + starts[0] > self._last_line and not (starts.diff() == 0).any()
            self._last_line = block.line + starts[-1]
            self.records += starts.len()
        refuse_too_wide(len(self._filled), faults.IDS_AS_KEYS)
        if len(self._filled) * self.records > self._most_cells:
            problem = "The records share so few of their names that a table of them would be vast, and nearly empty."
            raise Refused(rejection("unreadable", problem, faults.IDS_AS_KEYS))

    @property
    def names(self) -> list[str]:
        """A key that holds an object in some records and nothing in the others is no column."""
        parents = {name[:n] for name in self._filled if "." in name for n, sign in enumerate(name) if sign == "."}
        names = []
        for name, filled in self._filled.items():
            if filled:
                names.append(name)
            elif name not in parents:
                # An object that is null in every record leaves the contract's columns within it empty, not missing.
                within = [own for own in self._listed if folded(own).startswith(folded(name) + ".")]
                names += [name] * (not within or name in self._listed) + within
        return list(dict.fromkeys(names))
