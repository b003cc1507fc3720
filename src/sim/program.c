/* One run of a compiled program. Unlike other jobs it has no worker process, as the program owns the standard
 * streams and the runtime catches its crashes. */
#include "sim/program.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "athread/execution.h"
#include "athread/host-limits.h"
#include "athread/listing.h"
#include "base/text.h"
#include "io/output.h"
#include "machine/failure.h"
#include "sim/usage.h"
#include "views/views.h"

#define MOST_RANKS 4096 /* each takes several of the 65,530 mappings that Linux allows a process */
#define MOST_TIMED_RANKS 163840
#define DEFAULT_STACK_MB 256
#define MOST_STACK_MB 4000

typedef struct {
    const TsProgramJob *job;
    void (*on_end)(const TsProgramEnd *end);
    TsExecutionSettings settings;
    TsExecution *execution;
    gint64 nodes;
} Run;

/* ---- Options ---- */

static gboolean parse_count(const char *option, const char *text, gint64 most, gint64 *value, GError **error)
{
    return text == NULL || ts_parse_integer(option, text, 1, most, value, error);
}

static gboolean check_timing_only(const TsProgramJob *job, gint64 ranks, GError **error)
{
    if (job->timing_only && job->check)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--check needs every value, and --timing-only leaves most out; check a smaller job");
    else if (!job->timing_only && ranks > MOST_RANKS)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--ranks: %s is more than the %s that can run with their values; add --timing-only",
                    ts_text_count(ranks).text, ts_text_count(MOST_RANKS).text);
    else
        return TRUE;
    return FALSE;
}

/* By default a program that can use several CGs gets as many as the ranks of its node leave it. */
static gboolean divide_nodes(const TsProgramJob *job, TsExecutionSettings *settings, gint64 node_cgs,
                             GError **error)
{
    gboolean uses_several = ts_image_uses_several_cgs(settings->image);
    gboolean takes_all = job->cgs != NULL ? g_str_equal(job->cgs, "all") : uses_several;
    const char *openmp_source = ts_image_string(
        settings->image, TS_IMAGE_ROW(settings->image, TS_TABLE_TARGET, TsImageTarget, 0)->openmp_source);
    gint64 per_node = 1, cgs = 1;
    if (!parse_count("--ranks-per-node", job->ranks_per_node, node_cgs, &per_node, error) ||
        (!takes_all && !parse_count("--cgs", job->cgs, node_cgs, &cgs, error)))
        return FALSE;
    settings->cgs = (int)(takes_all ? node_cgs / per_node : cgs);
    settings->used_cgs = uses_several ? settings->cgs : 1;
    settings->ranks_per_node = job->ranks_per_node != NULL ? per_node : node_cgs / settings->cgs;
    if (settings->ranks_per_node * settings->cgs > node_cgs)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%d ranks of %d CGs each do not fit a node of %d CGs; lower --ranks-per-node or --cgs "
                    "(bsub's -np or -mpecg)",
                    (int)per_node, settings->cgs, (int)node_cgs);
    else if (settings->cgs > 1 && *openmp_source != '\0')
        g_set_error(
            error, TS_ERROR, TS_ERROR_INPUT,
            "%s: OpenMP is not supported, so its loops would keep to one of the rank's %d CGs; start a "
            "pthread for each, or leave out -fopenmp",
            openmp_source, settings->cgs);
    else if (uses_several && job->timing_only)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--timing-only cannot follow threads or athread_spawn_cgs, which %s has; leave it out",
                    job->arguments[0]);
    else if (uses_several && settings->ranks * settings->cgs > MOST_RANKS)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--ranks: %s ranks of %d CGs each are more than the %s CGs that can run; use fewer",
                    ts_text_count(settings->ranks).text, settings->cgs, ts_text_count(MOST_RANKS).text);
    else
        return TRUE;
    return FALSE;
}

