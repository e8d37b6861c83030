PYTHON ?= python3
UV := $(or $(shell uv --version >/dev/null 2>&1 && command -v uv),.tools/bin/uv)
# Outside the checkout: for root, the server runs as a user who may be unable to enter it.
OLDEST ?= /var/tmp/prosa-postgres-13

.PHONY: demo test test-oldest lint bench

demo: $(UV)  ## Open the chat on the demo databases
	$(UV) run --locked --no-dev prosa chat --demo

test: $(UV)  ## Run every test
	$(UV) run --locked pytest -n 2

test-oldest: $(UV) $(OLDEST)/bin/postgres  ## Run the database, catalog and notes tests on PostgreSQL 13
	$(UV) run --locked pytest -n 2 --postgres=$(OLDEST)/bin tests/postgres tests/catalog tests/notes tests/query

lint: $(UV)  ## Check style, types and the direction of imports
	$(UV) run --locked ruff check .
	$(UV) run --locked ruff format --check .
	$(UV) run --locked mypy
	$(UV) run --locked lint-imports

bench: $(UV)  ## Measure Prosa beside its peers
	$(UV) run --locked python -m benchmarks

$(OLDEST)/bin/postgres:
	@command -v micromamba >/dev/null || { echo "Install micromamba, or set OLDEST to PostgreSQL 13's folder."; exit 1; }
	micromamba create --yes --quiet --prefix $(OLDEST) --channel conda-forge postgresql=13

# A missing uv goes into the checkout, which needs no privileges.
.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv || { $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; }
