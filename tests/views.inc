python_tests += tests/test_docs.py tests/test_help.py tests/test_report.py tests/test_trace.py
EXTRA_DIST += tests/browser.py tests/reading.py tests/released/report.html.gz tests/reported
