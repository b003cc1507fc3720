/* The tuner's report as text: the gain and its interval first, then what they rest on. */
#include "cli/tune-summary.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/cli.h"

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

/* "LOW to HIGH", or nothing if the report has no such interval. */
static TsText interval_at(JsonObject *json, const char *key, gboolean is_time)
{
    JsonArray *interval = ts_json_list(json, key);
    TsText text = {""}, ends[2];
    if (interval == NULL)
        return text;
    for (guint i = 0; i < 2; i++) {
        double end = json_array_get_double_element(interval, i);
        ends[i] = is_time ? ts_text_seconds(end) : ts_text_number(end, 3);
    }
    g_snprintf(text.text, sizeof text.text, "%s to %s", ends[0].text, ends[1].text);
    return text;
}

static void print_heading(JsonObject *report)
{
    printf("%s on %s node%s: n = %s, d = %s, ", ts_json_text(report, "algorithm"),
           count_at(report, "nodes").text, ts_json_number(report, "nodes") == 1 ? "" : "s",
           count_at(report, "n").text, count_at(report, "d").text);
    if (ts_json_number(report, "k") > 0)
        printf("k = %s, ", count_at(report, "k").text);
    printf("%s. Simulated times are predictions.\n", ts_json_text(report, "precision"));
    ts_cli_assumed(report, stdout);
    putchar('\n');

    const char *baseline = ts_json_text(report, "baseline.strategy");
    double speedup = ts_json_number(report, "speedup");
    if (json_object_has_member(report, "speedup_interval"))
        printf("The best is %s times as fast as %s, and %.3g times with the constants as they are.\n\n",
               interval_at(report, "speedup_interval", FALSE).text, baseline, speedup);
    else if (baseline != NULL)
        printf("The best so far is %.3g times as fast as %s.\n\n", speedup, baseline);
}

static void print_entry(const char *name, JsonObject *entry)
{
    static const char *const parts[] = {"breakdown_s.compute", "breakdown_s.dma", "breakdown_s.register",
                                        "breakdown_s.network"};
    static const char *const bounds[] = {"bounds_s.compute", "bounds_s.dma", "bounds_s.network"};
    printf("%4s %9s  %-18s", name, time_at(entry, "iteration_s").text,
           interval_at(entry, "interval_s", TRUE).text);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        printf(" %4.0f%%", 100 * ts_json_number(entry, parts[i]) / ts_json_number(entry, "time.total_s"));
    putchar(' ');
    for (gsize i = 0; i < G_N_ELEMENTS(bounds); i++) {
        double times = ts_json_number(entry, "iteration_s") / ts_json_number(entry, bounds[i]);
        printf(" %6s", times < 999 ? ts_text_number(times, 3).text : ">999");
    }
    const char *options = ts_json_text(entry, "options");
    JsonObject *partition = ts_json_object(entry, "partition");
    if (options != NULL)
        printf("  %s\n", *options != '\0' ? options : "the defaults");
    else
        printf("  %-13s %-8s %s\n", split_at(partition, "cgs").text, split_at(partition, "cpes").text,
               split_at(partition, "tile").text);
}

static void print_ranking(JsonObject *report)
{
    gboolean has_splits = ts_json_text(report, "best.options") == NULL;
    printf("                                   share of the time         times the bound of%s\n"
           "     iteration  interval           arith   DMA buses   MPI   arith    DMA    MPI  %s\n",
           has_splits ? "   n:k:d over" : "", has_splits ? "CGs           CPEs     tiles" : "options");
    JsonArray *ranking = ts_json_list(report, "ranking");
    for (guint i = 0; i < json_array_get_length(ranking); i++)
        print_entry(ts_text_count(i + 1).text, json_array_get_object_element(ranking, i));
    if (json_object_has_member(report, "baseline"))
        print_entry("base", ts_json_object(report, "baseline"));
}

static void print_confirmed(JsonObject *confirmed)
{
    static const char *const sides[] = {"best", "baseline"};
    printf("\n%s, as emitted and compiled C\n",
           ts_json_number(confirmed, "agrees") ? "Confirmed within 10%" : "NOT confirmed within 10%");
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        JsonObject *side = ts_json_object(confirmed, sides[i]);
        if (side == NULL)
            continue;
        if (json_object_has_member(side, "failure")) {
            printf("  %-9s %s\n", sides[i], ts_json_text(side, "failure"));
            continue;
        }
        printf("  %-9s %9s  %+.1f%% from ", sides[i], time_at(side, "iteration_s").text,
               100 * ts_json_number(side, "difference"));
        if (json_object_has_member(side, "spawning_s"))
            printf("%s, both with control=mpe, as resident CPEs cannot be timed on so many ranks",
                   time_at(side, "spawning_s").text);
        else
            printf("the time above");
        printf("%s\n", ts_json_number(side, "timing_only.sampled") ? "; timed from a sample" : "");
    }
    if (isfinite(ts_json_number(confirmed, "speedup")))
        printf("  The best is %.3g times as fast.\n", ts_json_number(confirmed, "speedup"));
}

