PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow compiled lint bench

run: .venv/installed
	$(BIN)/batchall

test: compiled
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: compiled
	$(BIN)/pytest -n auto --dist worksteal -m slow

# Tests start many processes. Where Python may not keep bytecode, each would compile everything.
compiled: .venv/installed-dev
	@$(BIN)/python -m compileall -q benchmarks bot cogs db readmodels render rules scenarios tests

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	@$(BIN)/python -m benchmarks

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Batchall needs Python 3.15 or later; docs/hosting.md says how to get it. Name it: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e ".[dev]"
	@touch $@ .venv/installed
