/* Lays out the title, the legend and the axes of a chart. */
#include "views/chart-frame.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "views/plot.h"

#define MARGINS_IN 0.9
#define LETTERS_PER_IN 12.5
#define LINE_IN 0.2
#define MOST_TICS 200
#define MOST_CURVES 200 /* no eye tells more apart, and gnuplot's time grows with their square */

TsDrawing *ts_drawing_new(const TsFigure *chart, double width_in)
{
    TsDrawing *drawing = g_new(TsDrawing, 1);
    *drawing = (TsDrawing){.chart = chart,
                           .script = g_string_new(NULL),
                           .width_in = width_in,
                           .height_in = 2.1 + 0.28 * width_in,
                           .layers = g_string_new(NULL),
                           .overflowing = g_ptr_array_new(),
                           .curve_count = MIN(chart->curves->len, MOST_CURVES)};
    return drawing;
}

void ts_drawing_free(TsDrawing *drawing)
{
    g_string_free(drawing->script, TRUE);
    g_string_free(drawing->layers, TRUE);
    g_ptr_array_unref(drawing->overflowing);
    g_free(drawing);
}

int ts_drawing_letters(const TsDrawing *drawing)
{
    return (int)((drawing->width_in - MARGINS_IN) * LETTERS_PER_IN);
}

gboolean ts_drawing_warns(TsDrawing *drawing, const TsMark *mark)
{
    GPtrArray *marked = drawing->overflowing;
    if (mark->overflowing == NULL)
        return FALSE;
    if (marked->len == 0 || marked->pdata[marked->len - 1] != mark->overflowing)
        g_ptr_array_add(marked, (gpointer)mark->overflowing);
    return TRUE;
}

/* ---- Axes ---- */

/* Labels the multiples of each power of ten that are among `digits`, and gives the others a small tic.
 * Returns how many labels that makes. */
static guint place_log_tics(double least, double most, const char *digits, GString *tics)
{
    const int most_decades = 10;
    int first = (int)floor(log10(least)), last = (int)floor(log10(most)),
        stride = 1 + (last - first) / most_decades;
    guint labels = 0;
    g_string_truncate(tics, 0);
    for (int power = first; power <= last; power += stride) {
        for (int digit = 1; digit <= (stride == 1 ? 9 : 1); digit++) {
            double place = digit * pow(10, power);
            gboolean is_labelled = strchr(digits, '0' + digit) != NULL;
            if (place < least || place > most)
                continue;
            labels += is_labelled;
            g_string_append_printf(tics, is_labelled ? "%s%s" : "%s'' %s 1", tics->len > 0 ? ", " : "",
                                   ts_text_number(place, 6).text);
        }
    }
    return labels;
}

/* gnuplot 5.4 labels only the powers of ten, however few, and 6.0 turns to linear tics when they are few. */
static void set_log_tics(TsDrawing *drawing, char axis, double least, double most)
{
    static const char *const choices[] = {"1", "125", "123456789"};
    g_autoptr(GString) tics = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (place_log_tics(least, most, choices[i], tics) >= 3) {
            g_string_append_printf(drawing->script, "set %ctics (%s)\n", axis, tics->str);
            return;
        }
    }
    g_string_append_printf(drawing->script, "set %ctics nologscale\n", axis);
}

void ts_drawing_range(TsDrawing *drawing, char axis, double least, double most, gboolean log)
{
    g_string_append_printf(drawing->script, "set %crange [%s:%s]\n", axis, ts_text_number(least, 15).text,
                           ts_text_number(most, 15).text);
    if (log) {
        g_string_append_printf(drawing->script, "set logscale %c\n", axis);
        set_log_tics(drawing, axis, least, most);
    }
}

static char *tic_text(const char *text)
{
    gint64 whole = 0;
    return g_strdup(
        g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &whole, NULL) ? ts_text_count(whole).text : text);
}

