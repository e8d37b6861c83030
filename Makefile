PYTHON ?= python3
UV := $(or $(shell uv --version >/dev/null 2>&1 && command -v uv),.tools/bin/uv)

.PHONY: demo test lint bench

demo: $(UV)  ## Open the chat on the demo databases
	$(UV) run --locked --no-dev prosa chat --demo

test: $(UV)  ## Run every test
	$(UV) run --locked pytest -n 2

lint: $(UV)  ## Check style, types and the direction of imports
	$(UV) run --locked ruff check .
	$(UV) run --locked ruff format --check .
	$(UV) run --locked mypy
	$(UV) run --locked lint-imports

bench: $(UV)  ## Measure Prosa beside its peers
	$(UV) run --locked python -m benchmarks

# A missing uv goes into the checkout, which needs no privileges.
.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv || { $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; }
