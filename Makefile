PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
# Each of these files says that something is installed in .venv.
PRODUCT := .venv/.product
READY := .venv/.ready
SCRIPT_TOOLS := .venv/.script-tools
HOSTS := .venv/hosts/.ready
WITH_NODE := PATH="$(CURDIR)/$(BIN):$(CURDIR)/.venv/node_modules/.bin:$$PATH"

.PHONY: demo test browsers hosts windows lint snapshots pictures bench clean

demo: $(PRODUCT) ## Show the sample session in the terminal, and write it as a page
	$(BIN)/toolrows show stories/demo.jsonl --no-pager
	$(BIN)/toolrows export stories/demo.jsonl -o build/demo.html
	@echo; echo "Now open build/demo.html"

test: lint ## Everything that CI checks
	$(BIN)/python tests/chromium.py
	$(BIN)/pytest -n auto -q

browsers: $(READY) ## A short pass in Firefox and WebKit; docs/page.md says what to install
	$(INSTALL) -e '.[browsers]'
	xvfb-run -a $(BIN)/pytest -q tests/other_browsers.py

hosts: $(READY) $(HOSTS) ## Run the Streamlit, Gradio and NiceGUI examples in Chromium; pictures go to build/hosts
	$(BIN)/python tests/chromium.py
	PLAYWRIGHT_BROWSERS_PATH="$${PLAYWRIGHT_BROWSERS_PATH:-$(CURDIR)/.venv/browsers}" .venv/hosts/bin/pytest -q tests/hosts.py

windows: $(PRODUCT) ## The tests on Windows' own Python, under Wine; ONLY="pytest's arguments" runs some of them
	$(BIN)/python tests/wine.py -n auto -q $(ONLY)

lint: $(READY) $(SCRIPT_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(WITH_NODE) biome lint --error-on-warnings
	$(WITH_NODE) tsc

snapshots: $(READY) ## Rewrite the stories' terminal snapshots
	WRITE_SNAPSHOTS=1 $(BIN)/pytest -q tests/gallery/test_stories.py

pictures: $(READY) ## Redraw the README's pictures
	$(BIN)/python tests/chromium.py
	$(BIN)/python tests/pictures.py docs/images

bench: $(READY) ## Time toolrows and its peers; TRANSCRIPTS=folder uses real sessions
	$(BIN)/python tests/chromium.py
	cd tests && ../$(BIN)/python -m bench $(if $(TRANSCRIPTS),--transcripts "$(abspath $(TRANSCRIPTS))") $(BENCH)

clean:
	rm -rf .venv build

$(PRODUCT): pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

# The Claude Agent SDK's wheel bundles a program of 150 MB that no test starts.
$(READY): $(PRODUCT)
	$(INSTALL) --no-binary claude-agent-sdk -e '.[dev]'
	touch $@

# The hosts are large and pin many packages, so they have an environment of their own. It shares the browser.
$(HOSTS): $(READY)
	$(PYTHON) -m venv .venv/hosts
	.venv/hosts/bin/pip install --quiet --disable-pip-version-check -e . streamlit gradio nicegui pytest hypothesis \
		$$($(BIN)/pip freeze | grep '^playwright==')
	touch $@

# Node and npm come with the dev extra, so the machine needs neither.
$(SCRIPT_TOOLS): $(READY) Makefile
	$(WITH_NODE) npm install --prefix .venv --no-save --no-audit --no-fund @biomejs/biome@2.6.12 typescript@7.1.2
	touch $@
