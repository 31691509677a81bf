TOOLS := build/tools

.PHONY: tools

$(TOOLS)/node_modules: tests/tools/package.json
	mkdir -p $(TOOLS)
	cp $< $(TOOLS)/
	npm install --prefix $(TOOLS) --ignore-scripts --no-audit --no-fund --no-package-lock
	@touch $@

# The real graphify, and the real open-code-review against a mock model on loopback.
tools: $(BIN)/pytest $(TOOLS)/node_modules $(BENCH)/peers/bin/dvc
	GRAPHIFY=$(abspath $(BENCH))/peers/bin/graphify OCR=$(abspath $(TOOLS))/node_modules/.bin/ocr \
		$(BIN)/pytest tests/tools/real_tools.py
