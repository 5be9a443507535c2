"""The checks of orders.yaml in dataframely, lazily: with_dataframely.py FILE [ACCEPTED.parquet]"""

import sys

import dataframely as dy
import polars as pl
from frames import cast_date, scan


class Orders(dy.Schema):
    order_id = dy.String(primary_key=True, regex=r"^S[0-9]{8}$")
    customer_id = dy.Int64(nullable=False, min=1)
    surname = dy.String(nullable=False, max_length=40)
    email = dy.String(nullable=True, regex=r"^[^@ ]+@[^@ ]+\.[a-z]+$")
    country = dy.Enum(["GB", "NO", "NA", "DE", "FR", "US", "JP", "BR"], nullable=False)
    postcode = dy.String(nullable=True, max_length=10)
    status = dy.Enum(["open", "paid", "shipped", "returned"], nullable=True)
    quantity = dy.Int64(nullable=True, min=1, max=1000)
    price = dy.Decimal(38, 2, nullable=True, min=0)
    weight = dy.Float64(nullable=True, min=0)
    ordered = dy.Date(nullable=False)
    shipped = dy.Date(nullable=True)
    gift = dy.Bool(nullable=True)
    note = dy.String(nullable=True, max_length=200)

    @dy.rule()
    def ships_after_order(cls) -> pl.Expr:
        return pl.col("shipped") >= pl.col("ordered")


good, failures = Orders.filter(scan(sys.argv[1]).with_columns(cast_date("ordered", "shipped")), cast=True)
if sys.argv[2:]:
    good.sink_parquet(sys.argv[2], compression="snappy")
    print(pl.scan_parquet(sys.argv[2]).select(pl.len()).collect().item())
else:
    print(good.select(pl.len()).collect(engine="streaming").item())
