/* The title, legend and axes of a chart, and the layers of its plot command. */
#pragma once

#include "study/sweep/curves.h"

/* A key in words, with its unit if it is known. */
const char *ts_key_caption(const char *key);
/* Whether only some curves are predictions, which then need telling apart. */
gboolean ts_chart_is_mixed(const TsChart *chart);
gboolean ts_chart_is_log(const TsChart *chart, char axis);

/* Labels `axis` ('x' or 'y') by the section's "x-label" or "y-label", named by `role`, or else by `key`. */
void ts_chart_label(TsChart *chart, char axis, char role, const char *key);
void ts_chart_range(TsChart *chart, char axis, double least, double most, gboolean log);
/* An axis whose tics are `texts`, at 0, 1, 2 and so on. */
void ts_chart_categories(TsChart *chart, char axis, const GPtrArray *texts);
/* An x axis of numbers, with tics at the columns. */
void ts_chart_numbers(TsChart *chart, gboolean log);

/* Adds a row of `count` numbers to a block of data. */
void ts_block_add(GString *block, int count, const double *numbers);
/* Plots `block` in a gnuplot `style`, and empties it. A `title` puts it in the legend. */
void ts_chart_layer(TsChart *chart, GString *block, const char *title, const char *style, ...)
    G_GNUC_PRINTF(4, 5);
/* An entry in the legend alone. */
void ts_chart_legend(TsChart *chart, const char *title, const char *style, ...) G_GNUC_PRINTF(3, 4);
void ts_chart_finish(TsChart *chart);
