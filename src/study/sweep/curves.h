/* What a plot shows: the points that it chooses, sorted into curves. */
#pragma once

#include "study/sweep/sections.h"

#define TS_ITERATION_AXIS "iteration"

typedef enum {
    TS_CHART_LINES,
    TS_CHART_BARS,
    TS_CHART_STACKED,
    TS_CHART_BEST,
} TsChartKind;

typedef enum {
    TS_SHOW_VALUE,
    TS_SHOW_SPEEDUP,
    TS_SHOW_EFFICIENCY,
} TsChartShow;

/* A number that a mark does not have is NaN. */
typedef struct {
    const TsPoint *point;
    guint column, row; /* its place among the values of x and, in a map, of y */
    double value, published, ideal;
    const TsPoint *overflowing; /* a point behind the value that needs more main memory than a CG has */
    /* The points of which `value` is the mean. */
    guint count;
    double deviation, least, most;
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
    GArray *numbers;    /* of double; NaN for a text that is none */
    GHashTable *places; /* each text's index */
} TsScale;

typedef struct {
    const TsExperiment *experiment;
    const TsSection *section;
    TsChartKind kind;
    TsChartShow show;
    GPtrArray *points;   /* those that `where` chooses */
    GPtrArray *measures; /* of char *: the keys of the values */
    GPtrArray *averaged; /* of char *: the keys that `over` lists */
    gboolean follows_iterations;

    /* For a speed-up or an efficiency. */
    GHashTable *baselines; /* from point to point */
    double ideal_factor;   /* the ideal speed-up at the baseline's x */
    gboolean is_weak;      /* the work grows with x */

    /* Made by ts_curves_make(). */
    TsScale columns, rows;
    GPtrArray *curves;
    gboolean has_values;
} TsChart;

/* Sorts the chart's points into curves. Linear in the marks. */
void ts_curves_make(TsChart *chart);
void ts_chart_free(TsChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsChart, ts_chart_free)
