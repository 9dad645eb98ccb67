PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
READY := $(VENV)/.ready
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable
STUDY ?= paper
export PATH := $(BIN):$(PATH)
# The environment's own `python3` kernel comes before any that the user has.
export JUPYTER_PATH := $(CURDIR)/$(VENV)/share/jupyter

.PHONY: book test lint site-test study bench lab clean

book: $(READY)  ## Run the quick study and build the site in _build/html
	$(MAKE) study STUDY=quick
	"$(BIN)/jupyter-book" build . --warningiserror --keep-going

test: $(READY)  ## Run the tests
	"$(BIN)/pytest" --numprocesses 2

site-test: book  ## Open every page of the site in Chromium
	"$(BIN)/pytest" --numprocesses 2 -m site

lint: $(READY)  ## Check style and types
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	mkdir -p _build/lint
	for chapter in $$(grep -rl --include '*.md' --exclude-dir '.*' '{code-cell}' book); \
		do cp $$chapter _build/lint; done
	"$(BIN)/jupytext" --quiet --to ipynb _build/lint/*.md
	"$(BIN)/ruff" check --select F,E9 _build/lint/*.ipynb

study: $(READY)  ## Run or resume notebooks/studies/$(STUDY).yml into runs/$(STUDY)
	mkdir -p runs
	"$(BIN)/papermill" notebooks/study.ipynb runs/$(STUDY).ipynb \
		--parameters_file notebooks/studies/$(STUDY).yml --log-output --no-progress-bar

bench: $(READY)  ## Time drbench beside its peers; SUITES="replicate tsne" picks some
	$(INSTALL) ".[bench]"
	"$(BIN)/python" -m benchmarks $(SUITES)

lab: $(READY)  ## Open the chapters and notebooks in JupyterLab
	"$(BIN)/jupytext-config" \
		--settings-file $(VENV)/etc/jupyter/labconfig/default_setting_overrides.json \
		set-default-viewer markdown myst
	"$(BIN)/jupyter" lab

clean:  ## Remove the built site; results in runs/ stay
	rm -rf _build

$(READY): pyproject.toml constraints.txt
	test -x "$(BIN)/python" || $(PYTHON) -m venv $(VENV)
	$(INSTALL) ".[dev]"
	touch $@
