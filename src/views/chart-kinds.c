/* Draws each kind of plot. */
#include "views/chart-kinds.h"

#include <math.h>

#include "base/text.h"
#include "views/plot.h"

#define BOXES "using 1:2:3:4:5:6 with boxxyerror fillcolor rgb '%s' fillstyle solid %s border rgb '#ffffff'"
#define CROSS "with points pointtype 2 pointsize 0.8 linewidth 1.5 linecolor rgb '%s'"
#define RING "with points pointtype %d pointsize 1.3 linewidth 1.2 linecolor rgb '%s'"
#define FITTED_RING "with points pointtype %d pointsize 1.6 linewidth 2.8 linecolor rgb '%s'"
/* Not yerrorbars, which in gnuplot 5.4 blank out the mark that they stand on. */
#define WHISKERS                                                                                           \
    "using 1:2:(0):($3 - $2) with vectors heads size screen 0.006, 90 fixed linewidth 1.2 dashtype solid " \
    "linecolor rgb '%s'"
#define IDEAL "with lines dashtype 3 linewidth 1.2 linecolor rgb '#666666'"
#define WARNING "using 1:2:('!') with labels offset 0, 0.8 textcolor rgb '#c00000'"
#define BLACK "#000000"
#define MISFIT_ROW 0.045 /* of the plot's height */

static const TsCurve *curve_at(const TsFigure *chart, guint index)
{
    return chart->curves->pdata[index];
}

static const TsMark *mark_at(const TsCurve *curve, guint index)
{
    return &g_array_index(curve->marks, TsMark, index);
}

static char *title_of(const TsDrawing *drawing, const TsCurve *curve)
{
    return g_strconcat(curve->label, curve->is_prediction && drawing->chart->is_mixed ? " *" : "", NULL);
}

/* ---- Lines and bars ---- */

typedef struct {
    double least, most;
    guint misfit_curves;
    gboolean has_published, has_ideal, log;
    gboolean has_held_out, has_fitted; /* among the published */
} Extent;

typedef struct {
    double low, high; /* NaN if the mark has none */
} Whisker;

static Whisker whisker_of(const TsFigure *chart, const TsMark *mark)
{
    if (mark->count < 2)
        return (Whisker){NAN, NAN};
    if (chart->whiskers_span_range)
        return (Whisker){mark->least, mark->most};
    Whisker whisker = {mark->value - mark->deviation, mark->value + mark->deviation};
    if (whisker.low <= 0 && chart->log_y)
        whisker.low = mark->least;
    return whisker;
}

static gboolean has_ideal(const TsFigure *chart, const TsMark *mark)
{
    return !isnan(mark->ideal) && chart->shows_ideal && (mark->ideal != 1 || chart->shows_ideal_of_one);
}

static void widen(Extent *extent, double value)
{
    extent->least = fmin(extent->least, value);
    extent->most = fmax(extent->most, value);
}

static Extent extent_of(const TsDrawing *drawing)
{
    const TsFigure *chart = drawing->chart;
    Extent extent = {.least = INFINITY, .most = -INFINITY, .log = chart->log_y};
    for (guint i = 0; i < drawing->curve_count; i++) {
        gboolean has_misfit = FALSE;
        for (guint j = 0; j < curve_at(chart, i)->marks->len; j++) {
            const TsMark *mark = mark_at(curve_at(chart, i), j);
            widen(&extent, mark->value);
            widen(&extent, mark->published);
            widen(&extent, whisker_of(chart, mark).low);
            widen(&extent, whisker_of(chart, mark).high);
            if (has_ideal(chart, mark))
                widen(&extent, mark->ideal);
            extent.has_ideal |= has_ideal(chart, mark);
            extent.has_published |= !isnan(mark->published);
            extent.has_held_out |= !isnan(mark->published) && !mark->is_fitted;
            extent.has_fitted |= !isnan(mark->published) && mark->is_fitted;
            has_misfit |= mark->does_not_fit;
        }
        extent.misfit_curves += has_misfit;
    }
    if (extent.least > extent.most) /* only curves that are not drawn have values */
        widen(&extent, 1);
    extent.log &= extent.least > 0;
    return extent;
}

