check_PROGRAMS += tests/test-plot tests/test-pool
python_tests += tests/test_accuracy.py tests/test_figures.py tests/test_released_studies.py tests/test_sweep.py \
	tests/test_sweep_folder.py tests/test_sweep_plots.py tests/test_sweep_programs.py tests/test_summa.py
EXTRA_DIST += tests/sweeps.py tests/released/experiments tests/released/schedules tests/released/sweep
