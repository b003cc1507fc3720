/* Writes the table of errors, and names the worst measurement of each kind that misses. */
#include "study/page/validation.h"

#include <math.h>

#include "study/page/contents.h"
#include "study/page/html.h"

#define NEAR 0.15 /* a larger error is a miss */

static const char *cause_of(const TsIniHeader *words, const char *name)
{
    g_autofree char *key = g_strconcat("cause.", name, NULL);
    for (guint i = 0; words != NULL && i < words->entries->len; i++)
        if (g_str_equal(((const TsIniEntry *)words->entries->pdata[i])->key, key))
            return ((const TsIniEntry *)words->entries->pdata[i])->whole;
    return NULL;
}

/* The measurement whose error has just this size, or NULL. */
static JsonObject *row_with_error(JsonObject *accuracy, double size)
{
    g_autoptr(GList) sets = json_object_get_values(accuracy);
    for (const GList *set = sets; set != NULL; set = set->next) {
        JsonArray *rows = JSON_NODE_HOLDS_ARRAY(set->data) ? json_node_get_array(set->data) : NULL;
        for (guint i = 0; rows != NULL && i < json_array_get_length(rows); i++)
            if (fabs(ts_json_number(json_array_get_object_element(rows, i), "error")) == size)
                return json_array_get_object_element(rows, i);
    }
    return NULL;
}

/* A row's inputs come before its "published". */
static char *inputs_of(JsonObject *row)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GList) keys = json_object_get_members(row);
    for (const GList *key = keys; key != NULL && !g_str_equal(key->data, "published"); key = key->next) {
        g_autofree char *name = g_strdelimit(g_strdup(key->data), "_", ' ');
        const char *word = ts_json_text(row, key->data);
        g_string_append_printf(text, "%s%s = %s", text->len > 0 ? ", " : "", name,
                               word ? word : ts_text_number(ts_json_number(row, key->data), 12).text);
    }
    return g_string_free(text, FALSE);
}

static void add_worst(GString *page, const TsIniHeader *words, JsonObject *accuracy, JsonObject *summary)
{
    double largest = ts_json_number(summary, "largest_error");
    JsonObject *row = largest > NEAR ? row_with_error(accuracy, largest) : NULL;
    if (row == NULL || json_object_has_member(row, "figure")) /* the figures above explain their own */
        return;
    g_autofree char *inputs = inputs_of(row);
    const char *cause = cause_of(words, ts_json_text(summary, "name"));
    ts_html_add(page, "<li><b>%s</b> is worst at %s: %s simulated against %s published (%s). %s\n",
                ts_json_text(summary, "title"), inputs,
                ts_text_number(ts_json_number(row, "simulated"), 3).text,
                ts_text_number(ts_json_number(row, "published"), 3).text,
                ts_html_signed_percent(ts_json_number(row, "error")).text,
                cause ? cause : "No cause has been established.");
}

void ts_validation_add(GString *page, const TsIniHeader *words, JsonObject *accuracy)
{
    static const char *const headings[] = {"Measurements", "Values",        "Used in the fit", "Median error",
                                           "Mean error",   "Largest error", "Within 15%",      NULL};
    static const char *const errors[] = {"median_error", "mean_error", "largest_error"};
    ts_html_add(page, "<h2 id='accuracy'>Accuracy</h2>\n");
    ts_contents_add_words(page, words);
    TsHtmlTable table = ts_html_table_begin(page, headings);
    JsonArray *rows = json_object_get_array_member(accuracy, "summary");
    for (guint i = 0; i < json_array_get_length(rows); i++) {
        JsonObject *row = json_array_get_object_element(rows, i);
        ts_html_cell(&table, ts_json_text(row, "title"));
        ts_html_cell(&table, ts_text_number(ts_json_number(row, "values"), 9).text);
        ts_html_cell(&table, ts_text_number(ts_json_number(row, "used_in_fit"), 9).text);
        for (gsize j = 0; j < G_N_ELEMENTS(errors); j++)
            ts_html_cell(&table, ts_html_percent(ts_json_number(row, errors[j])).text);
        ts_html_cell(&table, ts_text_number(ts_json_number(row, "within_15_percent"), 9).text);
    }
    ts_html_table_end(&table);
    ts_html_add(page, "<ul>\n");
    for (guint i = 0; i < json_array_get_length(rows); i++)
        add_worst(page, words, accuracy, json_array_get_object_element(rows, i));
    ts_html_add(page, "</ul>\n");
    ts_html_add(page, "<p class='files'>Made by <code>taihusim validate</code>. Every value is in <a "
                      "href='validate.json'>validate.json</a>.</p>\n");
}
