# Each target makes its own environment in .venv, from the pins in constraints.txt.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null \
	&& echo $$name && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: book papers huge lab test lint bench

book: .venv/installed  ## the book on the simulated market, with no download
	$(BIN)/stocknet build $(ARGS)

papers: .venv/installed  ## the book on the papers' data
	$(BIN)/stocknet build --data papers $(ARGS)

huge: .venv/installed-huge  ## the book on the S&P prices that pyhuge (GPL) ships
	$(BIN)/stocknet build --data huge $(ARGS)

lab: .venv/installed
	$(BIN)/jupyter lab notebooks

# Idle threads of linear algebra would otherwise spin on the cores that the other tests need.
test: .venv/installed-test
	OPENBLAS_THREAD_TIMEOUT=4 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Python 3.11, 3.12 or 3.13 is needed; name it with PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch .venv/installed $@
