/* What a plot shows: the points that it chooses, sorted into curves. */
#pragma once

#include "study/sweep/sections.h"
#include "views/figure.h"

#define TS_ITERATION_AXIS "iteration"

typedef enum {
    TS_SHOW_VALUE,
    TS_SHOW_SPEEDUP,
    TS_SHOW_EFFICIENCY,
} TsChartShow;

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
