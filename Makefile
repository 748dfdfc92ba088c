# `make up` and `make test` need only Python 3.11 or later. Both take ARGS="...".
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --quiet -c constraints.txt

.PHONY: up test test-all lint generate
# Standard output is the command's alone, so that `make up ARGS="--once --json"` can be piped.
.SILENT:

up: .venv/installed
	exec $(BIN)/arena up $(ARGS)

# More workers than cores, since many tests wait for a lease or a clock to run out.
PYTEST := $(BIN)/pytest -q -n 4 --dist loadfile --no-loadscope-reorder
PART :=
PARTS = $(patsubst tests/%/,%,$(sort $(dir $(wildcard tests/*/test_*.py tests/*/*/test_*.py))))

# A part is tested whole, with its long tests.
test: .venv/installed-dev
	$(if $(filter-out $(PARTS),$(PART:/=)),$(error There is no part "$(PART)". The parts are $(PARTS)))
	exec $(PYTEST) $(or $(addprefix tests/,$(PART)),-m "not long") $(ARGS)

test-all: .venv/installed-dev
	exec $(PYTEST) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 -p arena.sdk -p arena.local -p arena.client -p sample_bots
	$(BIN)/lint-imports
	$(BIN)/buf lint
	for image in tests/released/*/protos.binpb; do $(BIN)/buf breaking --against $$image || exit; done

generate: .venv/installed-dev
	sh proto/generate.sh $(BIN)

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Pinochle Arena needs Python 3.11 or later: name one, as in make up PYTHON=python3.12")'
	$(PYTHON) -m venv .venv >&2

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	echo "Installing into .venv ..." >&2
	$(INSTALL) --editable . >&2
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	echo "Installing into .venv, with the development tools ..." >&2
	$(INSTALL) --editable '.[dev]' >&2
	touch .venv/installed $@
