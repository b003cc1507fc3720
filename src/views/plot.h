/* Plots, drawn by gnuplot as SVG, PNG or PDF by the file's extension. */
#pragma once

#include <glib.h>

#define TS_PLOT_COLOURS 8

/* Whether gnuplot is installed. */
gboolean ts_plot_available(GError **error);
/* That, and whether `path` has a known extension and can be written. Errors are TS_ERROR_INPUT. */
gboolean ts_plot_check(const char *path, GError **error);

/* Runs `script`, which holds its data in $blocks and sets no terminal, and replaces `path` whole. Text is
 * never read as markup. Line types count from 1 and have the colours and points below. */
gboolean ts_plot_write(const char *path, const char *script, double width_in, double height_in,
                       GError **error);

/* `text` as a string of a script, quotes included, that stays text whatever it holds. Not for $blocks. */
char *ts_plot_quote(const char *text);
/* Adds the command `set WHAT "TEXT"`. */
void ts_plot_set_text(GString *script, const char *what, const char *text);
/* Adds a label to the list in `set xtics (LIST)`. */
void ts_plot_add_tic(GString *tics, const char *text, double position);
/* Adds a row of numbers to a block of data. */
#define TS_PLOT_ROW(block, ...) \
    ts_plot_add_row(block, G_N_ELEMENTS(((const double[]){__VA_ARGS__})), (const double[]){__VA_ARGS__})
void ts_plot_add_row(GString *block, int count, const double *numbers);

/* Okabe and Ito's colours, which read without colour vision, as "#rrggbb". They repeat after
 * TS_PLOT_COLOURS; gnuplot's filled points repeat after 5, so 40 pairs differ. Each has its hollow form at
 * one less. Both count from 0. */
const char *ts_plot_colour(guint index);
int ts_plot_point(guint index);
