/* A [plot] section as a gnuplot script. chart.c sorts the points into curves, chart-frame.c lays out the
 * title, the legend and the axes, and chart-kinds.c draws the curves. */
#pragma once

#include "study/sweep/experiment.h"

typedef enum {
    TS_CHART_LINES,
    TS_CHART_BARS,
    TS_CHART_STACKED,
    TS_CHART_BEST,
} TsChartKind;

typedef struct {
    const TsPoint *point;
    guint column, row; /* its place among the values of x and, in a map, of y */
    double value;      /* NaN if the point has none */
    double published;
} TsMark;

typedef struct {
    char *label;
    GArray *marks; /* of TsMark */
    gboolean is_prediction;
} TsCurve;

/* The distinct values of a key. */
typedef struct {
    const char *key;
    GPtrArray *texts;
    GArray *numbers; /* of double; NaN for a text that is none */
} TsScale;

typedef struct {
    const TsExperiment *experiment;
    const TsSection *section;
    TsChartKind kind;
    GPtrArray *measures; /* of char *: the keys of the values */
    TsScale columns, rows;
    GPtrArray *curves;

    GString *script; /* NULL if there is nothing to draw */
    GString *layers; /* the arguments of its plot command */
    guint blocks, legend_entries, legend_columns;
    double slant_lines; /* of text, that slanted tics take */
    double width_in, height_in;
} TsChart;

gboolean ts_chart_check(const TsExperiment *experiment, const TsSection *section, GError **error);
TsChart *ts_chart_new(const TsExperiment *experiment, const TsSection *section, GError **error);
void ts_chart_free(TsChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsChart, ts_chart_free)

/* ---- chart-kinds.c ---- */

void ts_chart_draw(TsChart *chart);

/* ---- chart-frame.c ---- */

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
