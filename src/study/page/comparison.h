/* A sweep against its published timings. Every number is worked out from the results. */
#pragma once

#include "study/sweep/sections.h"

/* Of the points that have both a published and a simulated time. The median and mean are of the errors'
 * sizes. */
typedef struct {
    guint count;
    guint near; /* within 15% */
    double median, mean;
    const TsPoint *worst; /* NULL if the count is 0 */
} TsCloseness;

TsCloseness ts_closeness(const TsExperiment *experiment);

/* Appends the errors, the fitted points, the worst point, the other misses with their causes, and a table of
 * all the published points. */
void ts_comparison_add(GString *page, const TsExperiment *experiment);
/* Appends the table of the experiment's rivals, and returns whether it has any. */
gboolean ts_comparison_add_rivals(GString *page, const TsExperiment *experiment);