/* Leaves room at the top for rows of crosses. Returns the axis's lower end. */
static double set_value_axis(TsDrawing *drawing, Extent extent, guint misfit_rows)
{
    const TsFigure *chart = drawing->chart;
    double room = 1.06 / (1 - MIN(misfit_rows * MISFIT_ROW, 0.5));
    double least = fmin(extent.least * 1.06, 0), most = least + (extent.most - least) * room;
    if (extent.log) {
        least = extent.least / (chart->kind == TS_CHART_BARS ? 2 : 1.3);
        most = least * pow(extent.most / least, room);
    }
    ts_drawing_range(drawing, 'y', least, most > least ? most : least + 1, extent.log);
    g_string_append(drawing->script, "set y2range [0:1]\n");
    return least;
}

/* The blocks of data that stand beside a curve's own line or bars. */
typedef struct {
    GString *published, *fitted, *misfits, *whiskers, *ideals, *warnings;
} Extras;

static Extras extras_new(void)
{
    return (Extras){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL),
                    g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
}

static void extras_clear(Extras *extras)
{
    GString *blocks[] = {extras->published, extras->fitted, extras->misfits,
                         extras->whiskers,  extras->ideals, extras->warnings};
    for (gsize i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_string_free(blocks[i], TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Extras, extras_clear)

/* `misfit_height` is a share of the plot's. */
static void add_extras(Extras *extras, TsDrawing *drawing, const TsMark *mark, double x, double misfit_height)
{
    Whisker whisker = whisker_of(drawing->chart, mark);
    if (!isnan(mark->published))
        TS_PLOT_ROW(mark->is_fitted ? extras->fitted : extras->published, x, mark->published);
    if (mark->does_not_fit)
        TS_PLOT_ROW(extras->misfits, x, misfit_height);
    if (whisker.low < whisker.high)
        TS_PLOT_ROW(extras->whiskers, x, whisker.low, whisker.high);
    if (!isnan(mark->value) && ts_drawing_warns(drawing, mark))
        TS_PLOT_ROW(extras->warnings, x, mark->value);
}

/* The curve of that `index` lends its colour to the crosses, and `colour` is that of the marks upon it. */
static void draw_extras(TsDrawing *drawing, Extras *extras, guint index, int ring, const char *colour)
{
    ts_drawing_layer(drawing, extras->ideals, NULL, IDEAL);
    ts_drawing_layer(drawing, extras->whiskers, NULL, WHISKERS, colour);
    ts_drawing_layer(drawing, extras->published, NULL, RING, ring, colour);
    ts_drawing_layer(drawing, extras->fitted, NULL, FITTED_RING, ring, colour);
    ts_drawing_layer(drawing, extras->misfits, NULL, "axes x1y2 " CROSS, ts_plot_colour(index));
    ts_drawing_layer(drawing, extras->warnings, NULL, WARNING);
}

static void explain_marks(TsDrawing *drawing, Extent extent)
{
    if (extent.has_ideal)
        ts_drawing_legend(drawing, "ideal", IDEAL);
    if (extent.has_held_out)
        ts_drawing_legend(drawing, "published", RING, ts_plot_point(0) - 1, BLACK);
    if (extent.has_fitted)
        ts_drawing_legend(drawing, "published, in the fit", FITTED_RING, ts_plot_point(0) - 1, BLACK);
    if (extent.misfit_curves > 0)
        ts_drawing_legend(drawing, "does not fit", CROSS, BLACK);
}

/* A lone curve has no label, and needs one only beside other marks. */
static const char *legend_text(const char *title, Extent extent)
{
    return *title == '\0' && (extent.has_published || extent.has_ideal) ? "simulated" : title;
}

static gboolean is_numeric(const TsScale *scale)
{
    for (guint i = 0; i < scale->numbers->len; i++)
        if (isnan(g_array_index(scale->numbers, double, i)))
            return FALSE;
    return TRUE;
}

/* Where two curves coincide, dashes let both be seen. */
static int dashes_of(const TsDrawing *drawing, guint index)
{
    const TsFigure *chart = drawing->chart;
    return chart->is_mixed ? 1 + curve_at(chart, index)->is_prediction
                           : 1 + (int)(index / TS_PLOT_COLOURS % 5);
}

/* Where the marks are many, only every second gets its name, or every third. */
static void name_mark(TsDrawing *drawing, const TsCurve *curve, guint index, double x)
{
    const TsMark *mark = mark_at(curve, index);
    guint stride = 1 + 5 * curve->marks->len * drawing->curve_count / ts_drawing_letters(drawing);
    if (mark->name == NULL || isnan(mark->value) || index % stride != 0)
        return;
    g_autofree char *quoted = ts_plot_quote(mark->name);
    g_string_append_printf(drawing->script, "set label %s at %s, %s offset 0.5, 0.5 front\n", quoted,
                           ts_text_number(x, 12).text, ts_text_number(mark->value, 12).text);
}

static void draw_lines(TsDrawing *drawing)
{
    const TsFigure *chart = drawing->chart;
    Extent extent = extent_of(drawing);
    gboolean numeric = is_numeric(chart->columns);
    set_value_axis(drawing, extent, extent.misfit_curves);
    if (numeric)
        ts_drawing_numbers(drawing, chart->log_x);
    else
        ts_drawing_categories(drawing, 'x', chart->columns->texts);

    g_autoptr(GString) line = g_string_new(NULL);
    g_auto(Extras) extras = extras_new();
    for (guint i = 0, misfit_rows = 0; i < drawing->curve_count; i++) {
        const TsCurve *curve = curve_at(chart, i);
        for (guint j = 0; j < curve->marks->len; j++) {
            const TsMark *mark = mark_at(curve, j);
            double x = numeric ? g_array_index(chart->columns->numbers, double, mark->column) : mark->column;
            TS_PLOT_ROW(line, x, mark->value);
            name_mark(drawing, curve, j, x);
            if (extent.has_ideal)
                TS_PLOT_ROW(extras.ideals, x, mark->ideal);
            add_extras(&extras, drawing, mark, x, 1 - MISFIT_ROW * (misfit_rows + 0.5));
        }
        misfit_rows += extras.misfits->len > 0;
        g_autofree char *title = title_of(drawing, curve);
        gboolean has_small_marks = extent.has_published || chart->has_small_marks;
        ts_drawing_layer(drawing, line, legend_text(title, extent),
                         "using 1:2 with linespoints linetype %u dashtype %d pointsize %s", i + 1,
                         dashes_of(drawing, i), has_small_marks ? "0.45" : "0.7");
        draw_extras(drawing, &extras, i, ts_plot_point(i) - 1, ts_plot_colour(i));
    }
    explain_marks(drawing, extent);
}

/* A ninth colour is the first again, paler. */
static const char *density_of(guint index)
{
    return index / TS_PLOT_COLOURS % 2 ? "0.45" : "1";
}

static void draw_bars(TsDrawing *drawing)
{
    const TsFigure *chart = drawing->chart;
    Extent extent = extent_of(drawing);
    double base = set_value_axis(drawing, extent, 0), width = 0.72 / drawing->curve_count;
    ts_drawing_categories(drawing, 'x', chart->columns->texts);
    g_autoptr(GString) bars = g_string_new(NULL);
    g_auto(Extras) extras = extras_new();
    for (guint i = 0; i < drawing->curve_count; i++) {
        const TsCurve *curve = curve_at(chart, i);
        for (guint j = 0; j < curve->marks->len; j++) {
            const TsMark *mark = mark_at(curve, j);
            double x = mark->column - 0.36 + (i + 0.5) * width;
            if (!isnan(mark->value))
                TS_PLOT_ROW(bars, x, mark->value, x - width / 2, x + width / 2, extent.log ? base : 0,
                            mark->value);
            if (extent.has_ideal) { /* a level line over the bar; a row of NaN ends it */
                TS_PLOT_ROW(extras.ideals, x - width / 2, mark->ideal);
                TS_PLOT_ROW(extras.ideals, x + width / 2, mark->ideal);
                TS_PLOT_ROW(extras.ideals, x, NAN);
            }
            add_extras(&extras, drawing, mark, x, MISFIT_ROW / 2);
        }
        g_autofree char *title = title_of(drawing, curve);
        if (bars->len == 0)
            ts_drawing_legend(drawing, title, CROSS, ts_plot_colour(i));
        ts_drawing_layer(drawing, bars, legend_text(title, extent), BOXES, ts_plot_colour(i),
                         extent.has_published ? "0.6" : density_of(i));
        draw_extras(drawing, &extras, i, ts_plot_point(0) - 1, BLACK);
    }
    explain_marks(drawing, extent);
}

/* ---- Stacked bars: each point is a curve, with a mark for each part. They lie flat, so that labels fit.
 * ---- */

static int by_column(gconstpointer a, gconstpointer b)
{
    return (int)mark_at(*(TsCurve *const *)a, 0)->column - (int)mark_at(*(TsCurve *const *)b, 0)->column;
}

static char *bar_label(TsDrawing *drawing, const TsCurve *curve)
{
    g_autofree char *title = title_of(drawing, curve);
    return g_strconcat(title, ts_drawing_warns(drawing, mark_at(curve, 0)) ? " (!)" : "", NULL);
}

/* Labels stand beside their bars, or above them where they would take over a third of the width. Returns
 * whether they are above. */
static gboolean label_bars(TsDrawing *drawing, const GPtrArray *curves)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    gboolean above = FALSE;
    for (guint i = curves->len; i-- > 0;) {
        const char *absence = mark_at(curves->pdata[i], 0)->absence;
        if (absence != NULL)
            g_string_append_printf(drawing->script, "set label '%s' at graph 0.01, first %u\n", absence,
                                   labels->len);
        char *label = bar_label(drawing, curves->pdata[i]);
        above |= g_utf8_strlen(label, -1) > 0.4 * ts_drawing_letters(drawing);
        g_ptr_array_add(labels, label);
    }
    drawing->height_in = 1.4 + (above ? 0.42 : 0.26) * MIN(curves->len, 100);
    if (!above) {
        ts_drawing_categories(drawing, 'y', labels);
        return FALSE;
    }
    for (guint i = 0; i < labels->len; i++) {
        g_autofree char *quoted = ts_plot_quote(labels->pdata[i]);
        g_string_append_printf(drawing->script, "set label %s at graph 0.01, first %u.45 front\n", quoted, i);
    }
    g_string_append(drawing->script, "unset ytics\n");
    ts_drawing_range(drawing, 'y', -0.35, labels->len - 0.25, FALSE);
    return TRUE;
}

static void draw_stacked(TsDrawing *drawing)
{
    const TsFigure *chart = drawing->chart;
    g_autoptr(GPtrArray) curves = g_ptr_array_new();
    for (guint i = 0; i < drawing->curve_count; i++)
        g_ptr_array_add(curves, chart->curves->pdata[i]);
    g_ptr_array_sort(curves, by_column);
    double half = label_bars(drawing, curves) ? 0.22 : 0.38, most = 0;
    g_autofree double *ends = g_new0(double, curves->len);
    g_autoptr(GString) bars = g_string_new(NULL);
    for (guint part = 0; part < chart->parts->len; part++) {
        for (guint i = 0; i < curves->len; i++) {
            double value = mark_at(curves->pdata[i], part)->value, y = curves->len - 1 - i;
            if (value > 0) {
                TS_PLOT_ROW(bars, ends[i], y, ends[i], ends[i] + value, y - half, y + half);
                ends[i] += value;
                most = MAX(most, ends[i]);
            }
        }
        ts_drawing_layer(drawing, bars, chart->parts->pdata[part], BOXES, ts_plot_colour(part),
                         density_of(part));
    }
    for (guint i = 0; i < curves->len; i++) /* a bar may be too short to see */
        if (ends[i] > 0)
            g_string_append_printf(drawing->script, "set label '%s' at %s, %u offset 0.5, 0\n",
                                   chart->value_text(chart->measure, ends[i]).text,
                                   ts_text_number(ends[i], 12).text, curves->len - 1 - i);
    most = most > 0 ? most * (1 + 16.0 / ts_drawing_letters(drawing)) : 1;
    ts_drawing_range(drawing, 'x', 0, most, FALSE);
    if (ts_drawing_letters(drawing) < 50) /* gnuplot's own tics would run into each other */
        g_string_append_printf(drawing->script, "set xtics %s\n", ts_text_number(most / 2.9, 1).text);
}

/* ---- A map of the best curve. Each has a letter too, so that the map reads in grey. ---- */

typedef struct {
    const TsMark *mark;
    guint curve;
} Winner;

static Winner *find_winners(const TsDrawing *drawing)
{
    const TsFigure *chart = drawing->chart;
    double sign = chart->most_wins ? -1 : 1;
    Winner *winners = g_new0(Winner, (gsize)chart->columns->texts->len * chart->rows->texts->len);
    for (guint i = 0; i < drawing->curve_count; i++) {
        for (guint j = 0; j < curve_at(chart, i)->marks->len; j++) {
            const TsMark *mark = mark_at(curve_at(chart, i), j);
            Winner *winner = &winners[mark->row * chart->columns->texts->len + mark->column];
            if (!isnan(mark->value) &&
                (winner->mark == NULL || sign * mark->value < sign * winner->mark->value))
                *winner = (Winner){mark, i};
        }
    }
    return winners;
}

static void label_cell(TsDrawing *drawing, const TsMark *mark, char letter)
{
    const TsFigure *chart = drawing->chart;
    gboolean has_room =
        8 * (int)chart->columns->texts->len <= ts_drawing_letters(drawing) && chart->rows->texts->len <= 12;
    TsText value = chart->value_text(chart->measure, mark->value);
    if (chart->columns->texts->len <= 40 && chart->rows->texts->len <= 24)
        g_string_append_printf(drawing->script, "set label '%c%s%s%s' at %u, %u center front%s\n", letter,
                               has_room ? " " : "", has_room ? value.text : "",
                               ts_drawing_warns(drawing, mark) ? "!" : "", mark->column, mark->row,
                               has_room ? " font ',9'" : "");
}

static void draw_best(TsDrawing *drawing)
{
    const TsFigure *chart = drawing->chart;
    g_autofree Winner *winners = find_winners(drawing);
    g_autoptr(GString) cells = g_string_new(NULL);
    for (guint i = 0; i < drawing->curve_count; i++) {
        char letter = (char)('A' + i % 26);
        for (guint j = 0; j < chart->columns->texts->len * chart->rows->texts->len; j++) {
            const TsMark *mark = winners[j].mark;
            if (mark == NULL || winners[j].curve != i)
                continue;
            TS_PLOT_ROW(cells, mark->column, mark->row, mark->column - 0.5, mark->column + 0.5,
                        mark->row - 0.5, mark->row + 0.5);
            label_cell(drawing, mark, letter);
        }
        g_autofree char *name = title_of(drawing, curve_at(chart, i));
        g_autofree char *title = g_strdup_printf("%c: %s", letter, name);
        if (cells->len == 0)
            ts_drawing_legend(drawing, title, "with boxes fillcolor rgb '%s' fillstyle solid 0.5 noborder",
                              ts_plot_colour(i));
        ts_drawing_layer(drawing, cells, title, BOXES, ts_plot_colour(i), "0.5");
    }
    ts_drawing_categories(drawing, 'x', chart->columns->texts);
    ts_drawing_categories(drawing, 'y', chart->rows->texts);
}

TsDrawing *ts_chart_draw(const TsFigure *chart, double width_in)
{
    static void (*const draw[])(TsDrawing *) = {[TS_CHART_LINES] = draw_lines,
                                                [TS_CHART_BARS] = draw_bars,
                                                [TS_CHART_STACKED] = draw_stacked,
                                                [TS_CHART_BEST] = draw_best};
    TsDrawing *drawing = ts_drawing_new(chart, width_in);
    draw[chart->kind](drawing);
    if (drawing->blocks == 0)
        ts_drawing_legend(drawing, NULL, "with lines");
    return drawing;
}
