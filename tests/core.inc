check_PROGRAMS += tests/test-core tests/test-estimate tests/test-host \
	tests/test-mesh tests/test-pipeline tests/test-steps tests/test-timing
python_tests += \
	tests/test_accelerations.py \
	tests/test_host_limits.py \
	tests/test_layers.py \
	tests/test_mistakes.py \
	tests/test_kmeans.py \
	tests/test_machine.py \
	tests/test_networks.py \
	tests/test_platforms.py \
	tests/test_plugins.py \
	tests/test_schedules.py \
	tests/test_smpi.py \
	tests/test_tune.py
EXTRA_DIST += tests/installed.py tests/jobs.h tests/lloyd.py tests/program.py tests/smpi-broadcast.c
EXTRA_DIST += tests/plugins tests/released/plugin tests/released/platforms
