"""The benchmarks of other formats than CSV, and of sets of files."""

import statistics
import subprocess
import sys
from pathlib import Path

from timing import CONTRACT, ENVIRONMENT, HERE, Command, feedgate, frictionless, made, show, timed

# Each format's readers, and its rows as a share of --rows. An xls sheet can't hold more than 65,536.
FORMATS = {
    "parquet": (["Polars"], 1 / 2),
    "jsonl": (["Polars", "DuckDB"], 1 / 5),
    "json": (["Polars", "DuckDB"], 1 / 5),
    "xml": (["lxml"], 1 / 10),
    "txt": (["Polars"], 1 / 5),
    "xlsx": (["fastexcel", "calamine"], 1 / 25),
    "ods": (["fastexcel", "calamine"], 1 / 50),
    "xls": (["fastexcel", "calamine"], 1 / 80),
}


def saved(extension: str, rows: int, folder: Path) -> Path:
    path = folder / f"typed-{rows}.{extension}"
    if not path.exists():
        subprocess.run([sys.executable, HERE / "saved.py", str(rows), path], check=True)
    return path


def checking(file: Path) -> Command:
    return feedgate(file, None, file.with_suffix(".yaml") if file.suffix == ".txt" else CONTRACT)


def loading(reader: str, file: Path, runs: int) -> float:
    command = [sys.executable, HERE / "peers/load.py", reader, file]
    return statistics.median(float(subprocess.check_output(command, env=ENVIRONMENT)) for _ in range(runs))


def formats(rows: int, runs: int, folder: Path) -> None:
    print("\nOther formats, check only, in seconds\n")
    print("| format | rows | feedgate | peak MB | fastest reader alone | same rows from CSV | budget | frictionless |")
    print("|---|---|---|---|---|---|---|---|")
    for extension, (readers, share) in FORMATS.items():
        count = int(rows * share)
        file = saved(extension, count, folder)
        own, text = timed({"own": checking(file), "csv": checking(saved("csv", count, folder))}, runs).values()
        if own.accepted != text.accepted:
            sys.exit(f"{file} gave {own.accepted} rows, and CSV gave {text.accepted}.")
        alone, reader = min((loading(reader, file, runs), reader) for reader in readers)
        rival = f"{timed({'': frictionless(file)}, 1)[''].seconds:.1f}" if "calamine" in readers else ""
        print(
            f"| {extension} | {count:,} | {own.seconds:.2f} | {own.megabytes:,.0f} | {alone:.2f} ({reader}) "
            f"| {text.seconds:.2f} | {1.5 * alone + text.seconds:.2f} | {rival} |",
            flush=True,
        )


def flat(rows: int, runs: int, folder: Path) -> None:
    files = [
        saved(extension, count, folder) for extension in ("jsonl", "xml", "parquet") for count in (rows // 5, rows * 2)
    ]
    show("Check only, by size", timed({file.name: checking(file) for file in files}, 1))


def many(_: int, runs: int, folder: Path) -> None:
    header, *lines = made("plain", 100_000, folder).read_text().splitlines(keepends=True)
    files, contracts = folder / "many", HERE.parent / "examples/university/contracts"
    files.mkdir(exist_ok=True)
    for number in range(1000):
        (files / f"{number:04}.csv").write_text("".join([header, *lines[number * 100 : number * 100 + 100]]))
    feeds = folder / "feeds"
    feeds.mkdir(exist_ok=True)
    for path in (CONTRACT, *contracts.iterdir()):
        (feeds / path.name).write_bytes(path.read_bytes())
    commands = {
        "check only": feedgate(files, None),
        "with --out": feedgate(files, folder / "out"),
        "check only, picking among ten feeds": feedgate(files, None, feeds),
        "in Python": [sys.executable, HERE / "with_feedgate.py", files, CONTRACT],
    }
    show("1,000 files of 100 rows", timed(commands, min(runs, 3)))


def references(rows: int, runs: int, folder: Path) -> None:
    file, feeds, parents = made("plain", rows, folder), folder / "linked", folder / "customers.csv"
    feeds.mkdir(exist_ok=True)
    parents.write_text("id,name\n" + "".join(f"{number},x\n" for number in range(1, 900_001) if number % 1000))
    (feeds / "customers.yaml").write_text("key: id\ncolumns: {id: {type: integer}, name: {}}\n")
    (feeds / "orders.yaml").write_text(CONTRACT.read_text() + "references: [{columns: customer_id, feed: customers}]\n")
    commands = {"no reference": feedgate(file, None), "one reference": [*feedgate(file, None, feeds), parents]}
    show(f"{rows:,} orders that refer to 899,100 customers", timed(commands, runs))
