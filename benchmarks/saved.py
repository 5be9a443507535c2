"""The benchmark's orders in other formats: saved.py ROWS FILE, whose extension says which."""

import json
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
from orders import ACCENTED, SURNAMES, orders

TYPES = {"customer_id": pl.Int64, "quantity": pl.Int64, "weight": pl.Float64, "price": pl.Decimal(12, 2)}


def typed(rows: int) -> pl.DataFrame:
    """Faults that a typed column can't hold give way to ones that it can."""
    frame = orders(rows).with_columns(pl.col("quantity").replace("many", "0"))
    return frame.cast(TYPES).with_columns(
        pl.col("ordered", "shipped").str.to_date(strict=False),
        pl.col("gift") == "true",
        pl.col("surname").replace({SURNAMES[1]: ACCENTED[1], "": None}),
        pl.col("note").replace({"gift wrap please": "gift wrap & card \\ bow", "": None}),
    )


def write_lines(lines: pl.DataFrame, path: Path, before: str = "", after: str = "") -> None:
    with path.open("wb") as file:
        file.write(before.encode())
        file.flush()
        lines.write_csv(file, include_header=False, quote_style="never")
        file.write(after.encode())


def with_floats(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.cast({"price": pl.Float64})


def escaped(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.String).str.replace_all("&", "&amp;")


def write_xml(frame: pl.DataFrame, path: Path) -> None:
    cells = [pl.format(f"<{name}>{{}}</{name}>", escaped(name)).fill_null("") for name in frame.columns]
    write_lines(frame.select("  <order>" + pl.concat_str(cells) + "</order>"), path, "<orders>\n", "</orders>\n")


def write_fixed(frame: pl.DataFrame, path: Path) -> None:
    """The contract is written beside the file."""
    texts = frame.cast(pl.String).fill_null("")
    widths = {name: max(len(name), texts[name].str.len_chars().max()) + 1 for name in texts.columns}
    header = "".join(name.ljust(width) for name, width in widths.items()) + "\n"
    write_lines(texts.select(pl.concat_str(pl.col(n).str.pad_end(w) for n, w in widths.items())), path, header)
    contract = Path(__file__).with_name("orders.yaml").read_text()
    for name, width in widths.items():
        contract = contract.replace(f"{name + ':':<13}{{", f"{name}: {{width: {width}, ")
    path.with_suffix(".yaml").write_text(contract)
    path.with_suffix(".widths").write_text(json.dumps(widths))


def write_xlsx(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([frame.columns, *with_floats(frame).iter_rows()]):
            sheet.write_row(index, 0, row)


def write_xls(frame: pl.DataFrame, path: Path) -> None:
    import xlwt

    book = xlwt.Workbook()
    sheet, styles = book.add_sheet("Sheet1"), (xlwt.easyxf(), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    for index, row in enumerate([frame.columns, *with_floats(frame).iter_rows()]):
        for column, value in enumerate(row):
            if value is not None:
                sheet.write(index, column, value, styles[hasattr(value, "year")])
    book.save(path)


def write_ods(frame: pl.DataFrame, path: Path) -> None:
    def cell(name: str, dtype: pl.DataType) -> pl.Expr:
        kind = "float" if dtype.is_numeric() else {pl.Date: "date", pl.Boolean: "boolean"}.get(dtype, "string")
        key = "value" if kind == "float" else f"{kind}-value"
        value = pl.lit("") if kind == "string" else pl.format(f' office:{key}="{{}}"', escaped(name))
        form = f'<table:table-cell office:value-type="{kind}"{{}}><text:p>{{}}</text:p></table:table-cell>'
        return pl.format(form, value, escaped(name)).fill_null("<table:table-cell/>")

    def rows(own: pl.DataFrame) -> str:
        cells = pl.concat_str(cell(name, dtype) for name, dtype in own.schema.items())
        return own.select(("<table:table-row>" + cells + "</table:table-row>").str.join("")).item()

    space, media = "urn:oasis:names:tc:opendocument:xmlns", "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    header = pl.DataFrame({name: [escape(name)] for name in frame.columns})
    table = f'<table:table table:name="Sheet1">{rows(header)}{rows(frame)}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{part}" manifest:media-type="{kind}"/>'
        for part, kind in (("/", media), ("content.xml", "text/xml"))
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", media, zipfile.ZIP_STORED)
        book.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
        manifest = f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0">{entries}</manifest:manifest>'
        book.writestr("META-INF/manifest.xml", manifest)


WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    ".csv": lambda frame, path: frame.write_csv(path, quote_style="never"),
    ".parquet": lambda frame, path: frame.write_parquet(path),
    ".jsonl": lambda frame, path: with_floats(frame).write_ndjson(path),
    ".json": lambda frame, path: with_floats(frame).write_json(path),
    ".xml": write_xml,
    ".txt": write_fixed,
    ".xlsx": write_xlsx,
    ".xls": write_xls,
    ".ods": write_ods,
}

if __name__ == "__main__":
    target = Path(sys.argv[2])
    WRITERS[target.suffix](typed(int(sys.argv[1])), target)
