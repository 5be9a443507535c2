"""Time commands as whole processes."""

import json
import os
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
    os.sync()  # or one command would pay for writing out what the last one left
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, env=ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    several = text.startswith(b'{"file"')  # feedgate prints a line for each file
    printed = [json.loads(line) for line in text.splitlines()] if several else json.loads(text or "null")
    if process.returncode not in (0, 1) or (process.returncode and not printed):
        sys.exit(f"Failed: {command}")
    accepted = (
        sum(own["rows"]["accepted"] for own in printed) if several else printed if isinstance(printed, int) else None
    )
    return Timing(seconds, usage.ru_maxrss / 1024, accepted)


def timed(commands: Mapping[str, Command], runs: int) -> dict[str, Timing]:
    """Medians. The commands take turns, after a round that warms the caches and is not counted."""
    rounds = [{name: once(command) for name, command in commands.items()} for _ in range(runs + 1)]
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
