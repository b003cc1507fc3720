/* What a row is called, if that is the name of a total or a statistic. */
#pragma once

#include "io/tables/cells.h"

/* Of two in one name, as in "Total count", the one that is lower here counts. */
typedef enum {
    TS_LABEL_OTHER,
    TS_LABEL_STATISTIC, /* a quartile, say; or "SD", which is also a state */
    TS_LABEL_COUNT,
    TS_LABEL_LEAST,
    TS_LABEL_MOST,
    TS_LABEL_MEDIAN,
    TS_LABEL_VARIANCE,
    TS_LABEL_DEVIATION,
    TS_LABEL_MEAN,
    TS_LABEL_SUM, /* "Sum" or "All", as a class may be too */
    TS_LABEL_TOTAL,
} TsLabel;

TsLabel ts_label_of(TsCell cell);
