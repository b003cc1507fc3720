/* taihusim exec. Standard output belongs to the program, so all else goes to standard error. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/programs.h"
#include "sim/program.h"

#define MOST_LINES 6
#define MOST_FINDINGS 20

/* ---- The summary ---- */

static void print_time(JsonObject *result)
{
    fprintf(stderr, "\n%s on %s CG%s: %s (simulated; a prediction)\n", ts_json_text(result, "program"),
            ts_cli_count(result, "cgs").text, ts_json_number(result, "cgs") == 1 ? "" : "s",
            ts_text_seconds(ts_json_number(result, "time.total_s")).text);
    ts_cli_breakdown(result, stderr);
}

static const char *main_cost(JsonObject *line)
{
    static const struct {
        const char *key, *name;
    } costs[] = {{"compute_cycles", ""},
                 {"memory_cycles", "main memory"},
                 {"dma_cycles", "waits for DMA"},
                 {"register_cycles", "waits for other CPEs"},
                 {"join_cycles", "waits for the CPEs"},
                 {"mpi_cycles", "MPI"},
                 {"thread_cycles", "waits for other threads"}};
    gsize most = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(costs); i++)
        if (ts_json_number(line, costs[i].key) > ts_json_number(line, costs[most].key))
            most = i;
    return costs[most].name;
}

/* `copies` is how many such processors the run had. */
static void print_lines(JsonObject *result, const char *processor, const char *title, double copies)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new(), places = g_ptr_array_new_with_free_func(g_free);
    JsonArray *all = json_object_get_array_member(result, "lines");
    double cycles = 0;
    int width = 11;
    for (guint i = 0; i < json_array_get_length(all); i++) {
        JsonObject *line = json_array_get_object_element(all, i);
        if (!g_str_equal(ts_json_text(line, "processor"), processor))
            continue;
        cycles += ts_json_number(line, "cycles");
        if (lines->len == MOST_LINES || ts_json_number(line, "cycles") < cycles / 100)
            continue;
        g_ptr_array_add(lines, line);
        g_ptr_array_add(
            places, g_strdup_printf("%s:%d", ts_json_text(line, "file"), (int)ts_json_number(line, "line")));
        width = MAX(width, (int)strlen(places->pdata[places->len - 1]));
    }
    if (lines->len > 0)
        fprintf(stderr, "%s\n", title);
    for (guint i = 0; i < lines->len; i++) {
        double own = ts_json_number(lines->pdata[i], "cycles");
        g_autofree char *amount = g_strdup_printf("%14s", ts_text_count(llround(own / copies)).text);
        ts_cli_bar(stderr, places->pdata[i], width, amount, own / cycles, main_cost(lines->pdata[i]));
    }
}

static void print_samples(JsonArray *list)
{
    for (guint i = 0; i < json_array_get_length(list); i++) {
        JsonObject *item = json_array_get_object_element(list, i);
        const char *name = ts_json_text(item, "name");
        fprintf(stderr, "  %s:%d: %s: %s executed, %s charged\n", ts_json_text(item, "file"),
                (int)ts_json_number(item, "line"), name != NULL ? name : "a loop of the MPE",
                ts_cli_count(item, "executed").text, ts_cli_count(item, "charged").text);
    }
}

static void print_timing_only(JsonObject *timing)
{
    fprintf(stderr, "Timing only%s: the values that the program has printed or written may be wrong.\n",
            json_object_get_boolean_member(timing, "sampled") ? ", from a sample (see the warnings)" : "");
    print_samples(ts_json_list(timing, "kernels"));
    print_samples(ts_json_list(timing, "loops"));
}

static void print_summary(JsonObject *result)
{
    print_time(result);
    print_lines(result, "mpe", "Cycles of an MPE, by line", ts_json_number(result, "cgs"));
    print_lines(result, "cpe", "Cycles of a CPE, by line", ts_json_number(result, "cgs") * TS_CPES);
    if (ts_json_number(result, "spawns") > 0)
        fprintf(stderr, "LDM: %s of %s B at most (variables %s, heap %s, stack %s)\n",
                ts_cli_count(result, "ldm.peak_bytes").text, ts_cli_count(result, "ldm.capacity_bytes").text,
                ts_cli_count(result, "ldm.buffers.variables").text,
                ts_cli_count(result, "ldm.buffers.heap").text,
                ts_cli_count(result, "ldm.buffers.stack").text);
    if (ts_json_object(result, "timing_only") != NULL)
        print_timing_only(ts_json_object(result, "timing_only"));
    JsonArray *hints = json_object_get_array_member(result, "hints");
    for (guint i = 0; i < json_array_get_length(hints); i++)
        fprintf(stderr, "taihusim: hint: %s\n",
                ts_json_text(json_array_get_object_element(hints, i), "message"));
    ts_cli_warnings(result);
}

