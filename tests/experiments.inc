check_PROGRAMS += tests/test-plot
python_tests += tests/test_accuracy.py tests/test_sweep.py
