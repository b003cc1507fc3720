/* Draws each kind of plot. */
#include "study/sweep/chart-kinds.h"

#include <math.h>

#include "io/plot.h"
#include "study/sweep/chart-frame.h"

#define ROW(block, ...) \
    ts_block_add(block, G_N_ELEMENTS(((const double[]){__VA_ARGS__})), (const double[]){__VA_ARGS__})
#define BOXES "using 1:2:3:4:5:6 with boxxyerror fillcolor rgb '%s' fillstyle solid %s border rgb '#ffffff'"
#define CROSS "with points pointtype 2 pointsize 0.8 linewidth 1.5 linecolor rgb '%s'"
#define RING "with points pointtype %d pointsize 1.3 linewidth 1.2 linecolor rgb '%s'"
#define BLACK "#000000"
#define MISFIT_ROW 0.045 /* of the plot's height */

static const TsCurve *curve_at(const TsChart *chart, guint index)
{
    return chart->curves->pdata[index];
}

static const TsMark *mark_at(const TsCurve *curve, guint index)
{
    return &g_array_index(curve->marks, TsMark, index);
}

static char *title_of(const TsChart *chart, const TsCurve *curve)
{
    return g_strconcat(curve->label, curve->is_prediction && ts_chart_is_mixed(chart) ? " *" : "", NULL);
}

/* ---- Lines and bars ---- */

typedef struct {
    double least, most;
    guint misfit_curves;
    gboolean has_published, log;
} Extent;

static Extent extent_of(const TsChart *chart)
{
    Extent extent = {INFINITY, -INFINITY, .log = ts_chart_is_log(chart, 'y')};
    for (guint i = 0; i < chart->curves->len; i++) {
        gboolean has_misfit = FALSE;
        for (guint j = 0; j < curve_at(chart, i)->marks->len; j++) {
            const TsMark *mark = mark_at(curve_at(chart, i), j);
            extent.least = fmin(extent.least, fmin(mark->value, mark->published));
            extent.most = fmax(extent.most, fmax(mark->value, mark->published));
            extent.has_published |= !isnan(mark->published);
            has_misfit |= mark->point->status == TS_POINT_MISFIT;
        }
        extent.misfit_curves += has_misfit;
    }
    extent.log &= extent.least > 0;
    return extent;
}

/* Leaves room at the top for rows of crosses. Returns the axis's lower end. */
static double set_value_axis(TsChart *chart, Extent extent, guint misfit_rows)
{
    double room = 1.06 / (1 - MIN(misfit_rows * MISFIT_ROW, 0.5));
    double least =
        extent.log ? extent.least / (chart->kind == TS_CHART_BARS ? 2 : 1.3) : fmin(extent.least * 1.06, 0);
    double most = extent.log ? least * pow(extent.most / least, room) : least + (extent.most - least) * room;
    ts_chart_range(chart, 'y', least, most > least ? most : least + 1, extent.log);
    ts_chart_label(chart, 'x', 'x', chart->columns.key);
    ts_chart_label(chart, 'y', 'y',
                   chart->measures->len == 1 ? chart->measures->pdata[0]
                                             : ts_section_get(chart->section, "y", ""));
    g_string_append(chart->script, "set y2range [0:1]\n");
    return least;
}

static void explain_marks(TsChart *chart, Extent extent)
{
    if (extent.has_published)
        ts_chart_legend(chart, "published", RING, ts_plot_point(0) - 1, BLACK);
    if (extent.misfit_curves > 0)
        ts_chart_legend(chart, "does not fit", CROSS, BLACK);
}

static gboolean is_numeric(const TsScale *scale)
{
    for (guint i = 0; i < scale->numbers->len; i++)
        if (isnan(g_array_index(scale->numbers, double, i)))
            return FALSE;
    return TRUE;
}

/* Where two curves coincide, dashes let both be seen. */
static int dashes_of(const TsChart *chart, guint index)
{
    return ts_chart_is_mixed(chart) ? 1 + curve_at(chart, index)->is_prediction
                                    : 1 + (int)(index / TS_PLOT_COLOURS % 5);
}

