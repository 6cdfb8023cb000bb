PYTHON ?= python3
# The tested release. Any in pyproject.toml's range works: make install TORCH=torch
TORCH ?= torch==2.13.0
BIN := .venv/bin
ADD := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode

.PHONY: install demo test lint bench docs

install: .venv/.full

demo: .venv/.base
	$(BIN)/curate demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile --durations 10

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(ADD) --group bench
	$(BIN)/python -m benchmarks.commands

docs: install
	$(BIN)/python -m docs.generate

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.base: pyproject.toml | $(BIN)/uv
	$(ADD) --editable .
	touch $@

# torch comes through pip, which honours the index that the user chose for their hardware.
.venv/.full: pyproject.toml | $(BIN)/uv
	$(BIN)/pip install --quiet '$(TORCH)'
	$(ADD) --editable '.[neural,cluster,browser]' --group dev
	touch $@
