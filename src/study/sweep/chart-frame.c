/* Lays out the title, the legend and the axes of a chart. */
#include "study/sweep/chart-frame.h"

#include <math.h>
#include <string.h>

#include "io/plot.h"

#define LETTERS_ACROSS 76 /* of a tic's size, in the width of a plot's area */
#define MOST_TICS 200
#define LINE_IN 0.2

const char *ts_key_caption(const char *key)
{
    static const char *const captions[][2] = {
        {TS_ITERATION_KEY, "Time of one iteration (s)"},
        {"best.iteration_s", "Time of one iteration, tuned (s)"},
        {"time.total_s", "Total time (s)"},
        {"breakdown_s", "Time (s)"},
        {"phases_s", "Time (s)"},
        {"inertia", "Sum of squared errors"},
        {"quality.adjusted_rand", "Adjusted Rand index"},
        {"n", "Samples, n"},
        {"d", "Dimensions, d"},
        {"k", "Clusters, k"},
        {"nodes", "Nodes"},
        {"case", ""},
        {"series", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(captions); i++)
        if (g_str_equal(key, captions[i][0]))
            return captions[i][1];
    return strchr(key, '.') && !strchr(key, ',') ? strchr(key, '.') + 1 : key;
}

/* Curves with no result count as neither. */
static guint count_curves(const TsChart *chart, gboolean predictions)
{
    guint count = 0;
    for (guint i = 0; i < chart->curves->len; i++) {
        const TsCurve *curve = chart->curves->pdata[i];
        gboolean has_result = FALSE;
        for (guint j = 0; j < curve->marks->len; j++)
            has_result |= g_array_index(curve->marks, TsMark, j).point->result != NULL;
        count += has_result && curve->is_prediction == predictions;
    }
    return count;
}

gboolean ts_chart_is_mixed(const TsChart *chart)
{
    return count_curves(chart, TRUE) > 0 && count_curves(chart, FALSE) > 0;
}

gboolean ts_chart_is_log(const TsChart *chart, char axis)
{
    return strchr(ts_section_get(chart->section, "log", ""), axis) != NULL;
}

/* ---- Axes ---- */

void ts_chart_label(TsChart *chart, char axis, char role, const char *key)
{
    g_autofree char *label = ts_plot_quote(
        ts_section_words(chart->section, role == 'x' ? "x-label" : "y-label", ts_key_caption(key)));
    g_string_append_printf(chart->script, "set %clabel %s\n", axis, label);
}

void ts_chart_range(TsChart *chart, char axis, double least, double most, gboolean log)
{
    g_string_append_printf(chart->script, "set %crange [%s:%s]\n", axis, ts_text_number(least, 15).text,
                           ts_text_number(most, 15).text);
    if (log)
        g_string_append_printf(chart->script, "set logscale %c\n", axis);
    /* Within a decade or two, the powers of ten are too few. */
    for (int power = -1; log && most < 200 * least && power < 3; power++) {
        double decade = pow(10, ceil(log10(least)) + power);
        g_string_append_printf(chart->script, "set %ctics add (%s, %s)\n", axis,
                               ts_text_number(2 * decade, 6).text, ts_text_number(5 * decade, 6).text);
    }
}

static char *tic_text(const char *text)
{
    gint64 whole = 0;
    return g_strdup(
        g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &whole, NULL) ? ts_text_count(whole).text : text);
}

static void add_tic(GString *tics, const char *text, double position)
{
    g_autofree char *label = ts_plot_quote_tic(text);
    g_string_append_printf(tics, "%s%s %s", tics->len > 0 ? ", " : "", label,
                           ts_text_number(position, 15).text);
}

void ts_chart_categories(TsChart *chart, char axis, const GPtrArray *texts)
{
    g_autoptr(GString) tics = g_string_new(NULL);
    glong longest = 0;
    for (guint i = 0; i < texts->len; i += 1 + texts->len / MOST_TICS) {
        g_autofree char *text = tic_text(texts->pdata[i]);
        longest = MAX(longest, g_utf8_strlen(text, -1));
        add_tic(tics, text, i);
    }
    gboolean slanted = axis == 'x' && (longest + 1) * texts->len > LETTERS_ACROSS;
    chart->slant_lines += slanted ? 0.28 * MIN(longest, 40) : 0;
    g_string_append_printf(chart->script, "set %ctics scale 0 %s (%s)\nset grid no%ctics\n", axis,
                           slanted ? "rotate by 35 right" : "", tics->str, axis);
    ts_chart_range(chart, axis, -0.5, texts->len - 0.5, FALSE);
}

static int by_number(gconstpointer a, gconstpointer b, gpointer numbers)
{
    double first = ((const double *)numbers)[*(const guint *)a],
           second = ((const double *)numbers)[*(const guint *)b];
    return (first > second) - (first < second);
}

