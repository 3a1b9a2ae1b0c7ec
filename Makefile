PYTHON ?= python3
BIN := .venv/bin
PACKAGES := checks cli cluster corpus extractor images jobs results

.PHONY: install sweep test test-cluster test-docs docs bench lint links lock

install: .venv/installed

sweep: .venv/installed
	$(BIN)/thrice sweep $(ARGS)

test: .venv/installed-dev build/seaweedfs build/actionlint build/runtimes
	$(BIN)/pytest -m 'not cluster and not docs' $(ARGS)

# Ray's launcher and autoscaler, on hosts in containers and against moto, and every fault that we
# know how to cause.
test-cluster: .venv/installed-dev build/seaweedfs
	$(BIN)/pytest -m cluster $(ARGS)

# Every command in the manual that needs no cloud: the guides in a shell, with their output compared,
# and the other pages on tiny stand-ins for the repositories.
test-docs: .venv/installed-dev build/seaweedfs
	$(BIN)/pytest -m docs $(ARGS)

# The pages of commands and keys, and the schemas. A test fails when they are stale.
docs: .venv/installed
	$(BIN)/python -m tools.reference

bench: .venv/installed-dev build/seaweedfs build/runtimes
	$(BIN)/python -m tests.benchmarks $(ARGS)

lint: .venv/installed-dev links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/links && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p thrice -p tools
	PYTHONPATH=build/links $(BIN)/lint-imports --no-logo
	$(BIN)/thrice-graph constraints .
	$(BIN)/cfn-lint cloudformation.yaml

.venv/installed: pyproject.toml setup.py requirements.txt $(wildcard extractor/native/*.[ch])
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "thrice needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

# The S3 server and the workflow's linter. Without them their tests skip, except in CI.
build/seaweedfs: PROGRAM := weed
build/actionlint: PROGRAM := actionlint
build/seaweedfs build/actionlint:
	@if command -v $(PROGRAM) >/dev/null; then :; \
	elif command -v micromamba >/dev/null; then micromamba create -qy -p "$(CURDIR)/$@" -c conda-forge $(@F); \
	else echo 'Neither $(PROGRAM) nor micromamba is installed, so some tests cannot run.'; fi

# For the programs whose heaps the tests measure. They also need cc, a JDK, node and valgrind.
build/runtimes:
	@if command -v go >/dev/null && command -v dotnet >/dev/null; then :; \
	elif command -v micromamba >/dev/null; then micromamba create -qy -p "$(CURDIR)/$@" -c conda-forge go-nocgo dotnet-sdk; \
	else echo 'Neither go and dotnet nor micromamba is installed, so some tests cannot run.'; fi

# Type checkers do not follow setuptools' package-dir table, so they get a folder of links.
links:
	@mkdir -p build/links/thrice
	@for package in $(PACKAGES); do ln -sfn ../../../$$package build/links/thrice/$$package; done
	@ln -sfn ../../tools build/links/tools

# Needs uv. The results hold names and versions only, for every platform.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(LOCK) --output-file requirements.txt
	$(LOCK) --extra dev --constraint requirements.txt --output-file requirements-dev.txt
