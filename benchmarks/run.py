"""Time feedgate beside its peers, as whole processes, and print Markdown tables. Needs the `benchmarks` extra."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CONTRACT = HERE / "orders.yaml"
PROGRAMS = Path(sys.executable).parent
# Without compiled bytecode, imports take up to three times as long.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

Command = list[str | Path]


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    accepted: int | None


def once(command: Command) -> Timing:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, env=ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = json.loads(output.read() or "null")
    if process.returncode not in (0, 1) or (process.returncode and not printed):
        sys.exit(f"Failed: {command}")
    accepted = printed.get("rows", {}).get("accepted") if isinstance(printed, dict) else printed
    return Timing(seconds, usage.ru_maxrss / 1024, accepted)


def timed(commands: Mapping[str, Command], runs: int) -> dict[str, Timing]:
    """Medians. The commands take turns, after a round that warms the caches and is not counted."""
    rounds = []
    for _ in range(runs + 1):
        os.sync()
        rounds.append({name: once(command) for name, command in commands.items()})
    return {
        name: Timing(
            statistics.median(timings[name].seconds for timings in rounds[1:]),
            statistics.median(timings[name].megabytes for timings in rounds[1:]),
            rounds[0][name].accepted,
        )
        for name in commands
    }


def show(title: str, timings: Mapping[str, Timing]) -> None:
    print(f"\n{title}\n\n| | seconds | peak MB | rows accepted |\n|---|---|---|---|")
    for name, (seconds, megabytes, accepted) in timings.items():
        print(
            f"| {name} | {seconds:.2f} | {megabytes:,.0f} | {'' if accepted is None else f'{accepted:,}'} |", flush=True
        )


def made(shape: str, rows: int, folder: Path) -> Path:
    path = folder / f"{shape}-{rows}.csv"
    if not path.exists():
        # In a process of its own: on Linux, a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, HERE / "orders.py", shape, str(rows), path], check=True)
    return path


def feedgate(file: Path, out: Path | None, contract: Path = CONTRACT) -> Command:
    return [PROGRAMS / "feedgate", "check", file, "--contract", contract, "--json", *(["--out", out] if out else [])]


def frictionless(file: Path) -> Command:
    schema = HERE / "peers/frictionless.json"
    options = ["--trusted", "--json", "--limit-errors", "1000000"]
    return [PROGRAMS / "frictionless", "validate", file, "--schema", schema, *options]


def tools(file: Path, out: Path | None) -> dict[str, Command]:
    def peer(script: str) -> Command:
        return [sys.executable, HERE / "peers" / script, file, *([out.with_suffix(".parquet")] if out else [])]

    return {
        "feedgate command": feedgate(file, out),
        "feedgate in Python": [sys.executable, HERE / "with_feedgate.py", file, CONTRACT, *([out] if out else [])],
        "dataframely": peer("with_dataframely.py"),
        "pandera": peer("with_pandera.py"),
        "dataframely, lean": ["env", "LEAN=1", *peer("with_dataframely.py")],
        "pandera, lean": ["env", "LEAN=1", *peer("with_pandera.py")],
        "DuckDB, lean": peer("with_duckdb.py"),
        **({"bare Polars copy": peer("bare_copy.py")} if out else {}),
    }


def peers(rows: int, runs: int, folder: Path) -> None:
    file = made("plain", rows, folder)
    show(f"Check only: {rows:,} rows, {file.stat().st_size / 1e6:,.0f} MB", timed(tools(file, None), runs))
    show("Check and write Parquet", timed(tools(file, folder / "out"), runs))
    tenth = made("plain", rows // 10, folder)
    show(f"{rows // 10:,} rows", timed({"feedgate": feedgate(tenth, None), "frictionless": frictionless(tenth)}, 1))


def small(_: int, runs: int, folder: Path) -> None:
    file = made("plain", 100, folder)
    others = {"feedgate command, with --out": feedgate(file, folder / "out"), "frictionless": frictionless(file)}
    show("100 rows", timed(tools(file, None) | others, runs * 3))


def shapes(rows: int, runs: int, folder: Path) -> None:
    names = subprocess.run(
        [sys.executable, HERE / "orders.py"], capture_output=True, text=True, check=True
    ).stdout.split()
    files = {name: made(name, rows, folder) for name in names}
    contracts = {name: file.with_suffix(".yaml") if name == "wide" else CONTRACT for name, file in files.items()}
    both = [
        timed({name: feedgate(file, out, contracts[name]) for name, file in files.items()}, runs)
        for out in (None, folder / "out")
    ]
    print("\nTime for each byte, as a multiple of the plain file's\n")
    print("| file | MB | check only | check and write | peak MB |\n|---|---|---|---|---|")
    sizes = {name: file.stat().st_size for name, file in files.items()}
    for name, size in sizes.items():
        costs = [f"{own[name].seconds / size / (own['plain'].seconds / sizes['plain']):.1f}" for own in both]
        print(f"| {name} | {size / 1e6:,.0f} | {' | '.join(costs)} | {max(own[name].megabytes for own in both):,.0f} |")


def growth(rows: int, runs: int, folder: Path) -> None:
    files = {f"{count:,} rows": made("plain", count, folder) for count in (rows // 2, rows, rows * 4)}
    show(
        "Check and write, by size", timed({name: feedgate(file, folder / "out") for name, file in files.items()}, runs)
    )


def main() -> None:
    parts = {part.__name__: part for part in (peers, small, shapes, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the generated files here, for another run")
    options = parser.parse_args()
    folder = options.keep or Path(tempfile.mkdtemp())
    folder.mkdir(exist_ok=True)
    try:
        for name in options.parts or parts:
            parts[name](options.rows, options.runs, folder)
    finally:
        if not options.keep:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
