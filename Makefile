PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check -c constraints.txt
BENCH := build/bench
DEMO := build/demo
ESLINT := node_modules/.bin/eslint

.PHONY: demo screenshot test lint docs bench

$(BIN)/cockpit: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Needs Python 3.15 or newer: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) -e .
	@touch $@

$(BIN)/pytest: $(BIN)/cockpit
	$(BIN)/python $(PIP) -e '.[dev]'
	@touch $@

demo: $(BIN)/cockpit
	rm -rf $(DEMO)
	$(BIN)/cockpit demo $(DEMO) --no-serve
	$(BIN)/cockpit claims --repo $(DEMO)
	$(BIN)/cockpit demo $(DEMO) --break
	$(BIN)/cockpit claims --repo $(DEMO)
	$(BIN)/cockpit demo $(DEMO) --restore
	$(BIN)/cockpit check --repo $(DEMO)
	$(BIN)/cockpit demo $(DEMO)

screenshot: $(BIN)/pytest
	PYTHONPATH=tests $(BIN)/python docs/images/screenshot.py

$(ESLINT): package.json
	npm install --silent --no-package-lock --ignore-scripts --no-audit --no-fund
	@touch $@

# More workers than cores, since many tests wait on a server or a clock.
test: $(BIN)/pytest $(ESLINT)
	$(BIN)/pytest -n $$(($$(getconf _NPROCESSORS_ONLN) + 2))

lint: $(BIN)/pytest $(ESLINT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --strict --config-file= --no-namespace-packages src/glass_cockpit/demo/study/*.py
	$(BIN)/lint-imports
	$(ESLINT) src/glass_cockpit/web/static

docs: $(BIN)/cockpit
	$(BIN)/python -m glass_cockpit.cli.reference > docs/reference.md

$(BENCH)/peers/bin/dvc: bench/peers.txt
	$(PYTHON) -m venv $(BENCH)/peers
	$(BENCH)/peers/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# Cockpit is installed as a user would have it, not as an editable checkout.
bench: $(BENCH)/peers/bin/dvc $(BIN)/pytest
	$(PYTHON) -m venv $(BENCH)/ours
	$(BENCH)/ours/bin/python $(PIP) --force-reinstall .
	$(BIN)/python bench/run.py --cockpit $(BENCH)/ours/bin/cockpit --dvc $< --python $(BENCH)/ours/bin/python \
		--gita $(<D)/gita --graphify $(<D)/graphify $(if $(CASP),--casp $(CASP)) $(ROWS)

include clients.mk stress.mk tools.mk
