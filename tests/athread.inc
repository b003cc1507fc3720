# Tests of compiled programs.
