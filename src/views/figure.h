/* What a chart of a sweep shows. chart-kinds.c draws it, and chart-frame.c lays out its title, legend and
 * axes. */
#pragma once

#include "base/text.h"

typedef enum {
    TS_CHART_LINES,
    TS_CHART_BARS,
    TS_CHART_STACKED,
    TS_CHART_BEST,
} TsChartKind;

/* A number that a mark does not have is NaN. */
typedef struct {
    const char *absence; /* why its point has no result, in words; or NULL */
    const char *name;    /* to stand beside it, where x does not say which point it is; or NULL */
    gboolean does_not_fit;
    gboolean is_fitted; /* the simulator was fitted to its job */
    guint column, row;  /* its place among the values of x and, in a map, of y */
    double value, published, ideal;
    gconstpointer overflowing; /* a point behind the value that needs more main memory than a CG has */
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
    TsChartKind kind;
    const char *title, *x_label, *y_label; /* stacked bars lie flat, and have no y label */
    const TsScale *columns, *rows;
    const GPtrArray *curves;
    const GPtrArray *parts; /* of char *: what a stacked bar's marks are called */
    gboolean log_x, log_y;
    gboolean has_column_tics; /* a numeric x has its tics at the columns */
    gboolean has_small_marks;
    gboolean is_mixed;            /* only some curves are predictions */
    gboolean whiskers_span_range; /* and not a deviation each way */
    gboolean shows_ideal, shows_ideal_of_one;
    gboolean most_wins; /* in a map */
    /* Writes a value with its unit, in a cell or beside a stacked bar. */
    TsText (*value_text)(const char *measure, double value);
    const char *measure;
} TsFigure;
