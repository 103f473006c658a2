PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint schema bench chaos

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Athena needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q app/athena app/athena_server graphql/athena_graphql jobs sql
	@touch $@

PAGE := app/athena_server/page/index.html

run: install
	@$(MAKE) --silent $(PAGE) || echo "The dashboard could not be built. Starting without it."
	@exec $(BIN)/athena serve $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

schema: install
	$(BIN)/python -m athena_graphql.schema > schema.graphql

bench: install
	$(BIN)/python -m bench "$(or $(DATA),$(error Name the data folder: make bench DATA=FOLDER))" $(ARGS)

SEED ?= 1
FAULTS ?= 50

chaos: install
	$(BIN)/python -m bench.chaos --seed $(SEED) --faults $(FAULTS)

.PHONY: clients client-python
PYTHON_CLIENT := graphql/clients/python

clients: client-python client-typescript

client-python: install $(PYTHON_CLIENT)/.venv/installed
	$(PYTHON_CLIENT)/.venv/bin/python $(PYTHON_CLIENT)/generate.py $(OUT)

$(PYTHON_CLIENT)/.venv/installed: $(PYTHON_CLIENT)/codegen-requirements.txt | install
	$(BIN)/python -m venv --clear --without-pip $(@D)
	$(BIN)/python -m pip --python $(@D)/bin/python install --quiet --no-compile --requirement $<
	@touch $@

.PHONY: client-typescript test-web
CONDA_NODE = from athena.cache import cached, default_cache, install_packages; import os, pathlib; \
	print(cached(pathlib.Path(os.environ.get("ATHENA_CACHE") or default_cache()), "nodejs-22", \
	lambda prefix: install_packages("Node.js", ["nodejs 22.*"], prefix)))
# Begins a recipe line that needs Node.
WITH_NODE = $(if $(shell command -v npm),,prefix=$$($(BIN)/python -c '$(CONDA_NODE)') && PATH="$$prefix/bin:$$PATH" &&)

node_modules/.installed: package-lock.json | install
	$(WITH_NODE) npm ci
	@touch $@

$(PAGE): node_modules/.installed $(shell find app/dashboard graphql/clients/typescript/src \
		-name node_modules -prune -o -type f -print)
	$(WITH_NODE) npm run build

client-typescript: node_modules/.installed
	$(WITH_NODE) npm run generate --workspace athena-client

test-web: install node_modules/.installed
	$(WITH_NODE) npm run lint
	$(WITH_NODE) $(BIN)/pytest tests/web $(ARGS)
