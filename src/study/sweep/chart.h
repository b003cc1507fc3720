/* A [plot] section. chart.c reads it, curves.c sorts its points into curves, chart-notes.c says
 * what the marks are, and src/views draws them. */
#pragma once

#include "study/sweep/curves.h"

/* Checks the section before any point has run. */
gboolean ts_chart_check(const TsExperiment *experiment, const TsSection *section, GError **error);
/* The curves of a checked section, from the results that the points have. */
TsChart *ts_chart_new(const TsExperiment *experiment, const TsSection *section, GError **error);
/* Draws a chart that has values, in the format of the path's extension. */
gboolean ts_chart_write(const TsChart *chart, const char *path, double width_in, GError **error);

/* Whether its x is the iteration, so that each point is a curve. */
gboolean ts_chart_follows_iterations(const TsExperiment *experiment, const TsSection *section);
/* Whether it shows numbers that are not those of single points: speed-ups, means or iterations. */
gboolean ts_chart_is_derived(const TsExperiment *experiment, const TsSection *section);
