/* Whole programs, whose times on the real machine are known from their logs. published/programs has programs
 * of our own that do the same work; they are compiled and run like any other. */
#pragma once

#include "base/json.h"

#define TS_PROGRAMS "programs"

/* The rows of `probe programs`. Without a compiler it fails. */
JsonArray *ts_logged_programs_run(const char *platform, GStrv changes, GError **error);
