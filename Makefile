PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet

.PHONY: demo install test test-system test-thunderbird lint bench bench-disclosure faults fuzz privacy weights lock

demo: install
	$(BIN)/tempest demo

install: $(VENV)/.installed

test: $(VENV)/.tools
	$(BIN)/pytest -q -n auto --ignore tests/system

# Needs the Debian packages that .ci/run installs. In file order, which starts the longest early.
test-system: $(VENV)/.tools
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder tests/system

# Needs root, and Debian's thunderbird, xvfb, xauth and iproute2 too. It runs with no network but loopback, and
# leaves a picture of each mail in build/thunderbird.
test-thunderbird: $(VENV)/.tools
	unshare --net sh -c "ip link set lo up && \
		xvfb-run -a -s '-screen 0 800x1950x24' $(BIN)/pytest -q tests/system/in_thunderbird.py"

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.tools
	$(BIN)/python -m benchmarks.speed

bench-disclosure: $(VENV)/.tools
	$(BIN)/python -m benchmarks.disclosure

faults: $(VENV)/.tools
	$(BIN)/python -m benchmarks.faults

STEPS ?= 100000
SEED ?= 1
privacy: $(VENV)/.tools
	$(BIN)/python -m tests.privacy.simulation --steps $(STEPS) --seed $(SEED)

fuzz: $(VENV)/.tools
	$(PIP) install atheris
	$(BIN)/python -m benchmarks.fuzz_reader -max_total_time=300
	$(BIN)/python -m benchmarks.fuzz_orders -max_total_time=300
	$(BIN)/python -m benchmarks.fuzz_words -max_total_time=60

weights: $(VENV)/.tools
	$(PIP) install scipy
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.order_weights

lock: $(VENV)/.tools
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(VENV)/.installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	@echo "Installing into $(VENV). This takes a minute, once."
	@$(PYTHON) -m venv $(VENV)
	@$(PIP) install --constraint requirements.lock --editable .
	@touch $@

$(VENV)/.tools: $(VENV)/.installed
	@echo "Installing the test tools."
	@$(PIP) install --constraint requirements.lock --editable '.[dev,postgres]'
	@touch $@
