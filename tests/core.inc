check_PROGRAMS += tests/test-host tests/test-steps tests/test-timing
python_tests += \
	tests/test_kmeans.py \
	tests/test_machine.py \
	tests/test_plugins.py \
	tests/test_schedules.py \
	tests/test_smpi.py \
	tests/test_tune.py
EXTRA_DIST += tests/installed.py tests/jobs.h tests/lloyd.py tests/program.py tests/smpi-broadcast.c
