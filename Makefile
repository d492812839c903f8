PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test browsers lint snapshots pictures bench clean

demo: $(READY) ## Show the sample session in the terminal, and write it as a page
	$(BIN)/toolrows show stories/demo.jsonl --no-pager
	$(BIN)/toolrows export stories/demo.jsonl -o build/demo.html
	@echo; echo "Now open build/demo.html"

test: lint ## Everything that CI checks
	$(BIN)/python tests/chromium.py
	$(BIN)/pytest -n auto -q

browsers: $(READY) ## A short pass in Firefox and WebKit; docs/page.md says what to install
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[browsers]'
	xvfb-run -a $(BIN)/pytest -q tests/other_browsers.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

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

# The Claude Agent SDK's wheel bundles a program of 150 MB that no test starts.
$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-binary claude-agent-sdk -e '.[dev]'
	touch $@
