# tests/test-NAME.c are CMocka programs. tests/test_NAME.py drive the program, with NumPy as the reference.
LDADD = libcore.la -lstdc++ $(CMOCKA_LIBS)
check_PROGRAMS =
python_tests =

TESTS = $(check_PROGRAMS) $(python_tests)
# CI has time for these under the sanitizers: the library's own, the compiler's, and those of bad input.
sanitized_tests = $(check_PROGRAMS) $(filter tests/test_compiled_% $(patsubst %,tests/test_%.py,built_ins formats \
	assembly llvm_versions mistakes networks rma timing_only),$(python_tests))
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON) -B -m pytest -q -p no:cacheprovider
# A plug-in links libtaihusim, whose symbols the program's own copy overrides; the sanitizer must allow that.
# The program's `delete` calls free, also for a block from the sanitizer's own forms of `new`.
# With OpenMP's policy set, the program need not start again to set it.
AM_TESTS_ENVIRONMENT = export OMP_WAIT_POLICY=passive TAIHUSIM='$(abs_builddir)/taihusim' TAIHUSIM_DATA_DIR='$(abs_srcdir)' \
	$(if $(SANITIZER_FLAGS),TAIHUSIM_SANITIZED=1 ASAN_OPTIONS=detect_odr_violation=0:alloc_dealloc_mismatch=0);
EXTRA_DIST += $(python_tests) tests/testing.h

include tests/io.inc
include tests/core.inc
include tests/experiments.inc
include tests/trees.inc
include tests/graphs.inc
include tests/views.inc
include tests/athread.inc
include tests/strategies.inc
