"""The checks of orders.yaml in DuckDB's SQL: with_duckdb.py FILE [ACCEPTED.parquet]"""

import sys

import duckdb

GOOD = r"""
WITH typed AS (
    SELECT * REPLACE (
        try_cast(customer_id AS BIGINT) AS customer_id, try_cast(quantity AS BIGINT) AS quantity,
        try_cast(price AS DECIMAL(18, 2)) AS price, try_cast(weight AS DOUBLE) AS weight,
        try_cast(ordered AS DATE) AS ordered, try_cast(shipped AS DATE) AS shipped, try_cast(gift AS BOOL) AS gift)
    FROM read_csv($file, auto_detect = false, header = true, columns = $columns)
)
SELECT * FROM typed
WHERE regexp_full_match(order_id, 'S\d{8}') AND customer_id >= 1 AND length(surname) <= 40
  AND regexp_full_match(email, '[^@ ]+@[^@ ]+\.[a-z]+') AND length(postcode) <= 10
  AND country IN ('GB', 'NO', 'NA', 'DE', 'FR', 'US', 'JP', 'BR') AND status IN ('open', 'paid', 'shipped', 'returned')
  AND quantity BETWEEN 1 AND 1000 AND price >= 0 AND weight >= 0 AND shipped >= ordered AND gift IS NOT NULL
  AND coalesce(length(note), 0) <= 200
  AND order_id NOT IN (SELECT order_id FROM typed GROUP BY order_id HAVING count(*) > 1)
"""

with open(sys.argv[1]) as file:
    given = {"file": sys.argv[1], "columns": dict.fromkeys(file.readline().strip().split(","), "VARCHAR")}
# This optimiser of DuckDB 2.0.1 turns try_cast into a cast that fails.
duckdb.execute("SET disabled_optimizers = 'type_pushdown'")
duckdb.execute("SET enable_progress_bar = false")
if sys.argv[2:]:
    result = duckdb.execute(f"COPY ({GOOD}) TO $out (FORMAT parquet)", given | {"out": sys.argv[2]})
else:
    result = duckdb.execute(f"SELECT count(*) FROM ({GOOD})", given)
print(result.fetchall()[0][0])
