PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PACKAGES := cli cluster corpus extractor images jobs results

.PHONY: install sweep test lint links lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "thrice needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[dev]'
	touch $@

sweep: $(INSTALLED)
	$(BIN)/thrice sweep $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(ARGS)

# Type checkers do not follow setuptools' package-dir table, so they get a folder of links.
links:
	@mkdir -p build/links/thrice
	@for package in $(PACKAGES); do ln -sfn ../../../$$package build/links/thrice/$$package; done

lint: $(INSTALLED) links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/links && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p thrice
	PYTHONPATH=build/links $(BIN)/lint-imports

# Needs uv. The result holds names and versions only, for every platform.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml --output-file requirements.txt