static gboolean share_ldm(const TsProgramJob *job, TsExecutionSettings *settings, const TsMachine *machine,
                          GError **error)
{
    static const int cpes_by_mode[] = {4, 8, 16, 0, TS_CPES, TS_CPES};
    gint64 mode = 0, kib = 0;
    if (job->ldm_share_size != NULL &&
        !ts_parse_integer("--ldm-share-size", job->ldm_share_size, 0, G_MAXINT, &kib, error))
        return FALSE;
    if (job->ldm_share_mode == NULL)
        return TRUE;
    if (!ts_parse_integer("--ldm-share-mode", job->ldm_share_mode, 0, G_N_ELEMENTS(cpes_by_mode) - 1, &mode,
                          error))
        return FALSE;
    settings->shared_ldm.mode = (int)mode;
    settings->shared_ldm.cpes = cpes_by_mode[mode];
    settings->shared_ldm.bytes = (gsize)kib << 10;
    if (!ts_has_pro_interface(machine))
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--ldm-share-mode: only the SW26010-Pro has shared LDM; leave the option out");
    else if (cpes_by_mode[mode] == 0)
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "--ldm-share-mode: what %d does is not known; use 0, 1 or 2 for groups of 4, 8 or 16 "
                    "CPEs, or 4 or 5 for all",
                    (int)mode);
    else
        return TRUE;
    return FALSE;
}

static gboolean parse_options(Run *run, const TsMachine *machine, GError **error)
{
    const TsProgramJob *job = run->job;
    TsExecutionSettings *settings = &run->settings;
    gint64 cpes = TS_CPES, stack_mb = DEFAULT_STACK_MB;
    settings->ranks = 1;
    settings->max_time_s = INFINITY;
    settings->merges = !job->no_merge;
    settings->stacks_in_memory = job->stacks_in_memory;
    settings->folds = !job->no_fold;
    if (!parse_count("--ranks", job->ranks, MOST_TIMED_RANKS, &settings->ranks, error) ||
        !check_timing_only(job, settings->ranks, error) ||
        !divide_nodes(job, settings, (gint64)machine->cgs_per_node, error) ||
        !share_ldm(job, settings, machine, error) ||
        !parse_count("--cpes", job->cpes, TS_CPES, &cpes, error) ||
        !parse_count("--host-stack", job->host_stack, MOST_STACK_MB, &stack_mb, error) ||
        (job->max_time != NULL &&
         !ts_parse_number("--max-time", job->max_time, 1e-9, 1e9, &settings->max_time_s, error)))
        return FALSE;
    if (job->timing_only && job->stacks_in_memory && ts_has_pro_interface(machine)) {
        g_set_error(
            error, TS_ERROR, TS_ERROR_INPUT,
            "--timing-only cannot follow values through stacks in main memory; give bsub -b, or leave "
            "out --stacks-in-memory");
        return FALSE;
    }
    settings->cpes = (int)cpes;
    settings->host_stack_bytes = (gsize)stack_mb << 20;
    run->nodes = (settings->ranks + settings->ranks_per_node - 1) / settings->ranks_per_node;
    return TRUE;
}

/* The one that the program was built for, unless --platform names another. */
static TsPlatform *open_platform(const TsProgramJob *job, const TsImage *image, GError **error)
{
    const TsImageTarget *target = TS_IMAGE_ROW(image, TS_TABLE_TARGET, TsImageTarget, 0);
    const char *xml = ts_image_string(image, target->xml), *chip = ts_image_string(image, target->chip);
    g_autoptr(TsPlatform) platform = job->platform == NULL && *xml != '\0'
                                         ? ts_platform_parse(ts_image_string(image, target->name), xml, error)
                                         : ts_platform_read(job->platform, error);
    if (platform == NULL || !ts_platform_change(platform, job->changes, TS_JOBS_COMPILED, error))
        return NULL;
    const char *own_chip = ts_chip_text(ts_platform_machine(platform));
    if (g_str_equal(chip, own_chip))
        return g_steal_pointer(&platform);
    g_set_error(
        error, TS_ERROR, TS_ERROR_INPUT,
        "%s was built for %s, and this machine has %s; compile it again, and give the same --platform "
        "and --set to 'taihusim cc' or 'taihusim env'",
        job->arguments[0], chip, own_chip);
    return NULL;
}

