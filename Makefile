PYTHON ?= python3
REPO ?= .
Q ?= how does the governor keep a reply within its token budget
BIN := .venv/bin
# make would expand a dollar sign in the question, and a shell its quotes; the environment does neither.
override Q := $(value Q)
export Q

.PHONY: demo check toolchains docs

demo: .venv/installed
	@$(BIN)/cf -C "$(REPO)" query -- "$$Q"

check: .venv/installed-dev $(if $(filter true,$(CI)),toolchains)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

docs: .venv/installed-dev
	$(BIN)/python docs/generate.py

# These programs are optional. A test skips, and says so, if its program is missing or broken.
toolchains:
	-sh tests/install-toolchains.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
