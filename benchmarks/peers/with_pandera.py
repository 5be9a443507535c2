"""The checks of orders.yaml in pandera's Polars back end: with_pandera.py FILE [ACCEPTED.parquet]

When lean, it only drops the rows that fail, and takes an empty number or date for a failed cast.
"""

import sys

import pandera.polars as pa
import polars as pl
from frames import LEAN, cast_date, scan

Check, Column = pa.Check, pa.Column
# pandera's own coercion fails every row for one bad value, so Polars casts, and pandera checks how that went.
casts = {
    "customer_id": pl.col("customer_id").cast(pl.Int64, strict=False),
    "quantity": pl.col("quantity").cast(pl.Int64, strict=False),
    "price": pl.col("price").cast(pl.Decimal(38, 2), strict=False),
    "weight": pl.col("weight").cast(pl.Float64, strict=False),
    "ordered": cast_date("ordered"),
    "shipped": cast_date("shipped"),
}
may_be_empty = [] if LEAN else ["quantity", "price", "weight", "shipped"]
flags = {f"{name}_cast": pl.col(name).is_null() | casts[name].is_not_null() for name in may_be_empty}
schema = pa.DataFrameSchema(
    {
        "order_id": Column(str, Check.str_matches(r"^S[0-9]{8}$"), unique=True),
        "customer_id": Column(int, Check.ge(1)),
        "surname": Column(str, Check.str_length(max_value=40)),
        "email": Column(str, Check.str_matches(r"^[^@ ]+@[^@ ]+\.[a-z]+$"), nullable=True),
        "country": Column(str, Check.isin(["GB", "NO", "NA", "DE", "FR", "US", "JP", "BR"])),
        "postcode": Column(str, Check.str_length(max_value=10), nullable=True),
        "status": Column(str, Check.isin(["open", "paid", "shipped", "returned"]), nullable=True),
        "quantity": Column(int, Check.in_range(1, 1000), nullable=not LEAN),
        "price": Column(pl.Decimal(38, 2), Check.ge(0), nullable=not LEAN),
        "weight": Column(float, Check.ge(0), nullable=not LEAN),
        "ordered": Column(pl.Date),
        "shipped": Column(pl.Date, nullable=not LEAN),
        "gift": Column(bool, nullable=True),
        "note": Column(str, Check.str_length(max_value=200), nullable=True),
        **{name: Column(bool, Check.eq(True)) for name in flags},
    },
    checks=Check(lambda data: data.lazyframe.select(pl.col("shipped") >= pl.col("ordered"))),
    drop_invalid_rows=LEAN,
)

frame = scan(sys.argv[1]).with_columns(**casts, **flags).collect()
try:
    good = schema.validate(frame, lazy=True)
except pa.errors.SchemaErrors as errors:
    failed = errors.failure_cases["index"].drop_nulls().cast(pl.UInt32)
    good = frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(failed.implode()))
if sys.argv[2:]:
    good.drop(flags).write_parquet(sys.argv[2], compression="snappy")
print(good.height)
