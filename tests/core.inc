EXTRA_DIST += tests/program.py
