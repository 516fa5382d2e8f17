# Checks each cohorts/NAME.csv, ranks its markers and builds a panel, and diagnoses new/NAME.csv where there is one.
# Copy it beside those folders. `make -j 4` does only what is out of date, and `make -k` goes on past a bad table.
# File names must have no spaces.

DIAGCLI ?= diagcli
COHORTS ?= cohorts
NEW ?= new
OUT ?= out
# Set these here: a change to this file runs everything again, and one on the command line does not.
READING ?=
PANEL ?= --max-size 5

SETTINGS := $(lastword $(MAKEFILE_LIST))
names_in = $(sort $(basename $(notdir $(wildcard $(1)/*.csv))))
NAMES := $(call names_in,$(COHORTS))
ifeq ($(NAMES),)
$(error $(COHORTS)/ has no .csv file; put the tables there, or give COHORTS=FOLDER)
endif
CHECKS := $(NAMES:%=$(OUT)/%/qc/findings.csv)
RANKINGS := $(NAMES:%=$(OUT)/%/ranking/ranking.csv)
MODELS := $(NAMES:%=$(OUT)/%/panel/model.json)
CALLS := $(patsubst %,$(OUT)/%/calls/calls.csv,$(call names_in,$(NEW)))

.PHONY: all $(OUT)/performance.csv
.DELETE_ON_ERROR:

all: $(CHECKS) $(RANKINGS) $(MODELS) $(CALLS) $(OUT)/performance.csv

$(OUT)/%/qc/findings.csv: $(COHORTS)/%.csv $(SETTINGS)
	$(DIAGCLI) qc $< $(READING) -o $(@D) > /dev/null

$(OUT)/%/ranking/ranking.csv: $(COHORTS)/%.csv $(SETTINGS)
	$(DIAGCLI) roc-rank $< $(READING) -o $(@D) > /dev/null

$(OUT)/%/panel/model.json: $(COHORTS)/%.csv $(SETTINGS)
	$(DIAGCLI) panel $< $(READING) $(PANEL) -o $(@D) > /dev/null

$(OUT)/%/calls/calls.csv: $(OUT)/%/panel/model.json $(NEW)/%.csv
	$(DIAGCLI) predict $^ -o $(@D) > /dev/null

# The cross-validated figures of every cohort, in one table. It is made every time, as a cohort may have gone.
$(OUT)/performance.csv: $(MODELS)
	awk -F, 'NR == 1 { print "cohort," $$0 } $$2 == "cross-validated" { print cohort "," $$0 }' \
		$(foreach name,$(NAMES),cohort=$(name) $(OUT)/$(name)/panel/performance.csv) > $@