static void on_end(const TsProgramEnd *end)
{
    gboolean lost_output = fflush(stdout) != 0;
    fflush(NULL);
    if (end->result != NULL)
        print_summary(end->result);
    for (guint i = 0; i < MIN(end->findings->len, MOST_FINDINGS); i++)
        fprintf(stderr, "taihusim: %s\n", (const char *)end->findings->pdata[i]);
    if (end->findings->len > MOST_FINDINGS)
        fprintf(stderr, "taihusim: and %u more findings\n", end->findings->len - MOST_FINDINGS);
    if (end->failure != NULL)
        fprintf(stderr, "taihusim: %s\n", end->failure);
    else if (end->findings->len == 0 && ts_json_find(end->result, "findings") != NULL)
        fputs("Checked: nothing found.\n", stderr);
    if (lost_output)
        fputs("taihusim: cannot write to standard output\n", stderr);
    /* The ranks are still actors, with the program's frames on their stacks. */
    _exit(lost_output && end->status == 0 ? TS_ERROR_FAILED : end->status);
}

/* ---- The command ---- */

gboolean ts_command_exec(int argc, char **argv, GError **error)
{
    static TsProgramJob job; /* it lasts as long as the process */
    const GOptionEntry entries[] = {
        {"ranks", 0, 0, G_OPTION_ARG_STRING, &job.ranks, "MPI ranks (default 1)", "N"},
        {"ranks-per-node", 0, 0, G_OPTION_ARG_STRING, &job.ranks_per_node,
         "Ranks on each node (default as many as its CGs allow)", "M"},
        {"cgs", 0, 0, G_OPTION_ARG_STRING, &job.cgs,
         "CGs of each rank, as bsub -mpecg (default 1, or all if it has threads)", "N|all"},
        {"ldm-share-mode", 0, 0, G_OPTION_ARG_STRING, &job.ldm_share_mode,
         "Which CPEs share LDM, as bsub -ldm_share_mode", "MODE"},
        {"ldm-share-size", 0, 0, G_OPTION_ARG_STRING, &job.ldm_share_size,
         "What each CPE gives to it, as bsub -ldm_share_size", "KIB"},
        {"cpes", 0, 0, G_OPTION_ARG_STRING, &job.cpes, "CPEs that a spawn starts, as bsub -cgsp (default 64)",
         "N"},
        {"host-stack", 0, 0, G_OPTION_ARG_STRING, &job.host_stack, "The stack of an MPE (default 256)", "MB"},
        {"stacks-in-memory", 0, 0, G_OPTION_ARG_NONE, &job.stacks_in_memory,
         "Keep the Pro's CPE stacks out of LDM, as without bsub -b", NULL},
        {"check", 0, 0, G_OPTION_ARG_NONE, &job.check, "Look for hazards; any finding makes the status 1",
         NULL},
        {"timing-only", 0, 0, G_OPTION_ARG_NONE, &job.timing_only,
         "Leave most values out, to time up to 163,840 ranks", NULL},
        {"no-fold", 0, 0, G_OPTION_ARG_NONE, &job.no_fold, "Simulate every line that the MPE's loops come to",
         NULL},
        {"no-merge", 0, 0, G_OPTION_ARG_NONE, &job.no_merge, "Make each long message a flow of its own",
         NULL},
        {"max-time", 0, 0, G_OPTION_ARG_STRING, &job.max_time, "Stop at this simulated time", "SECONDS"},
        {"platform", 0, 0, G_OPTION_ARG_FILENAME, &job.platform, "Another machine than it was built for",
         "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &job.changes, "Change a constant; repeatable", "KEY=VALUE"},
        {"result", 0, 0, G_OPTION_ARG_FILENAME, &job.result,
         "Write the result as JSON, with the cycles of every line", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &job.trace,
         "Write a trace: .json for Perfetto, .paje for Paje", "FILE"},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &job.report, "Write a page about the run", "FILE.html"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("PROGRAM [ARGUMENTS...]");
    g_option_context_set_summary(
        context,
        "Runs a program from 'taihusim cc' on the simulated machine. Options go before the program.");
    g_option_context_set_description(
        context, "Examples:\n"
                 "  taihusim exec --check ./program\n"
                 "  taihusim exec --timing-only --ranks 16384 ./program\n"
                 "  taihusim exec --ranks 16 --set ldm=128KiB --report run.html ./program data.bin\n");
    g_option_context_set_strict_posix(context, TRUE);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ts_cli_parse(context, &argc, &argv, error))
        return FALSE;
    argv[argc] = NULL;
    job.arguments = argv + 1 + (argc > 1 && g_str_equal(argv[1], "--"));
    if (job.arguments[0] == NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "name a program; see 'taihusim exec --help'");
        return FALSE;
    }
    return ts_program_run(&job, on_end, error);
}
