"""Time feedgate beside its peers, as whole processes, and print Markdown tables. Needs the `benchmarks` extra."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from formats import flat, formats, many, references
from timing import CONTRACT, HERE, Command, feedgate, frictionless, made, show, timed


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
    parts = {part.__name__: part for part in (peers, small, shapes, growth, formats, flat, many, references)}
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
