/* A scatter plot of the clusters. */
#include "base/text.h"
#include "views/cluster-plots.h"
#include "views/plot.h"
#include "views/projection.h"

#define MOST_POINTS 5000
#define MOST_IN_KEY 16
#define STYLES (5 * TS_PLOT_COLOURS) /* that differ; further clusters use them again */

/* gnuplot cannot scale an axis on which all points are equal. */
static void set_range(GString *script, const char *axis, const double *values, gint64 count)
{
    double least = values[0], most = values[0];
    for (gint64 i = 1; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    double margin = most > least ? MAX(0.04 * (most - least), 1e-12 * ABS(most)) : MAX(0.1 * ABS(most), 1);
    g_string_append_printf(script, "set %srange [%s:%s]\n", axis, ts_text_number(least - margin, 17).text,
                           ts_text_number(most + margin, 17).text);
}

/* Writes the data block of one style, unless no point has it. */
static gboolean add_block(GString *script, const TsProjection *points, const gint32 *labels, int style)
{
    gboolean any = FALSE;
    for (gint64 i = 0; i < points->count; i++) {
        if (labels[points->rows[i]] % STYLES != style)
            continue;
        if (!any)
            g_string_append_printf(script, "$style%d << END\n", style);
        any = TRUE;
        TS_PLOT_ROW(script, points->x[i], points->y[i]);
    }
    if (any)
        g_string_append(script, "END\n");
    return any;
}

gboolean ts_scatter_write(const char *path, const TsDataset *dataset, const TsArray *labels,
                          const char *title, GError **error)
{
    g_autoptr(TsProjection) points = ts_projection_new(dataset, MOST_POINTS);
    const gint32 *numbers = labels->data;
    gint64 sizes[STYLES] = {0}, last = 0;
    for (gint64 i = 0; i < labels->rows; i++) {
        sizes[numbers[i] % STYLES]++;
        last = MAX(last, numbers[i]);
    }

    g_autoptr(GString) script = g_string_new(NULL), heading = g_string_new(title), plot = g_string_new(NULL);
    if (points->count < labels->rows)
        g_string_append_printf(heading, " (%s of %s samples shown)", ts_text_count(points->count).text,
                               ts_text_count(labels->rows).text);
    ts_plot_set_text(script, "title", heading->str);
    ts_plot_set_text(script, "xlabel", points->x_name);
    ts_plot_set_text(script, "ylabel", points->y_name);
    set_range(script, "x", points->x, points->count);
    set_range(script, "y", points->y, points->count);
    g_string_append(script, last < MOST_IN_KEY ? "set key outside right top title 'cluster (size)'\n"
                                               : "unset key\n");
    for (int style = 0; style < STYLES; style++)
        if (add_block(script, points, numbers, style))
            g_string_append_printf(plot, "%s $style%d with points linetype %d pointsize %s title '%d (%s)'",
                                   plot->len ? "," : "plot", style, style + 1,
                                   points->count > 1000 ? "0.3" : "0.5", style,
                                   ts_text_count(sizes[style]).text);
    return ts_plot_write(path, g_string_append(script, plot->str)->str, 7, 5, error);
}
