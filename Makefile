PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN = .venv/bin

.PHONY: demo test lint bench

# The example has bad rows, so its exit status is 1.
demo: .venv/base
	$(BIN)/feedgate check examples/orders.csv --contract examples/orders.yaml --out out || test $$? = 1

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/benchmarks
	$(BIN)/python benchmarks/run.py

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/dev .venv/benchmarks: .venv/base
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$(@F)]'
	touch $@
