/* Quantities as SimGrid's XML writes them, such as 26.5GBps. */
#pragma once

#include "base/text.h"

typedef enum {
    TS_UNIT_COUNT,
    TS_UNIT_RATIO,
    TS_UNIT_BYTES,
    TS_UNIT_BANDWIDTH,
    TS_UNIT_SECONDS,
    TS_UNIT_CYCLES,
    TS_UNIT_CLOCK,
} TsUnit;

/* The value in base units. Errors begin with `what`. */
gboolean ts_unit_parse(const char *what, const char *text, TsUnit unit, double *value, GError **error);
/* Text that both ts_unit_parse() and SimGrid read. */
TsText ts_unit_format(double value, TsUnit unit);
