"""Check files against a contract, and say what their senders must fix."""

import argparse
import json
import os
import shutil
import sys
from collections import Counter
from contextlib import closing

from feedgate.cli.console import ALL_WELL, COULD_NOT_RUN, FALLS_SHORT, complain, progress
from feedgate.errors import FeedgateError

_TOTALS = {"passed": "passed", "partial": "partly accepted", "rejected": "rejected", None: "not checked"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit status: 0, all is well; 1, rows were quarantined or a file rejected; 2, the job could not run."
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a file, folder, zip archive or URL; - is standard input")
    add("--contract", metavar="PATH", help="a contract or a folder of them; without one, only the structure is checked")
    add("--feed", metavar="NAME", help="which of several contracts to use (default: each file's header decides)")
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the contract's, or else the header decides)")
    add("--out", metavar="DIR", help="write the rows, findings and reports to DIR/<file's stem>/")
    add("--format", choices=["parquet", "csv"], default="parquet", help="of the accepted rows (default: parquet)")
    add("--tag", action="store_true", help="add _delivery, _line and _warnings to the accepted rows")
    add("--encoding", metavar="NAME", help="such as windows-1252 (default: the contract's, or else UTF-8)")
    add("--json", action="store_true", help="print one JSON summary a line, and nothing else")


def command(options: argparse.Namespace) -> int:
    from feedgate.batch.checker import Checker
    from feedgate.report.terminal import as_text

    given = {name: getattr(options, name) for name in ("out", "format", "tag", "encoding", "sheet", "feed")}
    checker = Checker(options.contract, **given, keep=False)
    width = min(shutil.get_terminal_size((120, 24)).columns, 120)
    colour = sys.stdout is not None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    verdicts: Counter[str | None] = Counter()
    with closing(checker.results(options.files, progress)) as results:
        for result in results:
            if isinstance(result, FeedgateError):
                complain(str(result))
            elif options.json:
                print(json.dumps(result.run.outcome.summary()), flush=True)
            else:
                print("\n" * bool(verdicts) + as_text(result.run.outcome, width, colour), flush=True)
            verdicts[None if isinstance(result, FeedgateError) else result.run.outcome.verdict] += 1
    if verdicts.total() > 1 and not options.json:
        told = [f"{verdicts[verdict]:,} {words}" for verdict, words in _TOTALS.items() if verdicts[verdict]]
        print(f"\nIn all: {', '.join(told)}.", flush=True)
    return COULD_NOT_RUN if None in verdicts else ALL_WELL if set(verdicts) == {"passed"} else FALLS_SHORT
