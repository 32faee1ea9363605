PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
# Without cached bytecode, every command would spend a second parsing its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint solver dev bench clean

demo: $(VENV)/.installed
	mkdir -p out
	$(BIN)/rigsim run drop --record out/drop.rigrec --html out/drop.html
	$(BIN)/rigsim replay out/drop.rigrec
	@echo "Open this in a browser to watch it: $(CURDIR)/out/drop.html"

test: dev
	$(MAKE) --no-print-directory --jobs=2 lint solver
	$(BIN)/pytest -q -rfEs --numprocesses=logical --maxprocesses=4 --dist=worksteal

dev: $(VENV)/.installed-dev

# Compiles the solver once, or each of pytest's processes would.
solver: dev
	$(BIN)/rigsim run skate --frames 1 >/dev/null
	$(BIN)/rigsim run stairs --frames 1 >/dev/null

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(PIP) --editable '.[bench]'
	$(BIN)/python tools/benchmark

clean:
	rm -rf out dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(PIP) --editable '.[view]'
	touch $@

# uv is several times quicker, but does not read pip's settings, so pip takes over if it fails.
$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	{ $(PIP) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'; } || \
		$(PIP) --no-compile --editable '.[dev]'
	touch $@ $(VENV)/.installed
