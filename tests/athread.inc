# Tests of compiled programs. Without LLVM they skip themselves.
python_tests += \
	tests/test_assembly.py \
	tests/test_athread_examples.py \
	tests/test_compiled_cache.py \
	tests/test_compiled_cgs.py \
	tests/test_compiled_chip.py \
	tests/test_compiled_cxx.py \
	tests/test_compiled_hazards.py \
	tests/test_compiled_library.py \
	tests/test_compiled_memory.py \
	tests/test_compiled_mistakes.py \
	tests/test_compiled_mpi.py \
	tests/test_compiled_times.py \
	tests/test_compiled_tools.py \
	tests/test_compiled_vectors.py \
	tests/test_constants.py \
	tests/test_course.py \
	tests/test_emit.py \
	tests/test_llvm_versions.py \
	tests/test_rma.py \
	tests/test_timing_only.py
EXTRA_DIST += tests/rma_hazard_programs.py
EXTRA_DIST += tests/compiled.py tests/hazard_programs.py tests/lab_figures.py tests/submissions.py tests/released/lab $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/athread/*.[chS] $(srcdir)/tests/athread/*.cpp))
