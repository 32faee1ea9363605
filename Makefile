# Short names for the jobs of tools/dev.py.
PYTHON ?= python3
VENV ?= .venv
JOBS := demo test dev lint solver bench clean

.PHONY: $(JOBS)
.NOTPARALLEL:

$(JOBS):
	@$(PYTHON) tools/dev.py $@ --venv "$(VENV)"
