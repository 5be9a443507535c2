"""The checks of orders.yaml in pandera's Polars back end: with_pandera.py FILE [ACCEPTED.parquet]"""

import sys

import pandera.polars as pa
import polars as pl
from frames import LEAN, scan

Check, Column = pa.Check, pa.Column
schema = pa.DataFrameSchema(
    {
        "order_id": Column(str, Check.str_matches(r"^S[0-9]{8}$"), unique=True),
        "customer_id": Column(int, Check.ge(1)),
        "surname": Column(str, Check.str_length(max_value=40)),
        "email": Column(str, Check.str_matches(r"^[^@ ]+@[^@ ]+\.[a-z]+$"), nullable=True),
        "country": Column(str, Check.isin(["GB", "NO", "NA", "DE", "FR", "US", "JP", "BR"])),
        "postcode": Column(str, Check.str_length(max_value=10), nullable=True),
        "status": Column(str, Check.isin(["open", "paid", "shipped", "returned"]), nullable=True),
        # pandera's own coercion fails the whole frame, so Polars casts, and a failed cast is caught as an empty cell.
        "quantity": Column(int, Check.in_range(1, 1000)),
        "price": Column(pl.Decimal(38, 2), Check.ge(0)),
        "weight": Column(float, Check.ge(0)),
        "ordered": Column(pl.Date),
        "shipped": Column(pl.Date),
        "gift": Column(bool),
        "note": Column(str, Check.str_length(max_value=200), nullable=True),
    },
    checks=Check(lambda data: data.lazyframe.select(pl.col("shipped") >= pl.col("ordered"))),
    drop_invalid_rows=LEAN,
)

rows = scan(sys.argv[1]).with_columns(
    pl.col("customer_id", "quantity").cast(pl.Int64, strict=False),
    pl.col("price").cast(pl.Decimal(38, 2), strict=False),
    pl.col("weight").cast(pl.Float64, strict=False),
)
frame = rows.collect()
try:
    good = schema.validate(frame, lazy=True)
except pa.errors.SchemaErrors as errors:
    failed = errors.failure_cases["index"].drop_nulls().cast(pl.UInt32)
    good = frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(failed.implode()))
if sys.argv[2:]:
    good.write_parquet(sys.argv[2], compression="snappy")
print(good.height)
