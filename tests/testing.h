/* What every CMocka test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#include "taihusim.h"

/* CMocka 1.1.5 cannot compare doubles. The tolerance is relative to `expected`. */
#define assert_close(actual, expected, tolerance) check_close(actual, expected, tolerance, __FILE__, __LINE__)

static inline void check_close(double actual, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance * fabs(expected))) {
        print_error("%.12g is not within %g of %.12g\n", actual, tolerance, expected);
        _fail(file, line);
    }
}

/* `error` must be set, have this code, and mention `text`. */
#define assert_error(error, code, text) check_error(error, code, text, __FILE__, __LINE__)

static inline void check_error(const GError *error, TsError code, const char *text, const char *file,
                               int line)
{
    if (!g_error_matches(error, TS_ERROR, code) || strstr(error->message, text) == NULL) {
        print_error("wanted error %d with \"%s\", got: %s\n", code, text, error ? error->message : "none");
        _fail(file, line);
    }
}
