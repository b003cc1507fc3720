/* The title, legend and axes of a chart, and the layers of its plot command. */
#pragma once

#include "views/figure.h"

/* A chart at one width, as a gnuplot script. */
typedef struct {
    const TsFigure *chart;
    GString *script;
    double width_in, height_in;

    GString *layers; /* the arguments of its plot command */
    guint blocks, legend_entries, legend_columns;
    double slant_lines;     /* of text, that slanted tics take */
    guint curve_count;      /* the first so many are drawn */
    GPtrArray *overflowing; /* the points that are marked with a ! */
} TsDrawing;

TsDrawing *ts_drawing_new(const TsFigure *chart, double width_in);
void ts_drawing_free(TsDrawing *drawing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsDrawing, ts_drawing_free)

/* The letters of a tic's size that fit across the plot's area. */
int ts_drawing_letters(const TsDrawing *drawing);
/* Whether the mark needs a !, which a note will then explain. */
gboolean ts_drawing_warns(TsDrawing *drawing, const TsMark *mark);

void ts_drawing_range(TsDrawing *drawing, char axis, double least, double most, gboolean log);
/* An axis whose tics are `texts`, at 0, 1, 2 and so on. */
void ts_drawing_categories(TsDrawing *drawing, char axis, const GPtrArray *texts);
/* An x axis of numbers, with tics at the columns. */
void ts_drawing_numbers(TsDrawing *drawing, gboolean log);

/* Plots `block` in a gnuplot `style`, and empties it. A `title` puts it in the legend. */
void ts_drawing_layer(TsDrawing *drawing, GString *block, const char *title, const char *style, ...)
    G_GNUC_PRINTF(4, 5);
/* An entry in the legend alone. */
void ts_drawing_legend(TsDrawing *drawing, const char *title, const char *style, ...) G_GNUC_PRINTF(3, 4);
/* Adds the title, the legend, `notes` (of char *) and the plot command. */
void ts_drawing_finish(TsDrawing *drawing, const GPtrArray *notes);
