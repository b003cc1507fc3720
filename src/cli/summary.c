/* A run's result as a person reads it. Everything comes from its JSON. */
#include <math.h>
#include <stdio.h>

#include "cli/cli.h"

#define BAR_WIDTH 30
#define NAME_WIDTH 11

TsText ts_cli_count(JsonObject *json, const char *key)
{
    return ts_text_count((gint64)ts_json_number(json, key));
}

static const char *plural(JsonObject *json, const char *key)
{
    return ts_json_number(json, key) == 1 ? "" : "s";
}

void ts_cli_bar(FILE *stream, const char *name, int name_width, const char *amount, double share,
                const char *remark)
{
    g_autofree char *bar = g_strnfill((gsize)lround(CLAMP(share, 0, 1) * BAR_WIDTH), '#');
    g_autofree char *line = g_strdup_printf("  %-*s %9s %4.0f%%  %-*s  %s", name_width, name, amount,
                                            100 * share, BAR_WIDTH, bar, remark);
    fprintf(stream, "%s\n", g_strchomp(line));
}

void ts_cli_assumed(JsonObject *json, FILE *stream)
{
    if (ts_json_text(json, "assumed") != NULL)
        fprintf(stream, "Assumed: %s\n", ts_json_text(json, "assumed"));
}

/* A compiled program also waits for main memory without DMA. */
void ts_cli_breakdown(JsonObject *json, FILE *stream)
{
    gboolean compiled = ts_json_find(json, "program") != NULL;
    const char *const kinds[][3] = {{"compute", "compute", ""},
                                    {"dma", compiled ? "memory" : "DMA", compiled ? " by DMA" : " moved"},
                                    {"register", "register", " moved"},
                                    {"network", "network", " moved"},
                                    {"other", "launches", ""}};
    double total_s = ts_json_number(json, "time.total_s");
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        double spent_s = ts_json_number(ts_json_object(json, "breakdown_s"), kinds[i][0]);
        double bytes = ts_json_number(ts_json_object(json, "bytes"), kinds[i][0]);
        g_autofree char *moved = g_strconcat(ts_text_bytes(bytes).text, kinds[i][2], NULL);
        ts_cli_bar(stream, kinds[i][1], NAME_WIDTH, ts_text_seconds(spent_s).text,
                   total_s > 0 ? spent_s / total_s : 0, bytes > 0 || (bytes == 0 && !compiled) ? moved : "");
    }
    ts_cli_assumed(json, stream);
}

static void print_job(JsonObject *json)
{
    printf("%s (%s) on %s node%s, %s CPEs: n = %s, d = %s", ts_json_text(json, "algorithm"),
           ts_json_text(json, "strategy"), ts_cli_count(json, "nodes").text, plural(json, "nodes"),
           ts_text_count((gint64)ts_json_number(json, "cgs") * TS_CPES).text, ts_cli_count(json, "n").text,
           ts_cli_count(json, "d").text);
    if (ts_json_number(json, "k") > 0)
        printf(", k = %s", ts_cli_count(json, "k").text);
    printf(", %s\n\n", ts_json_text(json, "precision"));

    static const char *const parts[][2] = {
        {"cgs", "over the CGs"}, {"cpes", "over the CPEs"}, {"tile", "tiles of"}};
    for (gsize i = 0; i < G_N_ELEMENTS(parts) && ts_json_find(json, "partition.tile") != NULL; i++) {
        JsonObject *part = ts_json_object(ts_json_object(json, "partition"), parts[i][0]);
        printf("%s%s %s:%s:%s%s", i == 0 ? "Cut         n:k:d " : ", ", parts[i][1],
               ts_cli_count(part, "n").text, ts_cli_count(part, "k").text, ts_cli_count(part, "d").text,
               i == 2 ? "\n" : "");
    }
}

void ts_cli_scores(JsonObject *json, FILE *stream)
{
    if (ts_json_find(json, "inertia") != NULL)
        fprintf(stream, "Inertia     %s\n", ts_text_number(ts_json_number(json, "inertia"), 10).text);
    if (ts_json_find(json, "quality") != NULL)
        fprintf(stream, "Quality     Rand %.4f, adjusted Rand %.4f, Jaccard %.4f, Fowlkes-Mallows %.4f\n",
                ts_json_number(json, "quality.rand"), ts_json_number(json, "quality.adjusted_rand"),
                ts_json_number(json, "quality.jaccard"), ts_json_number(json, "quality.fowlkes_mallows"));
}

