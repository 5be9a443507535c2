"""A data-quality gate for files that other people send."""

from typing import TYPE_CHECKING, Any

from feedgate.errors import ContractError, FeedgateError

if TYPE_CHECKING:
    from feedgate.api import CheckResult, check, check_all

__version__ = "0.1.0"
__all__ = ["CheckResult", "ContractError", "FeedgateError", "check", "check_all"]


def __getattr__(name: str) -> Any:
    # Polars is most of the start-up time, and `feedgate --help` has no use for it.
    if name not in __all__:
        raise AttributeError(f"module 'feedgate' has no attribute {name!r}")
    from feedgate import api

    return getattr(api, name)
