"""The `feedgate` command."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from feedgate import __version__
from feedgate.cli import check, convert, schema, stopping
from feedgate.cli.console import COULD_NOT_RUN, complain
from feedgate.errors import FeedgateError


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="feedgate", description="A data-quality gate for files that other people send.")
    top.add_argument("--version", action="version", version=f"feedgate {__version__}")
    commands = top.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (check, convert, schema):
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(command=module.command, parser=command)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    known, _ = parser().parse_known_args(arguments or ["--help"])
    # A command's own parser lets files stand on both sides of its options.
    options = known.parser.parse_intermixed_args(arguments[1:])
    try:
        status: int = options.command(options)
        return status
    except BaseException as error:  # a panic in Polars is no Exception
        if stopping.was_asked() or isinstance(error, KeyboardInterrupt):
            complain("Stopped.")
        elif isinstance(error, FeedgateError):
            complain(str(error))
        elif isinstance(error, OSError):
            if not isinstance(error, BrokenPipeError):  # a broken pipe means that the reader has gone
                complain(f"Could not print the result: {error.strerror or error}")
        elif os.environ.get("FEEDGATE_DEBUG"):
            raise
        else:
            # The error's own text may quote a sensitive cell.
            complain(f"An internal error ({type(error).__name__}) stopped the job. Set FEEDGATE_DEBUG=1 to see where.")
    return COULD_NOT_RUN


def run() -> NoReturn:
    stopping.listen()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Collecting during imports, and taking modules apart at exit, are a sixth of the time for a small file.
    gc.set_threshold(200_000)
    _reuse_memory()
    os._exit(main())


def _reuse_memory() -> None:
    """Left alone, both allocators hand each chunk's memory back to the system, at a tenth of the running time."""
    settings = "narenas:1,oversize_threshold:0,dirty_decay_ms:5000"
    os.environ.setdefault("_RJEM_MALLOC_CONF", settings)  # Polars reads this on import
    bytes(31 << 20)  # glibc keeps freed blocks up to the size of the largest that it has seen: see mallopt(3)