static void add_input(GArray *uses, const char *what, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_array_append_vals(uses, &(TsFileUse){.what = what, .path = path}, 1);
}

void ts_program_add_inputs(GArray *uses, char **arguments, const TsImage *image)
{
    g_array_append_vals(uses, &(TsFileUse){.what = "the program's input", .path = "-"}, 1);
    add_input(uses, "the program", arguments[0]);
    for (char **argument = arguments + 1; *argument != NULL; argument++) {
        add_input(uses, "the program's argument", *argument);
        if (strchr(*argument, '=') != NULL)
            add_input(uses, "the program's argument", strchr(*argument, '=') + 1);
    }
    for (guint i = 0; i < image->tables[TS_TABLE_INPUTS]->len; i++)
        add_input(uses, "the program's source",
                  ts_image_string(image, *TS_IMAGE_ROW(image, TS_TABLE_INPUTS, guint32, i)));
    /* These names are relative, and so still hold after the project's folder is copied. */
    for (guint i = 0; i < image->tables[TS_TABLE_SOURCES]->len; i++)
        add_input(uses, "the program's source",
                  ts_image_string(image, TS_IMAGE_ROW(image, TS_TABLE_SOURCES, TsImageSource, i)->file));
}

static gboolean check_outputs(const TsProgramJob *job, const TsImage *image, GError **error)
{
    const TsFileUse options[] = {
        {.what = "--platform", .path = job->platform},
        {.what = "--result", .path = job->result, .written = TRUE},
        {.what = "--trace", .path = job->trace, .written = TRUE},
        {.what = "--report", .path = job->report, .written = TRUE},
    };
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(TsFileUse));
    ts_program_add_inputs(uses, job->arguments, image);
    g_array_append_vals(uses, options, G_N_ELEMENTS(options));
    return ts_outputs_check_distinct((const TsFileUse *)uses->data, uses->len, error) &&
           ts_views_check(job->trace, job->report, error) &&
           (job->result == NULL || ts_output_check(job->result, error));
}

/* ---- The end ---- */

/* Adds a clause to what the result says of its prices. */
static void note_assumed(JsonObject *result, const char *clause)
{
    const char *before = ts_json_text(result, "assumed");
    g_autofree char *text = before != NULL ? g_strconcat(before, "; ", clause, NULL) : g_strdup(clause);
    ts_json_set_text(result, "assumed", text);
}

static JsonObject *describe(const Run *run, const TsSystemUsage *usage, int status)
{
    JsonObject *result = json_object_new();
    g_autofree char *name = g_filename_display_basename(run->job->arguments[0]);
    ts_json_set_count(result, "format", 1);
    ts_json_set_text(result, "program", name);
    ts_json_set_count(result, "status", status);
    ts_json_set_count(result, "nodes", (double)run->nodes);
    ts_json_set_count(result, "cgs", (double)(run->settings.ranks * run->settings.used_cgs));
    json_object_set_boolean_member(result, "prediction", TRUE);
    ts_usage_report(result, ts_execution_system(run->execution), usage, TS_F64);
    json_object_remove_member(result, "flops"); /* they are not counted */
    if (run->settings.used_cgs > 1)
        note_assumed(result, "the price of another CG's memory, and of threads");
    if (run->settings.shared_ldm.cpes > 0)
        note_assumed(result, "the price of shared LDM");
    ts_execution_report(run->execution, result);
    const GPtrArray *warnings = ts_platform_warnings(run->settings.platform);
    for (guint i = 0; i < warnings->len; i++)
        json_array_add_string_element(json_object_get_array_member(result, "warnings"), warnings->pdata[i]);
    return result;
}

