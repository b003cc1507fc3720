# Tests of k-means' strategies and starts.
python_tests += tests/test_pruning.py tests/test_rotation.py tests/test_starts.py
