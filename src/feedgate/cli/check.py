"""Check files against a contract, and say what their senders must fix."""

import argparse
import json
import os
import shutil
import sys

from feedgate.cli.console import ALL_WELL, COULD_NOT_RUN, FALLS_SHORT, complain, progress
from feedgate.errors import FeedgateError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit status: 0, all is well; 1, rows were quarantined or a file rejected; 2, the job could not run."
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a CSV file, gzipped or not; - is standard input")
    add("--contract", metavar="PATH", help="the YAML contract; without one, only the structure is checked")
    add("--out", metavar="DIR", help="write the rows, findings and reports to DIR/<file's stem>/")
    add("--format", choices=["parquet", "csv"], default="parquet", help="of the accepted rows (default: parquet)")
    add("--tag", action="store_true", help="add _delivery, _line and _warnings to the accepted rows")
    add("--encoding", metavar="NAME", help="such as windows-1252 (default: the contract's, or else UTF-8)")
    add("--json", action="store_true", help="print one JSON summary a line, and nothing else")


def command(options: argparse.Namespace) -> int:
    from feedgate.api import Checker
    from feedgate.report.terminal import as_text

    checker = Checker(options.contract, options.out, options.format, options.tag, options.encoding)
    checker.refuse_clashes(options.files)
    width = min(shutil.get_terminal_size((120, 24)).columns, 120)
    colour = sys.stdout is not None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    status = ALL_WELL
    for index, file in enumerate(options.files):
        try:
            with progress(file) as show:
                outcome = checker.outcome(file, show)
        except FeedgateError as error:
            complain(str(error))
            status = COULD_NOT_RUN
            continue
        if options.json:
            print(json.dumps(outcome.summary()), flush=True)
        else:
            print("\n" * bool(index) + as_text(outcome, width, colour), flush=True)
        status = max(status, ALL_WELL if outcome.verdict == "passed" else FALLS_SHORT)
    return status
