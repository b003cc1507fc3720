/* Counting what was executed and charged, and saying where the time is in doubt. */
#include "athread/timing-only/report.h"

#include <math.h>
#include <string.h>

#include "athread/faults.h"
#include "athread/sites.h"
#include "athread/timing-only/samples.h"
#include "athread/timing-only/steering.h"

#define MOST_LISTED_RANKS 32
/* A doubt whose effect has a bound is left out if that is below this share of the kernels' time. */
#define LEAST_DOUBTED_SHARE 0.01
#define MOST_TOLD_DOUBTS 3 /* with a fault */

/* A kernel, or all visits of the loops of one line. */
typedef struct {
    const TsSampler *first;
    gint64 executed, charged;
    double least_s, most_s;
    GArray *ranks;
} Tally;

static void count_sampler(Tally *tally, const TsSampler *sampler)
{
    tally->executed += sampler->executed;
    tally->charged += sampler->charged;
    for (guint i = 0; i < sampler->samples->len; i++) {
        const TsSample *sample = sampler->samples->pdata[i];
        tally->least_s = fmin(tally->least_s, sample->seconds);
        tally->most_s = fmax(tally->most_s, sample->seconds);
        guint place = 0;
        while (place < tally->ranks->len && g_array_index(tally->ranks, gint64, place) < sample->rank)
            place++;
        if (place == tally->ranks->len || g_array_index(tally->ranks, gint64, place) != sample->rank)
            g_array_insert_val(tally->ranks, place, sample->rank);
    }
}

static Tally *tally_of(GArray *tallies, const TsSampler *sampler)
{
    for (guint i = 0; i < tallies->len; i++) {
        Tally *tally = &g_array_index(tallies, Tally, i);
        if (tally->first->name == sampler->name && tally->first->site->site.name == sampler->site->site.name)
            return tally;
    }
    Tally tally = {
        .first = sampler, .least_s = NAN, .most_s = NAN, .ranks = g_array_new(FALSE, FALSE, sizeof(gint64))};
    g_array_append_val(tallies, tally);
    return &g_array_index(tallies, Tally, tallies->len - 1);
}

static void report_tally(const Tally *tally, JsonArray *list)
{
    JsonObject *object = ts_site_add_to_list(list, tally->first->site);
    if (tally->first->name != NULL)
        ts_json_set_text(object, "name", tally->first->name);
    ts_json_set_count(object, "executed", (double)tally->executed);
    ts_json_set_count(object, "charged", (double)tally->charged);
    ts_json_set_number(object, "least_s", tally->least_s);
    ts_json_set_number(object, "most_s", tally->most_s);
    JsonArray *ranks = ts_json_add_list(object, "ranks");
    for (guint i = 0; i < MIN(tally->ranks->len, MOST_LISTED_RANKS); i++)
        json_array_add_int_element(ranks, g_array_index(tally->ranks, gint64, i));
}

static double all_runs_s(const TsSampler *sampler)
{
    double seconds = 0;
    for (guint i = 0; i < sampler->samples->len; i++) {
        const TsSample *sample = sampler->samples->pdata[i];
        seconds += sample->seconds * (double)(sample->charges + 1);
    }
    return seconds;
}

/* Choices between a few instructions are taken to change a run's time by at most as much again. */
static const TsProgramSite *line_of_data(const TsSampler *sampler, double least_s)
{
    double choosing_s = 0;
    for (guint i = 0; sampler->steered == NULL && i < sampler->samples->len; i++) {
        const TsSample *sample = sampler->samples->pdata[i];
        if (sample->chooses != NULL)
            choosing_s += sample->seconds * (double)(sample->charges + sample->reads_uncomputed);
        if (choosing_s > least_s)
            return sample->chooses;
    }
    return sampler->steered;
}

