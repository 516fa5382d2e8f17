PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DIAGCLI := $(BIN)/diagcli
STUDY := sample_data/plasma_simulated_study.csv

.PHONY: demo test lint format bench docs clean
.DELETE_ON_ERROR:

demo: $(VENV)/installed
	$(DIAGCLI) qc $(STUDY) --format table
	$(DIAGCLI) roc-rank $(STUDY) --correct drift --max-rsd 0.3 --covariate age --format table
	$(DIAGCLI) panel $(STUDY) --correct drift --max-rsd 0.3 --covariate age --min-sensitivity 0.9 -o out/demo --format table
	$(DIAGCLI) predict out/demo/model.json sample_data/plasma_simulated_later.csv --samples 'P18*' --format table

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(VENV)/installed-bench
	$(BIN)/python -m compileall -q diagcli
	$(BIN)/python -m benchmarks.side_by_side
	$(BIN)/python -m benchmarks.shapes

docs: $(VENV)/installed
	$(BIN)/python -m docs.refresh

include reproduce/papers.mk

clean:
	rm -rf out

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q diagcli
	touch $@

$(VENV)/installed-dev $(VENV)/installed-bench: $(VENV)/installed-%: $(VENV)/installed
	$(BIN)/pip install -q -e '.[$*]'
	touch $@