static void draw_lines(TsChart *chart)
{
    Extent extent = extent_of(chart);
    gboolean numeric = is_numeric(&chart->columns);
    set_value_axis(chart, extent, extent.misfit_curves);
    if (numeric)
        ts_chart_numbers(chart, ts_chart_is_log(chart, 'x'));
    else
        ts_chart_categories(chart, 'x', chart->columns.texts);

    g_autoptr(GString) line = g_string_new(NULL), published = g_string_new(NULL),
                       misfits = g_string_new(NULL);
    for (guint i = 0, misfit_rows = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = curve_at(chart, i);
        for (guint j = 0; j < curve->marks->len; j++) {
            const TsMark *mark = mark_at(curve, j);
            double x = numeric ? g_array_index(chart->columns.numbers, double, mark->column) : mark->column;
            ROW(line, x, mark->value);
            if (!isnan(mark->published))
                ROW(published, x, mark->published);
            if (mark->point->status == TS_POINT_MISFIT)
                ROW(misfits, x, 1 - MISFIT_ROW * (misfit_rows + 0.5));
        }
        misfit_rows += misfits->len > 0;
        g_autofree char *title = title_of(chart, curve);
        ts_chart_layer(chart, line, *title || !extent.has_published ? title : "simulated",
                       "using 1:2 with linespoints linetype %u dashtype %d pointsize %s", i + 1,
                       dashes_of(chart, i), extent.has_published ? "0.45" : "0.7");
        ts_chart_layer(chart, published, NULL, RING, ts_plot_point(i) - 1, ts_plot_colour(i));
        ts_chart_layer(chart, misfits, NULL, "axes x1y2 " CROSS, ts_plot_colour(i));
    }
    explain_marks(chart, extent);
}

/* A ninth colour is the first again, paler. */
static const char *density_of(guint index)
{
    return index / TS_PLOT_COLOURS % 2 ? "0.45" : "1";
}

static void draw_bars(TsChart *chart)
{
    Extent extent = extent_of(chart);
    double base = set_value_axis(chart, extent, 0), width = 0.72 / chart->curves->len;
    ts_chart_categories(chart, 'x', chart->columns.texts);
    g_autoptr(GString) bars = g_string_new(NULL), published = g_string_new(NULL),
                       misfits = g_string_new(NULL);
    for (guint i = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = curve_at(chart, i);
        for (guint j = 0; j < curve->marks->len; j++) {
            const TsMark *mark = mark_at(curve, j);
            double x = mark->column - 0.36 + (i + 0.5) * width;
            if (!isnan(mark->value))
                ROW(bars, x, mark->value, x - width / 2, x + width / 2, extent.log ? base : 0, mark->value);
            if (!isnan(mark->published))
                ROW(published, x, mark->published);
            if (mark->point->status == TS_POINT_MISFIT)
                ROW(misfits, x, MISFIT_ROW / 2);
        }
        g_autofree char *title = title_of(chart, curve);
        if (bars->len == 0)
            ts_chart_legend(chart, title, CROSS, ts_plot_colour(i));
        ts_chart_layer(chart, bars, *title || !extent.has_published ? title : "simulated", BOXES,
                       ts_plot_colour(i), extent.has_published ? "0.6" : density_of(i));
        ts_chart_layer(chart, published, NULL, RING, ts_plot_point(0) - 1, BLACK);
        ts_chart_layer(chart, misfits, NULL, "axes x1y2 " CROSS, ts_plot_colour(i));
    }
    explain_marks(chart, extent);
}

/* ---- Stacked bars: each point is a curve, with a mark for each part. They lie flat, so that labels fit.
 * ---- */

static int by_column(gconstpointer a, gconstpointer b)
{
    return (int)mark_at(*(TsCurve *const *)a, 0)->column - (int)mark_at(*(TsCurve *const *)b, 0)->column;
}

