/* Finds the dips and the crossover of published curves, and of the simulated ones at the same points. */
#include "study/page/trends.h"

#include <math.h>

#include "study/page/html.h"
#include "study/sweep/chart.h"

/* Of TsMark: those with both a published and a simulated value. */
static GPtrArray *compared_marks(const TsCurve *curve)
{
    GPtrArray *marks = g_ptr_array_new();
    for (guint i = 0; i < curve->marks->len; i++) {
        TsMark *mark = &g_array_index(curve->marks, TsMark, i);
        if (!isnan(mark->published) && !isnan(mark->value))
            g_ptr_array_add(marks, mark);
    }
    return marks;
}

/* As "d = 2,048". */
static char *place_of(const TsChart *chart, const TsMark *mark)
{
    double number = g_array_index(chart->columns.numbers, double, mark->column);
    return g_strdup_printf("%s = %s", chart->columns.key,
                           number == floor(number) ? ts_text_count((gint64)number).text
                                                   : (const char *)chart->columns.texts->pdata[mark->column]);
}

static void add_dips(GString *text, const TsChart *chart, const TsCurve *curve)
{
    g_autoptr(GPtrArray) marks = compared_marks(curve);
    const TsMark *const *all = (const TsMark *const *)marks->pdata;
    if (marks->len < 2 || all[marks->len - 1]->published <= all[0]->published)
        return;
    for (guint i = 1; i < marks->len; i++) {
        double published = all[i]->published / all[i - 1]->published - 1,
               simulated = all[i]->value / all[i - 1]->value - 1;
        if (published >= 0 && simulated >= 0)
            continue;
        g_autofree char *place = place_of(chart, all[i]);
        g_string_append_printf(text, " At %s, %s %s by %s as published, and %s by %s as simulated.", place,
                               *curve->label ? curve->label : "the time", published < 0 ? "dips" : "rises",
                               ts_html_percent(fabs(published)).text, simulated < 0 ? "dips" : "rises",
                               ts_html_percent(fabs(simulated)).text);
    }
}

/* Where `second` is faster, among the columns that both have: "from d = 2,560 on", say. NULL if they share
 * none. */
static char *lead_of(const TsChart *chart, const GPtrArray *first, const GPtrArray *second,
                     gboolean published)
{
    const TsMark *since = NULL;
    guint shared = 0, wins = 0, run = 0;
    for (guint i = 0; i < second->len; i++) {
        for (guint j = 0; j < first->len; j++) {
            const TsMark *own = second->pdata[i], *other = first->pdata[j];
            if (own->column != other->column)
                continue;
            gboolean is_faster = published ? own->published < other->published : own->value < other->value;
            shared++;
            wins += is_faster;
            run = is_faster ? run + 1 : 0;
            if (run == 1)
                since = own;
        }
    }
    if (shared == 0)
        return NULL;
    if (wins == shared)
        return g_strdup_printf("at all %u points", shared);
    if (since == NULL || wins > run)
        return g_strdup_printf("at %u of %u points", wins, shared);
    g_autofree char *place = place_of(chart, since);
    return g_strdup_printf("from %s on", place);
}

static void add_crossover(GString *text, const TsChart *chart, const TsCurve *first, const TsCurve *second)
{
    g_autoptr(GPtrArray) firsts = compared_marks(first), seconds = compared_marks(second);
    g_autofree char *published = lead_of(chart, firsts, seconds, TRUE),
                    *simulated = lead_of(chart, firsts, seconds, FALSE);
    if (published != NULL)
        g_string_append_printf(text, " %s is faster than %s %s as published, and %s as simulated.",
                               second->label, first->label, published, simulated);
}

void ts_trends_add(GString *page, const TsExperiment *experiment)
{
    g_autoptr(GPtrArray) plots = ts_experiment_sections(experiment, "plot");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; experiment->published_source != NULL && i < plots->len; i++) {
        g_autoptr(TsChart) chart = ts_chart_new(experiment, plots->pdata[i], NULL);
        if (chart == NULL || chart->kind != TS_CHART_LINES || chart->show != TS_SHOW_VALUE)
            continue;
        if (chart->curves->len == 2)
            add_crossover(text, chart, chart->curves->pdata[0], chart->curves->pdata[1]);
        for (guint j = 0; j < chart->curves->len; j++)
            add_dips(text, chart, chart->curves->pdata[j]);
    }
    if (text->len > 0)
        ts_html_add(page, "<p class='trends'><b>Trend:</b>%s</p>\n", text->str);
}
