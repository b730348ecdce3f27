PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
CONVERTER := .venv-convert/bin
IMPORT_MILD := $(CONVERTER)/pbem models import google/flan-t5-base --pairs en-de,de-en,en-fr,fr-en
NEURAL := .cache/neural-models
PYTEST = $(BIN)/pytest --quiet $(SIZE)
ON_POSTGRESQL := tests/store $(foreach topic,addresses clock forgetting lobby moderating play \
	standings tournaments undo,tests/referee/test_$(topic).py)

.PHONY: install demo test lint test-tools test-real test-long servers bench hub-models constraints

install: .venv/has-pbem

demo: install
	@$(BIN)/pbem demo $(ARGS)

test: .venv/has-test
	$(PYTEST) --numprocesses auto --dist worksteal --ignore tests/real -m 'not slow'

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# This and the targets that depend on it need root on Debian or Ubuntu.
test-tools: .venv/has-dev servers $(NEURAL)/imported

test-real: test-tools
	$(PYTEST) --numprocesses 2 --dist loadgroup --durations 10 -m 'real or slow'
	$(PYTEST) --numprocesses 2 --dist worksteal --database postgresql $(ON_POSTGRESQL)

# The same tests at their full size.
test-long: SIZE := --long
test-long: ON_POSTGRESQL := tests/store tests/referee tests/simulation
test-long: test test-real

servers:
	tests/install-servers.sh

bench: test-tools
	$(BIN)/python -m benchmarks $(ARGS)

# German and French from the model hub, for where the Argos index is out of reach.
hub-models: .venv-convert/has-pbem
	$(IMPORT_MILD)

# Pins what is installed now. Run it after an upgrade has passed the tests.
constraints: .venv/has-dev
	$(BIN)/python -m pip freeze --exclude pbem --exclude-editable > constraints.txt

$(BIN)/python $(CONVERTER)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"pbem needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(@:/bin/python=) || { rm -rf $(@:/bin/python=); exit 1; }

.venv/has-pbem: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing pbem into .venv; this takes a minute or two."
	$(PIP) --editable .
	@touch $@

.venv/has-test .venv/has-dev: .venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[$*]'
	@touch $@ .venv/has-test .venv/has-pbem

# The converter needs PyTorch, which stays out of the server's environment.
.venv-convert/has-pbem: | $(CONVERTER)/python
	$(CONVERTER)/python -m pip install --quiet torch==2.13.0
	$(CONVERTER)/python -m pip install --quiet --editable '.[convert]'
	@touch $@

$(NEURAL)/imported: | .venv-convert/has-pbem
	PBEM_MODELS_DIR=$(NEURAL) $(IMPORT_MILD)
	@touch $@
