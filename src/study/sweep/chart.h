/* A [plot] section as a gnuplot script. chart.c sorts the points into curves, chart-frame.c lays out the
 * title, the legend and the axes, and chart-kinds.c draws the curves. */
#pragma once

#include "study/sweep/curves.h"

gboolean ts_chart_check(const TsExperiment *experiment, const TsSection *section, GError **error);
TsChart *ts_chart_new(const TsExperiment *experiment, const TsSection *section, GError **error);
void ts_chart_free(TsChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsChart, ts_chart_free)
