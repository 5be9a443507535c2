"""Only load a file, and print the seconds that it took, imports apart: load.py READER FILE"""

import json
import sys
import time
from pathlib import Path

import fastexcel
import polars as pl
from lxml import etree
from python_calamine import CalamineWorkbook


def by_polars(path: Path) -> object:
    if path.suffix != ".txt":
        return {".json": pl.read_json, ".jsonl": pl.read_ndjson, ".parquet": pl.read_parquet}[path.suffix](path)
    widths, start, cells = json.loads(path.with_suffix(".widths").read_text()), 0, {}
    for name, width in widths.items():
        cells[name], start = pl.first().str.slice(start, width).str.strip_chars(" "), start + width
    return pl.scan_lines(path).select(**cells).collect()


def by_duckdb(path: Path) -> object:
    return duckdb.execute("CREATE TABLE loaded AS FROM read_json(?)", [str(path)])


READERS = {
    "Polars": by_polars,
    "DuckDB": by_duckdb,
    "lxml": etree.parse,
    "fastexcel": lambda path: fastexcel.read_excel(path).load_sheet(0).to_polars(),
    "calamine": lambda path: (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    ),
}

if sys.argv[1] == "DuckDB":
    import duckdb
began = time.perf_counter()
loaded = READERS[sys.argv[1]](Path(sys.argv[2]))
print(time.perf_counter() - began)