static void doubt_sampler(TsTimingOnly *timing, const TsSampler *sampler, const Tally *tally,
                          double kernels_s)
{
    double least_s = LEAST_DOUBTED_SHARE * fmax(kernels_s, all_runs_s(sampler));
    const TsProgramSite *steered = line_of_data(sampler, least_s);
    g_autofree char *what =
        sampler->name != NULL ? g_strdup_printf("the kernel %s", sampler->name) : g_strdup("this loop");
    g_autofree char *sample =
        isnan(tally->least_s)
            ? g_strdup("the time is a sample's")
            : g_strdup_printf("the time rests on a sample of %s of its %s runs, which took %s to %s",
                              ts_text_count(tally->executed).text,
                              ts_text_count(tally->executed + tally->charged).text,
                              ts_text_seconds(tally->least_s).text, ts_text_seconds(tally->most_s).text);
    if (steered != NULL)
        ts_doubt(timing, steered, "data",
                 "the work of %s follows its data here, which was not all computed; %s", what, sample);
    if (sampler->uneven != NULL)
        ts_doubt(
            timing, sampler->uneven, "uneven",
            "the work of %s follows a value here that differs from rank to rank, or from run to run, and %s "
            "runs were charged as the nearest; %s",
            what, ts_text_count(sampler->guessed).text, sample);
    else if (sampler->guessed > 0)
        ts_doubt(
            timing, sampler->site, "uneven",
            "%s is given more kinds of work than were executed, and %s runs were charged as the nearest; %s",
            what, ts_text_count(sampler->guessed).text, sample);
    else if (steered == NULL && ts_sampler_discord_s(sampler) > least_s)
        ts_doubt(timing, sampler->site, "uneven",
                 "the time of %s follows a value that differs from rank to rank, or from run to run; %s",
                 what, sample);
    if (!sampler->is_complete && sampler->charged > 0)
        ts_doubt(
            timing, sampler->site, "hidden",
            "%s uses memory to which neither its argument nor a global leads, so ranks may differ unseen; %s",
            what, sample);
}

static void report_doubts(TsExecution *execution, JsonObject *object)
{
    const GPtrArray *doubts = execution->timing_only->doubts;
    json_object_set_boolean_member(object, "sampled", doubts->len > 0);
    JsonArray *list = ts_json_add_list(object, "doubts");
    for (guint i = 0; i < doubts->len; i++) {
        const TsDoubt *doubt = doubts->pdata[i];
        JsonObject *listed = ts_site_add_to_list(list, doubt->site);
        ts_json_set_text(listed, "kind", doubt->kind);
        ts_json_set_text(listed, "message", doubt->message);
        ts_add_warning(execution, "%s", doubt->message);
    }
}

void ts_timing_only_report(TsExecution *execution, JsonObject *result)
{
    TsTimingOnly *timing = execution->timing_only;
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    double kernels_s = 0;
    for (guint i = 0; i < timing->sampled->len; i++) {
        const TsSampler *sampler = timing->sampled->pdata[i];
        kernels_s += sampler->name != NULL ? all_runs_s(sampler) : 0;
        count_sampler(tally_of(tallies, sampler), sampler);
        for (guint j = 0; j < sampler->samples->len; j++)
            ts_sample_add_charges(sampler->samples->pdata[j], execution);
    }
    for (guint i = 0; i < timing->sampled->len; i++)
        doubt_sampler(timing, timing->sampled->pdata[i], tally_of(tallies, timing->sampled->pdata[i]),
                      kernels_s);

    ts_json_set_count(result, "timing_only.shared_bytes", (double)timing->shared_bytes);
    JsonObject *object = ts_json_object(result, "timing_only");
    JsonArray *kernels = ts_json_add_list(object, "kernels"), *loops = ts_json_add_list(object, "loops");
    gint64 executed = 0, charged = 0;
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        if (tally->first->name != NULL) {
            report_tally(tally, kernels);
            executed += tally->executed;
            charged += tally->charged;
        } else if (tally->charged > 0) {
            report_tally(tally, loops);
        }
        g_array_unref(tally->ranks);
    }
    ts_json_set_count(object, "spawns_executed", (double)executed);
    ts_json_set_count(object, "spawns_charged", (double)charged);
    report_doubts(execution, object);
}

/* If it has cut the run short, it must show. */
int ts_timing_only_status(TsExecution *execution, int status)
{
    if (status == 0 || !execution->timing_only->status_is_uncomputed ||
        execution->finished_ranks < execution->system.count)
        return status;
    ts_add_warning(execution,
                   "the program made its status, %d, from values that were not computed; it is taken as 0",
                   status);
    return 0;
}

char *ts_timing_only_explain(const TsExecution *execution)
{
    const TsTimingOnly *timing = execution->timing_only;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "\n  Under --timing-only, blocks of %s or more and the outputs of most spawns hold values that "
        "were not computed.\n  If the program runs without it, it depends on them, and cannot be timed so.",
        ts_text_bytes((double)timing->shared_bytes).text);
    for (guint i = 0; i < MIN(timing->doubts->len, MOST_TOLD_DOUBTS); i++)
        g_string_append_printf(text, "\n  %s", ((const TsDoubt *)timing->doubts->pdata[i])->message);
    return g_string_free(text, FALSE);
}
