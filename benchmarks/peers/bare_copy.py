"""CSV to Parquet with no checks at all, which is the floor: bare_copy.py FILE COPY.parquet"""

import sys

import polars as pl

pl.scan_csv(sys.argv[1], infer_schema=False).sink_parquet(sys.argv[2], compression="snappy")
