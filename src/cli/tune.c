/* taihusim tune: searches for a job's fastest schedule, and prints the report. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "io/output.h"
#include "study/tune/tune.h"

static TsText count_at(JsonObject *json, const char *key)
{
    return ts_text_count((gint64)ts_json_number(json, key));
}

static TsText time_at(JsonObject *json, const char *key)
{
    return ts_text_seconds(ts_json_number(json, key));
}

static TsText split_at(JsonObject *partition, const char *key)
{
    JsonObject *split = json_object_get_object_member(partition, key);
    TsText text;
    g_snprintf(text.text, sizeof text.text, "%.0f:%.0f:%.0f", ts_json_number(split, "n"),
               ts_json_number(split, "k"), ts_json_number(split, "d"));
    return text;
}

static void print_entry(const char *name, JsonObject *entry)
{
    static const char *const parts[] = {"breakdown_s.compute", "breakdown_s.dma", "breakdown_s.register",
                                        "breakdown_s.network"};
    static const char *const bounds[] = {"bounds_s.compute", "bounds_s.dma", "bounds_s.network"};
    JsonObject *partition = json_object_get_object_member(entry, "partition");
    printf("%4s %9s  %-13s %-8s %-13s", name, time_at(entry, "iteration_s").text,
           split_at(partition, "cgs").text, split_at(partition, "cpes").text,
           split_at(partition, "tile").text);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        printf(" %4.0f%%", 100 * ts_json_number(entry, parts[i]) / ts_json_number(entry, "time.total_s"));
    putchar(' ');
    for (gsize i = 0; i < G_N_ELEMENTS(bounds); i++) {
        double times = ts_json_number(entry, "iteration_s") / ts_json_number(entry, bounds[i]);
        printf(" %6s", times < 999 ? ts_text_number(times, 3).text : ">999");
    }
    putchar('\n');
}

static void print_ranking(JsonObject *report)
{
    printf("kmeans on %s node%s: n = %s, d = %s, k = %s, %s. Simulated times are predictions.\n\n",
           count_at(report, "nodes").text, ts_json_number(report, "nodes") == 1 ? "" : "s",
           count_at(report, "n").text, count_at(report, "d").text, count_at(report, "k").text,
           ts_json_text(report, "precision"));
    puts("                n:k:d over                              share of the time    times the bound of\n"
         "     iteration  CGs           CPEs     tiles          arith   DMA buses   MPI   arith    DMA    "
         "MPI");
    JsonArray *ranking = json_object_get_array_member(report, "ranking");
    for (guint i = 0; i < json_array_get_length(ranking); i++)
        print_entry(ts_text_count(i + 1).text, json_array_get_object_element(ranking, i));
    if (json_object_has_member(report, "baseline"))
        print_entry("base", json_object_get_object_member(report, "baseline"));
}

static void print_gain(JsonObject *report)
{
    if (!json_object_has_member(report, "baseline"))
        return;
    printf("\nThe best is %.3g times as fast as %s, at %.0f Gflop/s a CG. Step by step:\n",
           ts_json_number(report, "speedup"), ts_json_text(report, "baseline.strategy"),
           ts_json_number(report, "best.cg_flops_per_s") / 1e9);
    printf("  %9s          %s\n", time_at(report, "baseline.iteration_s").text,
           ts_json_text(report, "baseline.strategy"));
    JsonArray *steps = json_object_get_array_member(report, "steps");
    for (guint i = 0; i < json_array_get_length(steps); i++) {
        JsonObject *step = json_array_get_object_element(steps, i);
        printf("  %9s  x%-6.3g %s\n", time_at(step, "iteration_s").text, ts_json_number(step, "speedup"),
               ts_json_text(step, "step"));
    }
    if (json_object_has_member(report, "pessimistic"))
        printf(
            "With the assumed constants four times worse it is %.3g times as fast: %s against %s.\n  (%s)\n",
            ts_json_number(report, "pessimistic.speedup"), time_at(report, "pessimistic.iteration_s").text,
            time_at(report, "pessimistic.baseline_s").text, ts_json_text(report, "pessimistic.changes"));
}

static void print_rejections(JsonObject *report)
{
    static const char *const reasons[][2] = {
        {"rejected.cg_splits_by_estimate", "cuts over the CGs, estimated slower"},
        {"rejected.ldm", "schedules that do not fit the LDM"},
        {"rejected.memory", "that overflow main memory"},
        {"rejected.by_estimate", "estimated slower"},
        {"rejected.by_simulation", "simulated, and no faster"},
    };
    puts("\nRejected");
    for (gsize i = 0; i < G_N_ELEMENTS(reasons); i++)
        printf("  %9s  %s\n", count_at(report, reasons[i][0]).text, reasons[i][1]);
    JsonObject *named = json_node_get_object(ts_json_find(report, "rejected.named"));
    g_autoptr(GList) names = json_object_get_members(named);
    for (GList *name = names; name != NULL; name = name->next)
        printf("  %s\n", json_object_get_string_member(named, name->data));
}

static void print_sensitivity(JsonArray *entries)
{
    guint quiet = 0;
    puts("\nSensitivity: the winner's time with each constant halved and doubled");
    for (guint i = 0; i < json_array_get_length(entries); i++) {
        JsonObject *entry = json_array_get_object_element(entries, i);
        if (!ts_json_number(entry, "matters") && !ts_json_number(entry, "winner_changes")) {
            quiet++;
            continue;
        }
        double ratio = ts_json_number(entry, "time_ratio");
        printf("  %-22s %-8s", ts_json_text(entry, "constant"),
               ts_json_number(entry, "factor") < 1 ? "halved" : "doubled");
        if (isnan(ratio))
            fputs(" cannot run", stdout);
        else
            printf(" %+9.1f%%", 100 * (ratio - 1));
        JsonObject *other = json_object_has_member(entry, "new_winner")
                                ? json_object_get_object_member(entry, "new_winner")
                                : NULL;
        if (other != NULL)
            printf("  the winner changes, to %s over the CGs and %s over the CPEs",
                   split_at(other, "cgs").text, split_at(other, "cpes").text);
        putchar('\n');
    }
    printf("  The other %u changes move it by under 1%%, and leave it the winner.\n", quiet);
}

static void print_report(JsonObject *report, const char *schedule)
{
    print_ranking(report);
    print_gain(report);
    print_rejections(report);
    if (json_object_has_member(report, "sensitivity"))
        print_sensitivity(json_object_get_array_member(report, "sensitivity"));
    printf("\nThe best schedule, which --save FILE writes for --strategy FILE:\n%s", schedule);
}

/* Tuning times iterations by shape, so nothing that needs the clusters applies. */
static gboolean check_options(const TsJob *job, GError **error)
{
    static const char *const unused[] = {"verify", "literal", "trace", "report", NULL};
    for (const TsOption *option = ts_job_options; option->name != NULL; option++) {
        if ((option->kind == TS_OPTION_OUTPUT || g_strv_contains(unused, option->name)) &&
            ts_job_get(job, option->name) != NULL) {
            g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                        "--%s belongs to 'taihusim run': --save the schedule, and run that", option->name);
            return FALSE;
        }
    }
    return TRUE;
}

