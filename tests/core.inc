check_PROGRAMS += tests/test-host tests/test-steps tests/test-timing
python_tests += tests/test_kmeans.py tests/test_schedules.py
EXTRA_DIST += tests/jobs.h tests/lloyd.py tests/program.py
