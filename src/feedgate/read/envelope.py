"""The names by which JSON and XML tell an export's records from the facts that surround them."""

from feedgate.words import loose

SCHEMAS = ("schema", "tablestructure")
_ENDINGS = ("header", "hdr", "meta", "metadata", "trailer", "footer", "summary")
_FACTS = (
    "head",
    "info",
    "exportinfo",
    "fileinfo",
    "generated",
    "created",
    "sender",
    "senders",
    "control",
    "count",
    "links",
)
_HOLDERS = ("data", "records", "rows", "results")
_LISTS = ("items", "entries", "list", "value", "values")


def is_facts(name: str) -> bool:
    """It tells of the export itself."""
    return loose(name) in (*_FACTS, *SCHEMAS) or loose(name).endswith(_ENDINGS)


def is_holder(name: str) -> bool:
    """It holds the records, wherever it stands."""
    return loose(name) in _HOLDERS


def may_be_holder(name: str) -> bool:
    """A record may have a list of this name too, as an order has its items."""
    return loose(name) in (*_HOLDERS, *_LISTS)