static void print_errors(JsonArray *errors)
{
    puts("\nWhat the intervals rest on         may be out by   which slows the best, and the baseline, by");
    for (guint i = 0; i < json_array_get_length(errors); i++) {
        JsonObject *group = json_array_get_object_element(errors, i);
        double slow = ts_json_number(group, "factor"), fast = ts_json_number(group, "fast_factor");
        g_autofree char *factors =
            fast == slow ? g_strdup_printf("x%.3g", slow) : g_strdup_printf("x%.3g or /%.3g", slow, fast);
        printf("  %-32s %-15s %+6.1f%% %+7.1f%%\n", ts_json_text(group, "group"), factors,
               100 * (ts_json_number(group, "best_ratio") - 1),
               100 * (ts_json_number(group, "baseline_ratio") - 1));
    }
}

static void print_worth(JsonArray *steps)
{
    puts("\nWhat each choice is worth: the best, with that alone as in the baseline");
    for (guint i = 0; i < json_array_get_length(steps); i++) {
        JsonObject *step = json_array_get_object_element(steps, i);
        if (isnan(ts_json_number(step, "speedup")))
            printf("  %-18s %s\n", "cannot run", ts_json_text(step, "step"));
        else
            printf("  %9s  x%-6.3g %s\n", time_at(step, "iteration_s").text, ts_json_number(step, "speedup"),
                   ts_json_text(step, "step"));
    }
}

static void print_outlay_of(const char *name, JsonObject *entry)
{
    gboolean starts = !isnan(ts_json_number(entry, "outlay.start_s"));
    printf("  %-9s %8s %12s %12s %14s\n", name, count_at(entry, "outlay.sample_copies").text,
           time_at(entry, "outlay.copy_s").text,
           starts ? time_at(entry, "outlay.start_s").text : "cannot run",
           ts_text_bytes(ts_json_number(entry, "memory.peak_bytes")).text);
}

static void print_outlay(JsonObject *report)
{
    printf("\nWhat an iteration hides, with --init %s\n"
           "   copies of samples  making them    the start  memory of a CG\n",
           ts_json_text(report, "init"));
    print_outlay_of("best", ts_json_object(report, "best"));
    if (json_object_has_member(report, "baseline"))
        print_outlay_of("baseline", ts_json_object(report, "baseline"));
    if (ts_json_number(report, "break_even_iterations") > 0)
        printf("  The best has repaid that by iteration %s.\n",
               count_at(report, "break_even_iterations").text);
}

static void print_rejections(JsonObject *report)
{
    static const char *const reasons[][2] = {
        {"rejected.cg_splits_by_estimate", "cuts over the CGs, estimated slower"},
        {"rejected.ldm", "schedules that do not fit the LDM"},
        {"rejected.memory", "that overflow main memory"},
        {"rejected.refused", "that are refused, or overflow main memory"},
        {"rejected.by_estimate", "estimated slower"},
        {"rejected.by_simulation", "simulated, and no faster"},
    };
    puts("\nRejected");
    for (gsize i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (ts_json_find(report, reasons[i][0]) != NULL)
            printf("  %9s  %s\n", count_at(report, reasons[i][0]).text, reasons[i][1]);
    JsonObject *named = ts_json_object(report, "rejected.named");
    g_autoptr(GList) names = named != NULL ? json_object_get_members(named) : NULL;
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
        JsonObject *other = ts_json_object(entry, "new_winner");
        if (other != NULL)
            printf("  the winner changes, to %s over the CGs and %s over the CPEs",
                   split_at(other, "cgs").text, split_at(other, "cpes").text);
        else if (json_object_has_member(entry, "new_options"))
            printf("  the winner changes, to %s", ts_json_text(entry, "new_options"));
        putchar('\n');
    }
    printf("  The other %u changes move it by under 1%%, and leave it the winner.\n", quiet);
}

void ts_cli_tune_summary(JsonObject *report, const char *schedule)
{
    print_heading(report);
    print_ranking(report);
    if (json_object_has_member(report, "confirmed"))
        print_confirmed(ts_json_object(report, "confirmed"));
    if (json_object_has_member(report, "errors"))
        print_errors(ts_json_list(report, "errors"));
    if (json_object_has_member(report, "steps") && json_array_get_length(ts_json_list(report, "steps")) > 0)
        print_worth(ts_json_list(report, "steps"));
    if (json_object_has_member(report, "init"))
        print_outlay(report);
    print_rejections(report);
    if (json_object_has_member(report, "sensitivity"))
        print_sensitivity(ts_json_list(report, "sensitivity"));
    if (schedule != NULL)
        printf("\nThe best schedule, which --save FILE writes for --strategy FILE:\n%s", schedule);
}