void ts_drawing_categories(TsDrawing *drawing, char axis, const GPtrArray *texts)
{
    g_autoptr(GString) tics = g_string_new(NULL);
    glong longest = 0;
    for (guint i = 0; i < texts->len; i += 1 + texts->len / MOST_TICS) {
        g_autofree char *text = tic_text(texts->pdata[i]);
        longest = MAX(longest, g_utf8_strlen(text, -1));
        ts_plot_add_tic(tics, text, i);
    }
    gboolean slanted = axis == 'x' && (longest + 1) * (glong)texts->len > ts_drawing_letters(drawing);
    drawing->slant_lines += slanted ? 0.28 * MIN(longest, 40) : 0;
    g_string_append_printf(drawing->script, "set %ctics scale 0 %s (%s)\nset grid no%ctics\n", axis,
                           slanted ? "rotate by 35 right" : "", tics->str, axis);
    ts_drawing_range(drawing, axis, -0.5, texts->len - 0.5, FALSE);
}

static int by_number(gconstpointer a, gconstpointer b, gpointer numbers)
{
    double first = ((const double *)numbers)[*(const guint *)a],
           second = ((const double *)numbers)[*(const guint *)b];
    return (first > second) - (first < second);
}

/* Labels every `stride`th column, but none that would touch the one before. Returns how many it labelled. */
static guint place_tics(const TsDrawing *drawing, const guint *order, guint stride, double span, gboolean log,
                        GString *tics)
{
    const TsFigure *chart = drawing->chart;
    guint placed = 0;
    double taken_to = -INFINITY;
    g_string_truncate(tics, 0);
    for (guint i = stride - 1; i < chart->columns->texts->len; i += stride) {
        double number = g_array_index(chart->columns->numbers, double, order[i]);
        g_autofree char *text = tic_text(chart->columns->texts->pdata[order[i]]);
        double centre = (log ? log2(number) : number) / span * ts_drawing_letters(drawing),
               half = strlen(text) / 2.0 + 0.3;
        if (centre - half >= taken_to) {
            ts_plot_add_tic(tics, text, number);
            taken_to = centre + half;
            placed++;
        }
    }
    return placed;
}

/* Even gaps look best, so a crowded axis has every second label, or every third. */
static void add_column_tics(TsDrawing *drawing, const guint *order, double span, gboolean log)
{
    const TsFigure *chart = drawing->chart;
    g_autoptr(GString) tics = g_string_new(NULL);
    guint count = chart->columns->texts->len, stride = 1;
    while (5 * place_tics(drawing, order, stride, span, log, tics) < 3 * (count / stride))
        stride += 1 + stride / 4;
    g_string_append_printf(drawing->script, "set xtics (%s)\n", tics->str);
}

void ts_drawing_numbers(TsDrawing *drawing, gboolean log)
{
    const TsFigure *chart = drawing->chart;
    guint count = chart->columns->numbers->len;
    double *numbers = (gpointer)chart->columns->numbers->data;
    g_autofree guint *order = g_new0(guint, MAX(count, 1));
    for (guint i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, by_number, numbers);
    double least = numbers[order[0]], most = numbers[order[count - 1]];
    log = log && least > 0;
    double span = most == least ? MAX(log ? 1 : fabs(most), 1) : log ? log2(most / least) : most - least;
    double margin = 0.04 * span;
    ts_drawing_range(drawing, 'x', log ? least / exp2(margin) : least - margin,
                     log ? most * exp2(margin) : most + margin, log);
    if (chart->has_column_tics)
        add_column_tics(drawing, order, span + 2 * margin, log);
}

/* ---- Layers ---- */

G_GNUC_PRINTF(4, 0)
static void add_layer(TsDrawing *drawing, const char *source, const char *title, const char *style,
                      va_list arguments)
{
    g_autofree char *quoted = ts_plot_quote(title ? title : "");
    g_string_append_printf(drawing->layers, "%s%s ", drawing->layers->len > 0 ? ", \\\n  " : "", source);
    g_string_append_vprintf(drawing->layers, style, arguments);
    g_string_append_printf(drawing->layers, " title %s", quoted);
    if (title != NULL && *title != '\0') {
        guint fitting = MAX(ts_drawing_letters(drawing) / (g_utf8_strlen(title, -1) + 7), 1);
        drawing->legend_columns =
            drawing->legend_entries++ == 0 ? fitting : MIN(drawing->legend_columns, fitting);
    }
}

