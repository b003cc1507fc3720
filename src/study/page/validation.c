/* Writes the table of errors, and names the worst measurement of each kind that misses. */
#include "study/page/validation.h"

#include <math.h>
#include <string.h>

#include "study/accuracy/probes.h"
#include "study/page/contents.h"
#include "study/page/html.h"
#include "study/sweep/captions.h"

#define NEAR 0.15 /* a larger error is a miss */

static const char *cause_of(const TsIniHeader *words, const char *name)
{
    g_autofree char *key = g_strconcat("cause.", name, NULL);
    for (guint i = 0; words != NULL && i < words->entries->len; i++)
        if (g_str_equal(((const TsIniEntry *)words->entries->pdata[i])->key, key))
            return ((const TsIniEntry *)words->entries->pdata[i])->whole;
    return NULL;
}

/* The measurement whose error has just this size, or NULL; and the name of its set. */
static JsonObject *row_with_error(JsonObject *accuracy, double size, const char **name)
{
    g_autoptr(GList) sets = json_object_get_members(accuracy);
    for (const GList *set = sets; set != NULL; set = set->next) {
        JsonNode *node = json_object_get_member(accuracy, set->data);
        JsonArray *rows = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
        *name = set->data;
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
    const char *set = NULL;
    JsonObject *row = largest > NEAR ? row_with_error(accuracy, largest, &set) : NULL;
    const TsProbe *probe = row ? ts_probe_find(set) : NULL;
    if (probe == NULL) /* the figures above explain the timings */
        return;
    g_autofree char *inputs = inputs_of(row);
    const char *cause = cause_of(words, ts_json_text(summary, "name"));
    const char *unit = ts_json_text(row, "unit") ? ts_json_text(row, "unit") : probe->unit;
    gboolean is_rate = strchr(unit, '/') != NULL;
    double error = ts_json_number(row, "error");
    ts_html_add(page, "<li><b>%s</b> is worst at %s: %s %s simulated against %s published (%s, too %s). %s\n",
                ts_json_text(summary, "title"), inputs,
                ts_key_text("", ts_json_number(row, "simulated")).text, unit,
                ts_key_text("", ts_json_number(row, "published")).text, ts_html_signed_percent(error).text,
                (error > 0) == is_rate ? "fast" : "slow", cause ? cause : "No cause has been established.");
}

void ts_validation_add(GString *page, const TsIniHeader *words, JsonObject *accuracy)
{
    static const char *const headings[] = {"Measurements", "Values",        "Used in the fit", "Median error",
                                           "Mean error",   "Largest error", "Within 15%",      NULL};
    static const char *const errors[] = {"median_error", "mean_error", "largest_error"};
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
