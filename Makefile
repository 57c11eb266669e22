PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

BROWSER_SOURCES := $(shell find frontend -name node_modules -prune -o -type f -print)
CATALOGUES := $(wildcard backend/locale/*/LC_MESSAGES/*.po)

.PHONY: install demo test lint bench

install: .venv/installed backend/web/index.html

demo: install
	$(BIN)/hemolux-server demo $(ARGS)

test: install
	$(BIN)/npm --prefix frontend run test
	$(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/npm --prefix frontend run api-types
	$(BIN)/npm --prefix frontend run lint
	$(BIN)/npm --prefix frontend run typecheck

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

# Installing also builds the browser app and compiles the translations.
.venv/installed: pyproject.toml constraints.txt frontend/package-lock.json $(CATALOGUES)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[server,dev,basler,micromanager,opencv]'
	touch $@

backend/web/index.html: $(BROWSER_SOURCES) | .venv/installed
	$(BIN)/npm --prefix frontend run build