void ts_drawing_layer(TsDrawing *drawing, GString *block, const char *title, const char *style, ...)
{
    if (block->len == 0)
        return;
    g_autofree char *name = g_strdup_printf("$block%u", drawing->blocks++);
    g_string_append_printf(drawing->script, "%s << END\n%sEND\n", name, block->str);
    g_string_truncate(block, 0);
    va_list arguments;
    va_start(arguments, style);
    add_layer(drawing, name, title, style, arguments);
    va_end(arguments);
}

void ts_drawing_legend(TsDrawing *drawing, const char *title, const char *style, ...)
{
    va_list arguments;
    va_start(arguments, style);
    add_layer(drawing, "keyentry", title, style, arguments);
    va_end(arguments);
}

/* ---- The title and the notes ---- */

/* Adds the lines of `text`, broken at spaces, as quoted strings. */
static void wrap(const char *text, glong letters, GPtrArray *lines)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **word = words; *word != NULL; word++) {
        if (line->len > 0 && g_utf8_strlen(line->str, -1) + 1 + g_utf8_strlen(*word, -1) > letters) {
            g_ptr_array_add(lines, ts_plot_quote(line->str));
            g_string_truncate(line, 0);
        }
        g_string_append_printf(line, "%s%s", line->len > 0 ? " " : "", *word);
    }
    g_ptr_array_add(lines, ts_plot_quote(line->str));
}

static GPtrArray *note_lines(const TsDrawing *drawing, const GPtrArray *notes, glong letters)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < notes->len; i++)
        wrap(notes->pdata[i], letters, lines);
    g_autofree char *excess =
        g_strdup_printf("Only the first %u of %s curves are drawn; choose some with where",
                        drawing->curve_count, ts_text_count(drawing->chart->curves->len).text);
    if (drawing->curve_count < drawing->chart->curves->len)
        wrap(excess, letters, lines);
    return lines;
}

/* Of the plot's height, from its foot. */
static TsText lines_up(const TsDrawing *drawing, double lines)
{
    return ts_text_number(lines * LINE_IN / drawing->height_in, 4);
}

void ts_drawing_finish(TsDrawing *drawing, const GPtrArray *sentences)
{
    const TsFigure *chart = drawing->chart;
    glong letters = lround(drawing->width_in * (LETTERS_PER_IN + 1.5));
    g_autoptr(GPtrArray) title = g_ptr_array_new_with_free_func(g_free),
                         notes = note_lines(drawing, sentences, letters);
    wrap(chart->title, letters, title);
    guint columns = MAX(drawing->legend_columns, 1), rows = (drawing->legend_entries + columns - 1) / columns;
    double foot_lines = drawing->slant_lines + 1.1 * MIN(rows, 40) + notes->len + 0.4;
    /* gnuplot gives a legend no more rows than the plot's area could hold. */
    drawing->height_in = MAX(drawing->height_in, LINE_IN * (6.5 + 1.1 * MIN(rows, 40)));
    drawing->height_in += LINE_IN * (foot_lines + title->len - 1);

    ts_plot_set_text(drawing->script, "xlabel", chart->x_label);
    if (chart->y_label != NULL)
        ts_plot_set_text(drawing->script, "ylabel", chart->y_label);
    /* The title and the notes stand on the whole picture, for long tics can push the plot's area aside. */
    for (guint i = 0; i < title->len; i++)
        g_string_append_printf(drawing->script, "set label %s at screen 0.5, screen 1 - %s center\n",
                               (const char *)title->pdata[i], lines_up(drawing, i + 0.9).text);
    for (guint i = 0; i < notes->len; i++)
        g_string_append_printf(drawing->script,
                               "set label %s at screen 0.01, screen %s textcolor rgb '#555555'\n",
                               (const char *)notes->pdata[i], lines_up(drawing, notes->len - i - 0.3).text);
    g_string_append_printf(drawing->script,
                           "set tmargin at screen 1 - %s\nset bmargin at screen %s\n"
                           "set key at screen 0.5, screen %s center bottom vertical maxrows %u\nplot %s\n",
                           lines_up(drawing, title->len + 1.1).text, lines_up(drawing, 3.7 + foot_lines).text,
                           lines_up(drawing, notes->len + 0.6).text, MAX(rows, 1), drawing->layers->str);
}
