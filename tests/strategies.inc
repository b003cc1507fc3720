# Tests of k-means' strategies and starts, and of the kernels that algorithms share.
check_PROGRAMS += tests/test-kernels
python_tests += tests/test_pruning.py tests/test_rotation.py tests/test_starts.py