/* Labels every `stride`th column, but none that would touch the one before. Returns how many it labelled. */
static guint place_tics(const TsChart *chart, const guint *order, guint stride, double span, gboolean log,
                        GString *tics)
{
    guint placed = 0;
    double taken_to = -INFINITY;
    g_string_truncate(tics, 0);
    for (guint i = stride - 1; i < chart->columns.texts->len; i += stride) {
        double number = g_array_index(chart->columns.numbers, double, order[i]);
        g_autofree char *text = tic_text(chart->columns.texts->pdata[order[i]]);
        double centre = (log ? log2(number) : number) / span * LETTERS_ACROSS,
               half = strlen(text) / 2.0 + 0.3;
        if (centre - half >= taken_to) {
            add_tic(tics, text, number);
            taken_to = centre + half;
            placed++;
        }
    }
    return placed;
}

/* Even gaps look best, so a crowded axis has every second label, or every third. */
static void add_column_tics(TsChart *chart, const guint *order, double span, gboolean log)
{
    g_autoptr(GString) tics = g_string_new(NULL);
    guint count = chart->columns.texts->len, stride = 1;
    while (5 * place_tics(chart, order, stride, span, log, tics) < 3 * (count / stride))
        stride += 1 + stride / 4;
    g_string_append_printf(chart->script, "set xtics (%s)\n", tics->str);
}

void ts_chart_numbers(TsChart *chart, gboolean log)
{
    guint count = chart->columns.numbers->len;
    double *numbers = (gpointer)chart->columns.numbers->data;
    g_autofree guint *order = g_new0(guint, MAX(count, 1));
    for (guint i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, by_number, numbers);
    double least = numbers[order[0]], most = numbers[order[count - 1]];
    log = log && least > 0;
    double span = most == least ? MAX(log ? 1 : fabs(most), 1) : log ? log2(most / least) : most - least;
    double margin = 0.04 * span;
    ts_chart_range(chart, 'x', log ? least / exp2(margin) : least - margin,
                   log ? most * exp2(margin) : most + margin, log);
    if (ts_experiment_has_key(chart->experiment, chart->columns.key))
        add_column_tics(chart, order, span + 2 * margin, log);
}

/* ---- Layers ---- */

void ts_block_add(GString *block, int count, const double *numbers)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(block, "%s%c", isnan(numbers[i]) ? "NaN" : ts_text_number(numbers[i], 12).text,
                               i + 1 < count ? ' ' : '\n');
}

G_GNUC_PRINTF(4, 0)
static void add_layer(TsChart *chart, const char *source, const char *title, const char *style,
                      va_list arguments)
{
    g_autofree char *quoted = ts_plot_quote(title ? title : "");
    g_string_append_printf(chart->layers, "%s%s ", chart->layers->len > 0 ? ", \\\n  " : "", source);
    g_string_append_vprintf(chart->layers, style, arguments);
    g_string_append_printf(chart->layers, " title %s", quoted);
    if (title != NULL && *title != '\0') {
        guint fitting = MAX(LETTERS_ACROSS / (g_utf8_strlen(title, -1) + 7), 1);
        chart->legend_columns = chart->legend_entries++ == 0 ? fitting : MIN(chart->legend_columns, fitting);
    }
}

void ts_chart_layer(TsChart *chart, GString *block, const char *title, const char *style, ...)
{
    if (block->len == 0)
        return;
    g_autofree char *name = g_strdup_printf("$block%u", chart->blocks++);
    g_string_append_printf(chart->script, "%s << END\n%sEND\n", name, block->str);
    g_string_truncate(block, 0);
    va_list arguments;
    va_start(arguments, style);
    add_layer(chart, name, title, style, arguments);
    va_end(arguments);
}

void ts_chart_legend(TsChart *chart, const char *title, const char *style, ...)
{
    va_list arguments;
    va_start(arguments, style);
    add_layer(chart, "keyentry", title, style, arguments);
    va_end(arguments);
}

void ts_chart_finish(TsChart *chart)
{
    g_autofree char *title =
        ts_plot_quote(ts_section_words(chart->section, "title", ts_experiment_title(chart->experiment)));
    const char *remark = ts_chart_is_mixed(chart) ? ".\"\\n* Prediction: not measured on the real machine\""
                         : count_curves(chart, TRUE) > 0
                             ? ".\"\\nPrediction: not measured on the real machine\""
                             : "";
    guint columns = MAX(chart->legend_columns, 1), rows = (chart->legend_entries + columns - 1) / columns;
    double extra_lines = chart->slant_lines + 1.1 * MIN(rows, 40);
    chart->height_in += LINE_IN * (extra_lines + (*remark != '\0'));
    g_string_append_printf(chart->script,
                           "set title %s%s\nset bmargin %s\n"
                           "set key at screen 0.5, screen 0.015 center bottom vertical maxrows %u\nplot %s\n",
                           title, remark, ts_text_number(4.4 + extra_lines, 4).text, MAX(rows, 1),
                           chart->layers->str);
}