/* The options that can change the result, as a report names them. */
static GHashTable *options_of(const TsProgramJob *job, const TsImage *image)
{
    const char *built_for =
        ts_image_string(image, TS_IMAGE_ROW(image, TS_TABLE_TARGET, TsImageTarget, 0)->name);
    const struct {
        const char *name;
        char *text;
    } given[] = {
        {"arguments", job->arguments[1] != NULL ? g_strjoinv(" ", job->arguments + 1) : NULL},
        {"ranks-per-node", g_strdup(job->ranks_per_node)},
        {"cgs", g_strcmp0(job->cgs, "1") != 0 ? g_strdup(job->cgs) : NULL},
        {"cpes", g_strdup(job->cpes)},
        {"ldm-share-mode", g_strdup(job->ldm_share_mode)},
        {"ldm-share-size", g_strdup(job->ldm_share_size)},
        {"platform", g_strdup(job->platform != NULL || *built_for == '\0' ? job->platform : built_for)},
        {"set", job->changes != NULL && job->changes[0] != NULL ? g_strjoinv("\n", job->changes) : NULL},
        {"timing-only", job->timing_only ? g_strdup("true") : NULL},
        {"check", job->check ? g_strdup("true") : NULL},
    };
    GHashTable *options = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (gsize i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i].text != NULL)
            g_hash_table_insert(options, (gpointer)given[i].name, given[i].text);
    return options;
}

static void write_text(const char *path, GString *text)
{
    GError *error = NULL;
    if (!ts_file_replace(path, text->str, text->len, &error))
        ts_fail(TS_ERROR_FAILED, "%s", error->message);
    g_string_free(text, TRUE);
}

static void on_finished(TsExecution *execution, int status, gpointer data)
{
    const Run *run = data;
    const TsProgramJob *job = run->job;
    ts_execution_leave(execution);
    status = ts_execution_status(execution, status);
    TsSystemUsage usage = ts_system_add_up(ts_execution_system(execution));
    JsonObject *result = describe(run, &usage, status);
    TsFinishedRun finished = {
        .system = ts_execution_system(execution), .busiest_rank = usage.busiest_rank, .result = result};
    if (job->trace != NULL || job->report != NULL) {
        finished.options = options_of(job, run->settings.image);
        finished.listing = ts_execution_listing(execution, result);
    }
    fflush(stdout); /* --result may be standard output */
    if (job->result != NULL)
        write_text(job->result, g_string_new(ts_json_format(result)));
    if (job->trace != NULL)
        write_text(job->trace, ts_draw_trace(&finished, job->trace));
    if (job->report != NULL)
        write_text(job->report, ts_draw_report(&finished));
    const GPtrArray *findings = ts_execution_findings(execution);
    run->on_end(&(TsProgramEnd){
        .status = findings->len > 0 ? TS_ERROR_FAILED : status, .result = result, .findings = findings});
}

static void on_failed(TsError code, const char *message, gpointer data)
{
    const Run *run = data;
    ts_execution_leave(run->execution);
    run->on_end(&(TsProgramEnd){.status = code,
                                .failure = ts_execution_explain(run->execution, code, message),
                                .findings = ts_execution_findings(run->execution)});
}

gboolean ts_program_run(const TsProgramJob *job, void (*on_end)(const TsProgramEnd *end), GError **error)
{
    g_autoptr(TsImage) image = ts_image_read(job->arguments[0], error);
    g_autoptr(TsPlatform) platform = image != NULL ? open_platform(job, image, error) : NULL;
    if (platform == NULL)
        return FALSE;
    Run run = {.job = job,
               .on_end = on_end,
               .settings = {.image = image,
                            .platform = platform,
                            .arguments = job->arguments,
                            .check = job->check,
                            .timing_only = job->timing_only,
                            .tracing = job->trace != NULL || job->report != NULL,
                            .on_finished = on_finished,
                            .data = &run}};
    if (!parse_options(&run, ts_platform_machine(platform), error) ||
        !ts_platform_resize(platform, run.nodes, FALSE, error) || !check_outputs(job, image, error) ||
        !ts_host_limits_fit(&run.settings, error))
        return FALSE;
    run.execution = ts_execution_new(&run.settings);
    ts_on_failure(on_failed, &run);
    ts_execution_run(run.execution);
}
