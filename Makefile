# Each target first installs what it needs: a virtual environment, and on Debian or Ubuntu the
# system's packages.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXAMPLE ?= edges
DRIVERS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kernelwire/drivers

GL_PACKAGES := libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri
TEST_PACKAGES := libosmesa6 xvfb xdotool

.PHONY: run check test test-drivers test-windows lint bench docs clean

run: $(VENV)/installed
	@scripts/apt-install $(GL_PACKAGES)
ifeq ($(DISPLAY),)
	$(BIN)/kernelwire run $(EXAMPLE) --output-dir out
else
	$(BIN)/kernelwire $(EXAMPLE)
endif

check: lint
	@scripts/apt-install $(GL_PACKAGES)
	$(BIN)/pytest -n auto --dist loadfile @tests/quick.txt

test: lint
	@scripts/apt-install $(GL_PACKAGES) $(TEST_PACKAGES)
	$(BIN)/pytest -n auto --dist loadfile

test-drivers: $(VENV)/installed-dev
	scripts/install-drivers "$(DRIVERS)"
	PYTEST_ADDOPTS="-n auto --dist loadfile" $(BIN)/python -m tests.drivers "$(DRIVERS)"

# Wine and Windows' Python go in $WINE_FOLDER, which by default is in the user's cache.
test-windows:
	PYTHON=$(PYTHON) scripts/wine python -m pytest -n auto --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	@scripts/apt-install $(GL_PACKAGES)
	$(BIN)/python -m benchmarks.compare
	$(BIN)/python -m benchmarks.functions
	$(BIN)/python -m benchmarks.overheads
	$(BIN)/python -m benchmarks.replays

docs: $(VENV)/installed-dev
	$(BIN)/python docs/generate.py

clean:
	rm -rf $(VENV) build dist out *.egg-info

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Kernelwire needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/apt-install python3-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[video]'
	@touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/installed
