# Each benchmark prints its figures against a peer in the same run. None is a test.
benchmarks = $(patsubst $(srcdir)/%,%,$(filter-out %/common.py,$(wildcard $(srcdir)/bench/*.py)))
EXTRA_DIST += $(benchmarks) bench/common.py bench/overlap.c bench/smpi-peer.c bench/athread

.PHONY: bench
bench: taihusim$(EXEEXT)
	@for script in $(or $(BENCH:%=bench/%.py),$(benchmarks)); do \
	  echo "== $$script"; TAIHUSIM='$(abs_builddir)/taihusim' $(PYTHON) -B $(srcdir)/$$script || exit 1; \
	done
