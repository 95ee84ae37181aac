# Python packages go into .venv. Missing outside programs come from apt, or else from conda.
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Without cached bytecode, every job would compile Snakemake and pandas anew.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
CORES ?= 2

.PHONY: demo test lint bench

demo: .venv/installed
	@test -d demo || $(BIN)/isowitness demo demo >/dev/null
	@tools/install-programs demo || { [ $$? = 3 ] && deploy="--sdm conda"; } \
		&& tools/run-demo --cores $(CORES) $$deploy
	@$(BIN)/isowitness demo --compare demo

# Where programs cannot be installed, the tests that need them skip and say so.
# One thread per worker: BLAS threads that wait for a busy core make tests many times slower.
test: .venv/installed-dev
	tools/install-programs test || [ $$? = 3 ]
	OMP_NUM_THREADS=1 $(BIN)/pytest -n $(CORES) --dist loadfile $(PYTEST_ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports

bench: .venv/installed-dev
	tools/install-programs test || [ $$? = 3 ]
	@set -e; for script in $(wildcard benchmarks/[!_]*.py); do \
		echo "== $$script"; $(BIN)/python $$script; done

.venv/installed: pyproject.toml .python-version
	tools/install-python -e .
	@touch $@

.venv/installed-dev: pyproject.toml .python-version
	tools/install-python -e '.[dev,protein]' uv
	@touch $@ .venv/installed
