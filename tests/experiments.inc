check_PROGRAMS += tests/test-plot
