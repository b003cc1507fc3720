/* What a plot shows: the points that it chooses, sorted into curves. */
#pragma once

#include "study/sweep/sections.h"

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