static void print_clusters(JsonObject *json)
{
    if (ts_json_find(json, "cluster_size") == NULL) {
        printf("Clusters    none computed: %s iteration%s timed\n", ts_cli_count(json, "iterations").text,
               plural(json, "iterations"));
        return;
    }
    printf("Clusters    %s, of %s to %s samples; %s after %s iteration%s%s\n",
           ts_cli_count(json, "clusters").text, ts_cli_count(json, "cluster_size.smallest").text,
           ts_cli_count(json, "cluster_size.largest").text,
           ts_json_number(json, "converged") ? "converged" : "stopped, not converged,",
           ts_cli_count(json, "iterations").text, plural(json, "iterations"),
           ts_json_find(json, "verified") ? "; verified" : "");
    ts_cli_scores(json, stdout);
}

/* What the algorithm reported under top-level keys of its own, which stand between these two. */
static void print_own_keys(JsonObject *json)
{
    g_autoptr(GList) keys = json_object_get_members(json);
    GList *key = g_list_find_custom(keys, "precision", (GCompareFunc)g_strcmp0)->next;
    for (; !g_str_equal(key->data, "prediction"); key = key->next) {
        double number = ts_json_number(json, key->data);
        const char *text = ts_json_text(json, key->data);
        if (!isnan(number) || text != NULL)
            printf("%-11s %s\n", (const char *)key->data, text ? text : ts_text_number(number, 7).text);
    }
}

static void print_time(JsonObject *json)
{
    double total_s = ts_json_number(json, "time.total_s");
    printf("Time        %s an iteration, %s in all (simulated; %s)\n",
           ts_text_seconds(ts_json_number(json, "time.iteration_s")).text, ts_text_seconds(total_s).text,
           ts_json_number(json, "prediction") ? "a prediction" : "a schedule measured on the real machine");
    JsonArray *declared = json_object_get_array_member(json, "declared_costs");
    for (guint i = 0, count = json_array_get_length(declared); i < count; i++)
        printf("%s'%s'%s", i > 0 ? ", " : "Declared    the plug-in's own word is taken for the cost of ",
               json_array_get_string_element(declared, i), i + 1 == count ? "\n" : "");
    if (ts_json_find(json, "checked") != NULL)
        puts("Checked     no hazard, and every shortcut agrees with its program");
    JsonObject *phases = ts_json_object(json, "phases_s");
    g_autoptr(GList) names = phases ? json_object_get_members(phases) : NULL;
    for (GList *name = names; name != NULL; name = name->next)
        printf("%s%s %s%s", name->prev ? ", " : "Phases      ", (const char *)name->data,
               ts_text_seconds(ts_json_number(phases, name->data)).text, name->next ? "" : "\n");

    puts("\nWhere the time went");
    ts_cli_breakdown(json, stdout);
}

static void print_ldm(JsonObject *json)
{
    JsonObject *buffers = ts_json_object(json, "ldm.buffers");
    if (buffers == NULL)
        return;
    double capacity = ts_json_number(json, "ldm.capacity_bytes"), free_bytes = capacity;
    printf("\nLDM of the fullest CPE, %s B\n", ts_cli_count(json, "ldm.capacity_bytes").text);
    g_autoptr(GList) names = json_object_get_members(buffers);
    for (GList *name = names; name != NULL; name = name->next) {
        double bytes = ts_json_number(buffers, name->data);
        g_autofree char *amount = g_strconcat(ts_text_count((gint64)bytes).text, " B", NULL);
        ts_cli_bar(stdout, name->data, NAME_WIDTH, amount, bytes / capacity, "");
        free_bytes -= bytes;
    }
    g_autofree char *amount = g_strconcat(ts_text_count((gint64)free_bytes).text, " B", NULL);
    ts_cli_bar(stdout, "(free)", NAME_WIDTH, amount, free_bytes / capacity, "");
}

void ts_cli_warnings(JsonObject *json)
{
    JsonArray *warnings = json_object_get_array_member(json, "warnings");
    for (guint i = 0; i < json_array_get_length(warnings); i++)
        fprintf(stderr, "taihusim: warning: %s\n", json_array_get_string_element(warnings, i));
}

void ts_cli_summary(JsonObject *json)
{
    print_job(json);
    print_clusters(json);
    print_own_keys(json);
    print_time(json);
    print_ldm(json);
    g_autofree char *bottleneck = ts_result_bottleneck(json);
    printf("\nBottleneck: %s.\n", bottleneck);
}