/* The report goes to standard output, so with --json the schedule cannot. */
static gboolean check_save(const TsJob *job, const char *save, gboolean as_json, GError **error)
{
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    const TsFileUse own[] = {{.what = "the data", .path = ts_job_get(job, "data")},
                             {.what = "--json", .path = as_json ? "-" : NULL, .written = TRUE},
                             {.what = "--save", .path = save, .written = TRUE}};
    g_array_append_vals(uses, own, G_N_ELEMENTS(own));
    GHashTableIter iterator;
    gpointer name = NULL, value = NULL;
    for (g_hash_table_iter_init(&iterator, job->options); g_hash_table_iter_next(&iterator, &name, &value);) {
        const TsOption *option = ts_job_option(job, name);
        if (option != NULL && option->argument != NULL && strstr(option->argument, "FILE") != NULL &&
            g_file_test(value, G_FILE_TEST_EXISTS))
            g_array_append_vals(uses, &(TsFileUse){.what = name, .path = value}, 1);
    }
    return ts_outputs_check_distinct((const TsFileUse *)(gconstpointer)uses->data, uses->len, error) &&
           ts_output_check(save, error);
}

gboolean ts_command_tune(int argc, char **argv, GError **error)
{
    g_autofree char *save = NULL, *top_text = NULL;
    gboolean as_json = FALSE;
    TsTuneOptions options = {0};
    const GOptionEntry entries[] = {
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &save, "Write the best schedule", "FILE"},
        {"top", 0, 0, G_OPTION_ARG_STRING, &top_text, "Schedules to list (default 5)", "N"},
        {"sensitivity", 0, 0, G_OPTION_ARG_NONE, &options.sensitivity,
         "Halve and double each constant of the machine", NULL},
        {"exhaustive", 0, 0, G_OPTION_ARG_NONE, &options.exhaustive,
         "Simulate every candidate; for small jobs", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the report as one JSON object", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("ALGORITHM [DATA]");
    g_option_context_set_summary(context,
                                 "Searches for the fastest schedule of kmeans. --schedule pins a key, and\n"
                                 "--strategy names the schedule to compare with.");
    g_option_context_set_description(
        context, "Examples:\n"
                 "  taihusim tune kmeans --shape 60000x784 -k 256 --save best.ini\n"
                 "  taihusim tune kmeans --shape 1265723x4096 -k 2000 --nodes 8 --sensitivity\n");
    g_autoptr(TsJob) job = ts_cli_parse_job(context, entries, argc, argv, error);
    gint64 top = 5;
    if (job == NULL || !check_options(job, error) ||
        (top_text != NULL && !ts_parse_integer("--top", top_text, 1, 100000, &top, error)) ||
        (save != NULL && !check_save(job, save, as_json, error)))
        return FALSE;

    options.top = top;
    job->on_progress = ts_cli_progress;
    TsSchedule best;
    g_autoptr(JsonObject) report = ts_tune(job, &options, &best, error);
    ts_cli_progress_end();
    if (report == NULL)
        return FALSE;
    g_autofree char *schedule = ts_schedule_text(&best), *json = ts_json_format(report);
    if (save != NULL && !ts_file_replace(save, schedule, strlen(schedule), error))
        return FALSE;
    ts_cli_warnings(report);
    if (as_json)
        fputs(json, stdout);
    else
        print_report(report, schedule);
    return TRUE;
}
