check_PROGRAMS += \
	tests/test-formats \
	tests/test-host-memory \
	tests/test-image \
	tests/test-output \
	tests/test-round-trip \
	tests/test-table \
	tests/test-tensor \
	tests/test-no-data \
	tests/test-truth
python_tests += tests/test_files.py tests/test_formats.py tests/test_generate.py tests/test_library.py \
	tests/test_defaults.py \
	tests/test_predict.py tests/test_python.py tests/test_weights.py
EXTRA_DIST += tests/files.h tests/job-caller.c tests/tiffs.py tests/fuzz/assembler.c tests/fuzz/readers.c tests/fuzz/settings.c tests/fuzz/run
