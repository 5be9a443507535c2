"""The benchmark's files: 14 mixed columns of orders, and the shapes that are hard on a reader.

orders.py SHAPE ROWS FILE writes one. With no arguments, it lists the shapes.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

COUNTRIES = ["GB", "NO", "NA", "DE", "FR", "US", "JP", "BR"]
STATUSES = ["open", "paid", "shipped", "returned"]
SURNAMES = ["Okafor", "Lindqvist", "O'Brien", "Tanaka", "Smith-Jones", "Kowalski", "Ali", "Ferreira"]
ACCENTED = ["Müller", "Sørensen", "Nguyễn", "田中", "Иванова", "Çelik", "Παππάς", "Núñez"]
NOTES = ["", "leave at the door", "", "call before delivery", "gift wrap please", "", "second attempt"]
FAULTS = {
    "quantity": "many",
    "country": "XX",
    "email": "nobody",
    "ordered": "2026-02-30",
    "price": "-5.00",
    "surname": "",
    "shipped": "2019-01-01",
    "postcode": "far too long to be one",
}

ROW = pl.int_range(pl.len(), dtype=pl.Int64)


def draw(seed: int, below: int) -> pl.Expr:
    """Integers that look random and, unlike Polars' hash, are the same in every version."""
    mixed = (ROW + seed * 7919) * 48271 % 2147483647
    return (mixed * mixed % 2147483629 * 16807 % 2147483647) % below


def pick(seed: int, values: list[str]) -> pl.Expr:
    return pl.lit(pl.Series(values)).gather(draw(seed, len(values)))


def padded(number: pl.Expr, width: int) -> pl.Expr:
    return number.cast(pl.String).str.zfill(width)


def orders(rows: int, bad_one_in: int = 100) -> pl.DataFrame:
    ordered = pl.date(2024, 1, 1) + pl.duration(days=draw(1, 900))
    clean = pl.DataFrame({"row": pl.int_range(rows, eager=True)}).select(
        order_id="S" + padded(ROW, 8),
        customer_id=draw(2, 900_000) + 1,
        surname=pick(3, SURNAMES),
        email=pl.format("user{}@example.org", draw(4, 3_000_000)),
        country=pick(5, COUNTRIES),
        postcode=pl.format("AB{} {}CD", draw(6, 99), draw(7, 9)),
        status=pick(8, STATUSES),
        quantity=draw(9, 1000) + 1,
        price=pl.format("{}.{}", draw(10, 5000), padded(draw(11, 100), 2)),
        weight=pl.format("{}.{}", draw(12, 90), padded(draw(13, 1000), 3)),
        ordered=ordered,
        shipped=ordered + pl.duration(days=draw(14, 20)),
        gift=pick(15, ["true", "false"]),
        note=pick(16, NOTES),
    )
    return clean.cast(pl.String).with_columns(
        pl.when((draw(17, bad_one_in) == 0) & (draw(18, len(FAULTS)) == index))
        .then(pl.lit(value))
        .otherwise(name)
        .alias(name)
        for index, (name, value) in enumerate(FAULTS.items())
    )


def write(frame: pl.DataFrame, path: Path) -> None:
    frame.write_csv(path, quote_style="never")


def write_wide(rows: int, path: Path) -> None:
    """500 columns: the 14, and copies of them. The contract, written beside the file, checks every one."""
    frame = orders(rows * 14 // 500)
    copies = {f"{frame.columns[n % 14]}_{n}": frame.columns[n % 14] for n in range(14, 500)}
    write(frame.with_columns(pl.col(source).alias(name) for name, source in copies.items()), path)
    contract = Path(__file__).with_suffix(".yaml").read_text()
    checks = dict(line.strip().split(":", 1) for line in contract.splitlines() if line.startswith("  "))
    more = "".join(f"  {name}: {checks[source]}\n" for name, source in copies.items())
    path.with_suffix(".yaml").write_text(contract.replace("rules:", f"{more}rules:"))


def accented(rows: int) -> pl.DataFrame:
    return orders(rows).with_columns(pl.col("surname").replace(SURNAMES, ACCENTED))


def european(rows: int) -> pl.DataFrame:
    return orders(rows).with_columns(
        pl.col("price", "weight").str.replace(".", ",", literal=True),
        pl.col("ordered", "shipped").str.replace("(.*)-(.*)-(.*)", "$3.$2.$1"),
        pl.col("gift").str.to_uppercase(),
    )


def write_short(rows: int, path: Path) -> None:
    frame = orders(rows)
    with path.open("wb") as file:
        frame.clear().write_csv(file)
        frame.drop("gift").write_csv(file, include_header=False, quote_style="never")


SHAPES: dict[str, Callable[[int, Path], None]] = {
    "plain": lambda rows, path: write(orders(rows), path),
    "shuffled": lambda rows, path: write(orders(rows).sort(draw(19, 2**30)), path),
    "quoted": lambda rows, path: orders(rows).write_csv(path, quote_style="always"),
    "wide": write_wide,
    "non-ascii": lambda rows, path: write(accented(rows), path),
    "inch-marks": lambda rows, path: write(orders(rows).with_columns(note=pl.lit('5" nail')), path),
    "all-bad": lambda rows, path: write(orders(rows, bad_one_in=1), path),
    "all-short": write_short,
    "all-repeated": lambda rows, path: write(orders(rows).with_columns(order_id="S" + padded(ROW // 2, 8)), path),
    "some-repeated": lambda rows, path: write(
        orders(rows).with_columns(order_id="S" + padded(ROW * 199 // 200, 8)), path
    ),
    "line-breaks": lambda rows, path: orders(rows).with_columns(note=pl.lit("ring twice\nthen wait")).write_csv(path),
    "some-quoted": lambda rows, path: (
        orders(rows)
        .with_columns(pl.col("note").replace({"gift wrap please": "gift wrap, please", "": None}))
        .write_csv(path)
    ),
    "padded": lambda rows, path: write(orders(rows).with_columns(pl.col("surname").str.pad_end(12)), path),
    "european": lambda rows, path: european(rows).write_csv(
        path, separator=";", line_terminator="\r\n", quote_style="never"
    ),
}

if __name__ == "__main__":
    if sys.argv[1:]:
        SHAPES[sys.argv[1]](int(sys.argv[2]), Path(sys.argv[3]))
    else:
        print(*SHAPES)
