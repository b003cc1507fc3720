check_PROGRAMS += tests/test-projection
python_tests += tests/test_built_ins.py tests/test_cluster_plots.py tests/test_fuzzy_minimals.py tests/test_pic.py
python_tests += tests/test_pic_graph.py
EXTRA_DIST += tests/results.py
