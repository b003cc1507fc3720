/* The lines under a plot, by which it stands alone: what is simulated, measured, predicted or doubtful. */
#pragma once

#include "study/sweep/curves.h"

/* Of char *, a sentence each. `overflowing` has the points that the plot marks as too large for main memory.
 */
GPtrArray *ts_chart_notes(const TsChart *chart, const GPtrArray *overflowing);

/* Whether only some curves are predictions, which then need telling apart. */
gboolean ts_chart_is_mixed(const TsChart *chart);
