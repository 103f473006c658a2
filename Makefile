PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint schema bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Athena needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@

run: install
	@exec $(BIN)/athena serve $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest $(ARGS)

schema: install
	$(BIN)/python -m athena_graphql.schema > schema.graphql

bench: install
	$(BIN)/python -m bench "$(or $(DATA),$(error Name the data folder: make bench DATA=FOLDER))" $(ARGS)