static void draw_stacked(TsChart *chart)
{
    guint count = chart->curves->len;
    g_ptr_array_sort(chart->curves, by_column);
    g_autofree double *ends = g_new0(double, count);
    g_autoptr(GString) bars = g_string_new(NULL);
    double most = 0;
    for (guint part = 0; part < chart->measures->len; part++) {
        for (guint i = 0; i < count; i++) {
            double value = mark_at(curve_at(chart, i), part)->value, y = count - 1 - i;
            if (value > 0) {
                ROW(bars, ends[i], y, ends[i], ends[i] + value, y - 0.38, y + 0.38);
                ends[i] += value;
                most = MAX(most, ends[i]);
            }
        }
        ts_chart_layer(chart, bars, ts_key_caption(chart->measures->pdata[part]), BOXES, ts_plot_colour(part),
                       density_of(part));
    }
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (guint i = count; i-- > 0;) {
        const TsPoint *point = mark_at(curve_at(chart, i), 0)->point;
        if (point->result == NULL)
            g_string_append_printf(chart->script, "set label '%s' at graph 0.01, first %u\n",
                                   point->status == TS_POINT_MISFIT ? "does not fit"
                                                                    : ts_status_names[point->status],
                                   labels->len);
        g_ptr_array_add(labels, title_of(chart, curve_at(chart, i)));
    }
    chart->height_in = 1.4 + 0.26 * MIN(count, 100);
    ts_chart_categories(chart, 'y', labels);
    ts_chart_range(chart, 'x', 0, most > 0 ? most * 1.03 : 1, FALSE);
    ts_chart_label(chart, 'x', 'y', ts_section_get(chart->section, "y", "breakdown_s"));
}

/* ---- A map of the best curve. Each has a letter too, so that the map reads in grey. ---- */

typedef struct {
    const TsMark *mark;
    guint curve;
} Winner;

static Winner *find_winners(const TsChart *chart)
{
    double sign = ts_section_find(chart->section, "most") ? -1 : 1;
    Winner *winners = g_new0(Winner, (gsize)chart->columns.texts->len * chart->rows.texts->len);
    for (guint i = 0; i < chart->curves->len; i++) {
        for (guint j = 0; j < curve_at(chart, i)->marks->len; j++) {
            const TsMark *mark = mark_at(curve_at(chart, i), j);
            Winner *winner = &winners[mark->row * chart->columns.texts->len + mark->column];
            if (!isnan(mark->value) &&
                (winner->mark == NULL || sign * mark->value < sign * winner->mark->value))
                *winner = (Winner){mark, i};
        }
    }
    return winners;
}

static void label_cell(TsChart *chart, const TsMark *mark, char letter)
{
    gboolean has_room = chart->columns.texts->len <= 9 && chart->rows.texts->len <= 12;
    TsText value = g_str_has_suffix(chart->measures->pdata[0], "_s") ? ts_text_seconds(mark->value)
                                                                     : ts_text_number(mark->value, 3);
    if (chart->columns.texts->len <= 40 && chart->rows.texts->len <= 24)
        g_string_append_printf(chart->script, "set label '%c%s%s' at %u, %u center front font ',%d'\n",
                               letter, has_room ? " " : "", has_room ? value.text : "", mark->column,
                               mark->row, 9);
}

static void draw_best(TsChart *chart)
{
    g_autofree Winner *winners = find_winners(chart);
    g_autoptr(GString) cells = g_string_new(NULL);
    for (guint i = 0; i < chart->curves->len; i++) {
        char letter = (char)('A' + i % 26);
        for (guint j = 0; j < chart->columns.texts->len * chart->rows.texts->len; j++) {
            const TsMark *mark = winners[j].mark;
            if (mark == NULL || winners[j].curve != i)
                continue;
            ROW(cells, mark->column, mark->row, mark->column - 0.5, mark->column + 0.5, mark->row - 0.5,
                mark->row + 0.5);
            label_cell(chart, mark, letter);
        }
        g_autofree char *name = title_of(chart, curve_at(chart, i));
        g_autofree char *title = g_strdup_printf("%c: %s", letter, name);
        if (cells->len == 0)
            ts_chart_legend(chart, title, "with boxes fillcolor rgb '%s' fillstyle solid 0.5 noborder",
                            ts_plot_colour(i));
        ts_chart_layer(chart, cells, title, BOXES, ts_plot_colour(i), "0.5");
    }
    ts_chart_categories(chart, 'x', chart->columns.texts);
    ts_chart_categories(chart, 'y', chart->rows.texts);
    ts_chart_label(chart, 'x', 'x', chart->columns.key);
    ts_chart_label(chart, 'y', 'y', chart->rows.key);
}

void ts_chart_draw(TsChart *chart)
{
    static void (*const draw[])(TsChart *) = {draw_lines, draw_bars, draw_stacked, draw_best};
    chart->script = g_string_new(NULL);
    chart->width_in = 7;
    chart->height_in = 4.2;
    draw[chart->kind](chart);
    if (chart->blocks == 0)
        ts_chart_legend(chart, NULL, "with lines");
    ts_chart_finish(chart);
}
