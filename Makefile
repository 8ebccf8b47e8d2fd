PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint peers constraints

demo: .venv/installed
	$(BIN)/consum summarize examples/article.txt

test: lint
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit("ConSUM needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# The libraries that benchmarks/ compares with need an older transformers, so they live apart.
peers: .venv-peers/installed

.venv-peers/installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --requirement $<
	touch $@

# Pins what is installed now. A local suffix such as +cpu goes, so that any build of torch fits.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
