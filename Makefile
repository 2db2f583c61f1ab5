PYTHON ?= python3
BIN := .venv/bin
FIGURES := build/sample
LOWEST := build/lowest

.PHONY: run test test-slow test-all test-lowest check format setup app screenshots bench

run: setup
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; then \
		$(BIN)/workbench --sample detection; \
	else \
		echo "There is no display, so here are the detection sample's results and figures."; \
		mkdir -p $(FIGURES) && $(BIN)/workbench evaluate --sample detection && \
		for figure in image confusion pr threshold; do \
			$(BIN)/workbench export --sample detection --figure $$figure --out $(FIGURES)/$$figure.png || exit; \
		done; \
	fi

# The window's tests often wait, so two cores keep four workers busy.
PYTEST := -m pytest -q -n 4

test: setup
	$(BIN)/python $(PYTEST) -m "not slow"

test-slow: setup
	$(BIN)/python $(PYTEST) -m slow

test-all: test test-slow

test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	sed -n '/^dependencies/,/^dev/p' pyproject.toml | grep -oE '[A-Za-z0-9_-]+>=[0-9.]+' | sed 's/>=/==/' >$(LOWEST)/bounds.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/bounds.txt --editable ".[similar,dev]"
	$(LOWEST)/bin/python $(PYTEST)

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

app: setup
	$(BIN)/pip install --quiet --requirement packaging/bundle/requirements.txt
	$(BIN)/pyinstaller --noconfirm --log-level WARN packaging/bundle/workbench.spec
	$(BIN)/python packaging/bundle/check.py dist/evaluation-workbench/workbench

bench: setup
	@sh packaging/system-libraries.sh xvfb xauth
	$(BIN)/pip install --quiet --requirement tests/benchmarks/requirements.txt
	xvfb-run -a -s "-screen 0 1366x768x24" $(BIN)/python -m tests.benchmarks $(ONLY)

screenshots: setup
	PYTHONPATH=. $(BIN)/python packaging/make_screenshots.py

format: setup
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

setup: .venv/installed
	@sh packaging/system-libraries.sh

.venv/installed: pyproject.toml packaging/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh packaging/system-libraries.sh python3-venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --requirement packaging/requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@
