"""Only load a file, and print the seconds that it took, imports apart: load.py READER FILE"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any


def by_polars(pl: Any, path: Path) -> object:
    if path.suffix != ".txt":
        return {".json": pl.read_json, ".jsonl": pl.read_ndjson, ".parquet": pl.read_parquet}[path.suffix](path)
    widths, start, cells = json.loads(path.with_suffix(".widths").read_text()), 0, {}
    for name, width in widths.items():
        cells[name], start = pl.first().str.slice(start, width).str.strip_chars(" "), start + width
    return pl.scan_lines(path).select(**cells).collect()


def by_duckdb(duckdb: Any, path: Path) -> object:
    return duckdb.execute("CREATE TABLE loaded AS FROM read_json(?)", [str(path)])


def by_calamine(calamine: Any, path: Path) -> object:
    return calamine.load_workbook(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


# The modules that each needs, and its use of the first.
READERS = {
    "Polars": (["polars"], by_polars),
    "DuckDB": (["duckdb"], by_duckdb),
    "lxml": (["lxml.etree"], lambda etree, path: etree.parse(path)),
    "fastexcel": (["fastexcel", "polars"], lambda excel, path: excel.read_excel(path).load_sheet(0).to_polars()),
    "calamine": (["python_calamine"], by_calamine),
}

names, load = READERS[sys.argv[1]]
modules = [import_module(name) for name in names]
began = time.perf_counter()
loaded = load(modules[0], Path(sys.argv[2]))
print(time.perf_counter() - began)
