PYTHON ?= python3
BIN := .venv/bin
SOURCE := assistant calendar_store profiling ui
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
OIDC_PROVIDER_VERSION := 9.17.0
OIDC_PROVIDER := .venv/oidc-provider/.$(OIDC_PROVIDER_VERSION)

.PHONY: run demo test test-servers oidc-provider lint docs bench bench-sweep bench-learners bench-sync evaluate fuzz compiled

run: compiled  ## set up, and open the calendar
	@$(BIN)/tact

demo: compiled  ## set up, and open a temporary demo calendar
	@$(BIN)/tact demo

test: .venv/.dev compiled  ## set up, and run the tests
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

test-servers: .venv/.dev $(OIDC_PROVIDER)  ## test with Cyrus and SOGo, which .ci/run installs, and oidc-provider
	$(BIN)/pytest --quiet -m servers tests/integration/sync

oidc-provider: $(OIDC_PROVIDER)  ## install the OAuth test server; .ci/run does so before it uses sudo

lint: .venv/.dev  ## ruff, mypy and the import contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev  ## regenerate the locale table, the reference pages and the screenshots
	$(BIN)/python docs/locale_table.py
	$(BIN)/python docs/reference.py
	$(BIN)/python docs/pictures.py

# docs/figures.md describes what each benchmark measures.
BENCHMARKS := PYTHONPATH=tests $(BIN)/python tests/benchmarks

bench: .venv/.dev compiled  ## the command line, the library, the app, the service and years of use
	$(BENCHMARKS)/calendar_jobs.py
	$(BENCHMARKS)/app.py
	$(BENCHMARKS)/busy_app.py
	$(BENCHMARKS)/service.py
	$(BENCHMARKS)/years.py

SIZES ?= 500 5000 50000

bench-sweep: .venv/.dev compiled  ## every feature on eight shapes of calendar, at each of SIZES
	$(BENCHMARKS)/sweep.py $(SIZES)

bench-learners: .venv/.dev  ## the learners' time and memory
	$(BENCHMARKS)/interruptions.py
	$(BENCHMARKS)/prediction.py cost

bench-sync: .venv/.dev compiled  ## sync beside vdirsyncer
	$(BENCHMARKS)/sync.py
	$(BENCHMARKS)/sync_google.py
	$(BENCHMARKS)/sync_microsoft.py

evaluate: .venv/.dev  ## the interruption learner's accuracy on simulated users
	$(BENCHMARKS)/learners.py simulated
	$(BENCHMARKS)/learners.py adaptation

fuzz: .venv/.dev  ## fuzz the parsers, and run the property tests with more examples
	$(BENCHMARKS)/fuzz.py
	$(BIN)/pytest --quiet --hypothesis-profile thorough tests/unit/calendar_store/editing/test_edit_invariants.py \
		tests/unit/calendar_store/editing/test_series_model.py
	TACT_SYNC_SEEDS=40 $(BIN)/pytest --quiet tests/integration/sync/test_convergence.py \
		tests/integration/sync/test_provider_series.py
	TACT_KILL_ALL_STEPS=1 $(BIN)/pytest --quiet -m servers tests/integration/sync/test_provider_crashes.py

# pip does not byte-compile an editable install, and PYTHONDONTWRITEBYTECODE may stop Python from doing so.
compiled: .venv/.installed
	@$(BIN)/python -m compileall -q $(SOURCE)

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Tactful requires Python 3.15 or later. Run: make PYTHON=python3.15")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

# The OAuth server of the sign-in tests. It requires Node.js 26.
$(OIDC_PROVIDER): | .venv/.installed
	npm install --prefix $(@D) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
		oidc-provider@$(OIDC_PROVIDER_VERSION)
	@touch $@

.venv/.dev: .venv/.installed
	$(INSTALL) --editable '.[dev]'
	@touch $@
