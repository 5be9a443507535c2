"""Workbooks. Each format gives a `Book` of cells, and `Workbook` makes a table of one of its sheets."""
