/* A [plot] section. chart.c reads it, curves.c sorts its points into curves, chart-kinds.c draws them,
 * chart-frame.c lays out the title, legend and axes, and chart-notes.c says what the marks are. */
#pragma once

#include "study/sweep/curves.h"

/* Checks the section before any point has run. */
gboolean ts_chart_check(const TsExperiment *experiment, const TsSection *section, GError **error);
/* The curves of a checked section, from the results that the points have. */
TsChart *ts_chart_new(const TsExperiment *experiment, const TsSection *section, GError **error);

/* Whether its x is the iteration, so that each point is a curve. */
gboolean ts_chart_follows_iterations(const TsExperiment *experiment, const TsSection *section);
/* Whether it shows numbers that are not those of single points: speed-ups, means or iterations. */
gboolean ts_chart_is_derived(const TsExperiment *experiment, const TsSection *section);
