python_tests += tests/test_divisive.py tests/test_ecvq.py
EXTRA_DIST += tests/draws.py
