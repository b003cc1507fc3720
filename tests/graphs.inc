check_PROGRAMS += tests/test-projection
