# Needs only Python 3.11 to 3.14. The first run builds the environment in .venv.
FITS := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each $(FITS) 2>/dev/null && echo $$each && break; done)
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
export UV_COMPILE_BYTECODE ?= true

.PHONY: demo install install-dev wheel test test-quick lint format requirements translations reference

demo: install
	@exec $(BIN)/sortiment demo --port $(PORT)

# uv compiles the libraries. With PYTHONDONTWRITEBYTECODE, every command would compile the rest anew.
install: .venv/.installed
	@$(BIN)/python -m compileall -q $(dir $(wildcard */__init__.py))

install-dev: .venv/.installed-dev install

wheel: | $(BIN)/uv
	$(BIN)/uv build --quiet --wheel --python $(BIN)/python

# A process for each core, and one thread in each: more would only slow one another down.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 $(BIN)/pytest \
	--numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

# make test ARGS="tests/feeds -n0"
test: .venv/.installed-dev
	$(PYTEST) $(ARGS)

# The algorithms and the lower packages: what needs no training, server or browser.
test-quick: .venv/.installed-dev
	$(PYTEST) -q -m "not concurrency" tests/*/core tests/access tests/catalog tests/common \
		tests/feeds tests/reviews tests/test_manual.py $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings --pythonpath .

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# After changing the dependencies in pyproject.toml.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --no-header --no-annotate --python-version 3.11
requirements: .venv/.installed-dev
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt -o requirements-dev.txt

# After changing a text: lists it in the .po file, and compiles that. Needs GNU gettext.
DJANGO := $(BIN)/django-admin
translations: .venv/.installed-dev
	$(DJANGO) makemessages --locale pt_BR --ignore tests --no-location --no-obsolete --settings tests.settings --pythonpath .
	cd sortiment && ../$(DJANGO) compilemessages

# After changing a command, a policy or a setting.
reference: .venv/.installed
	$(BIN)/python docs/write_reference.py

$(BIN)/uv:
	@$(or $(PYTHON),false) $(FITS) || \
		{ echo "Python 3.11 to 3.14 is needed. Install one, or name it: make PYTHON=/path/to/python3.13" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $$(grep '^uv==' requirements-dev.txt)

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/uv
	@echo "Installing the libraries. The first time takes a minute or two."
	$(INSTALL) -r requirements.txt --editable .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(INSTALL) -r requirements-dev.txt
	@touch $@
