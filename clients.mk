CLIENTS := build/clients

.PHONY: clients plugin

$(CLIENTS)/node_modules: tests/clients/package.json
	mkdir -p $(CLIENTS)
	cp $< $(CLIENTS)/
	npm install --prefix $(CLIENTS) --ignore-scripts --no-audit --no-fund --no-package-lock
	@touch $@

$(CLIENTS)/python/bin/pre-commit:
	$(PYTHON) -m venv $(CLIENTS)/python
	$(CLIENTS)/python/bin/python $(PIP) pre-commit==4.7.0

# Real agent clients and git hook managers read what `init` wrote. The clients run with no network, never logged in.
clients: $(BIN)/pytest $(CLIENTS)/node_modules $(CLIENTS)/python/bin/pre-commit
	CLIENTS_FOLDER=$(abspath $(CLIENTS)) $(BIN)/pytest tests/clients/real_agents.py tests/clients/real_hook_managers.py

plugin: $(BIN)/cockpit
	$(BIN)/python -m glass_cockpit.setup.plugin
