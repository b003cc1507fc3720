/* The JSON result; docs/run.md lists its keys. Scoring the clusters happens here, and takes no simulated
 * time. */
#include <math.h>
#include <taihusim/host.h>

#include "io/quality.h"
#include "sim/job.h"
#include "sim/reference.h"

#define FORMAT 1

const char ts_result_common_keys[] =
    "format|algorithm|strategy|n|d|k|nodes|cgs|precision|schedule.*|assumes|prediction|iterations|converged|"
    "inertia|clusters|cluster_size.smallest|cluster_size.largest|verified|quality.rand|quality.adjusted_rand|"
    "quality.jaccard|quality.fowlkes_mallows|time.total_s|time.iteration_s|breakdown_s.compute|"
    "breakdown_s.dma|breakdown_s.register|breakdown_s.network|breakdown_s.other|bottleneck|bytes.dma|"
    "bytes.register|bytes.network|flops|peak.flops_per_s|peak.dma_bytes_per_s|ldm.capacity_bytes|"
    "ldm.peak_bytes|ldm.buffers.*|memory.capacity_bytes|memory.peak_bytes|warnings|"
    "time.iterations_s|imbalance|checked|declared_costs";

void ts_result_begin(const TsJob *job)
{
    TsSession *session = job->session;
    const TsProblem *problem = &session->problem;
    ts_report_count(problem, "format", FORMAT);
    ts_report_text(problem, "algorithm", job->algorithm->is_lloyd ? "kmeans" : job->algorithm->name);
    ts_report_text(problem, "strategy", job->algorithm->is_lloyd ? job->algorithm->name : "auto");
    ts_report_count(problem, "n", problem->n);
    ts_report_count(problem, "d", problem->d);
    ts_report_count(problem, "k", problem->k);
    ts_report_count(problem, "nodes", problem->ranks / (gint64)session->system.machine.cgs_per_node);
    ts_report_count(problem, "cgs", problem->ranks);
    ts_report_text(problem, "precision", problem->real == TS_F32 ? "f32" : "f64");

    const GPtrArray *lists[] = {ts_platform_warnings(job->platform),
                                job->dataset ? job->dataset->notices : NULL};
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; lists[list] != NULL && i < lists[list]->len; i++)
            ts_warn(problem, "%s", (const char *)lists[list]->pdata[i]);
}

/* ---- The clusters ---- */

static double inertia_of(const TsArray *samples, const TsArray *centroids, const gint32 *labels)
{
    TsWide total = {0};
    for (gint64 i = 0; i < samples->rows; i++) {
        TsWide error = ts_host_distance(samples->type, ts_array_at(samples, i, 0),
                                        ts_array_at(centroids, labels[i], 0), samples->columns);
        ts_wide_add(&total, error.high + error.low);
    }
    return total.high + total.low;
}

static void report_sizes(const TsSession *session, const gint32 *labels, gint64 limit)
{
    const TsProblem *problem = &session->problem;
    g_autofree gint64 *sizes = g_new0(gint64, limit);
    for (gint64 i = 0; i < problem->n; i++) {
        if (labels[i] < 0 || labels[i] >= limit)
            ts_fail(TS_ERROR_FAILED, "sample %s was left in no cluster", ts_text_count(i + 1).text);
        sizes[labels[i]]++;
    }
    gint64 occupied = 0, smallest = problem->n, largest = 0;
    for (gint64 j = 0; j < limit; j++) {
        occupied += sizes[j] > 0;
        smallest = sizes[j] > 0 ? MIN(smallest, sizes[j]) : smallest;
        largest = MAX(largest, sizes[j]);
    }
    ts_report_count(problem, "clusters", occupied);
    ts_report_count(problem, "cluster_size.smallest", smallest);
    ts_report_count(problem, "cluster_size.largest", largest);
    if (occupied < problem->k && session->algorithm->is_lloyd)
        ts_warn(problem,
                "%s of the %s clusters %s empty, and kept %s last centroid: the data may have few distinct "
                "points",
                ts_text_count(problem->k - occupied).text, ts_text_count(problem->k).text,
                problem->k - occupied == 1 ? "is" : "are", problem->k - occupied == 1 ? "its" : "their");
}

static void verify(const TsSession *session, const TsArray *samples, const gint32 *labels)
{
    const TsProblem *problem = &session->problem;
    const TsArray *start = g_hash_table_lookup(session->outputs, "start");
    if (start == NULL)
        ts_fail(TS_ERROR_FAILED, "--verify: the strategy did not call ts_kmeans_start()");
    g_autofree gint32 *expected = g_new0(gint32, problem->n);
    gint64 iterations = ts_reference_lloyd(samples, start, problem->max_iter, expected), wrong = 0;
    for (gint64 i = 0; i < problem->n; i++)
        wrong += labels[i] != expected[i];
    if (wrong > 0 || iterations != session->outcome.iterations)
        ts_fail(
            TS_ERROR_FAILED,
            "--verify: %s labels differ from the serial Lloyd's, which took %s iterations to this run's %s",
            ts_text_count(wrong).text, ts_text_count(iterations).text,
            ts_text_count(session->outcome.iterations).text);
    json_object_set_boolean_member(session->report, "verified", TRUE);
}

static void report_clusters(const TsSession *session, const TsDataset *dataset)
{
    const TsProblem *problem = &session->problem;
    const TsArray *labels = g_hash_table_lookup(session->outputs, "labels");
    const TsArray *centroids = g_hash_table_lookup(session->outputs, "centroids");
    if (!json_object_has_member(session->report, "inertia"))
        ts_report_number(problem, "inertia", NAN);
    if (!json_object_has_member(session->report, "clusters"))
        ts_report_count(problem, "clusters", dataset ? 0 : problem->k);
    if (dataset == NULL || (labels == NULL && !session->algorithm->is_lloyd))
        return;
    if (labels == NULL || labels->type != TS_I32 || labels->rows != problem->n || labels->columns != 1 ||
        (centroids != NULL && (centroids->type != problem->real || centroids->columns != problem->d)))
        ts_fail(TS_ERROR_FAILED,
                "the output \"labels\" must be n x 1 indices, and \"centroids\" d values a row");

    report_sizes(session, labels->data, centroids ? centroids->rows : problem->n);
    if (centroids != NULL)
        ts_report_number(problem, "inertia", inertia_of(dataset->samples, centroids, labels->data));
    if (ts_option(problem, "verify") != NULL)
        verify(session, dataset->samples, labels->data);
    if (dataset->truth != NULL) {
        TsQuality quality = ts_quality(labels, dataset->truth);
        ts_report_number(problem, "quality.rand", quality.rand);
        ts_report_number(problem, "quality.adjusted_rand", quality.adjusted_rand);
        ts_report_number(problem, "quality.jaccard", quality.jaccard);
        ts_report_number(problem, "quality.fowlkes_mallows", quality.fowlkes_mallows);
    }
}

/* ---- The machine ---- */

/* Each runs from when the last rank ended the one before it, and the last to the end of the iterations. */
static JsonArray *iterations_s_of(const TsOutcome *outcome)
{
    const GArray *ends_s = outcome->iteration_ends_s;
    JsonArray *list = json_array_new();
    double began_s = outcome->iterations_began_s;
    for (guint i = 0; i < MAX(ends_s->len, outcome->iterations == 1); i++) {
        gboolean is_last = i + 1 >= ends_s->len && i + 1 < TS_MOST_LISTED_ITERATIONS;
        double end_s =
            is_last ? outcome->iterations_ended_s : fmax(g_array_index(ends_s, double, i), began_s);
        json_array_add_double_element(list, end_s - began_s);
        began_s = end_s;
    }
    return list;
}

static void report_time(const TsSession *session)
{
    const TsOutcome *outcome = &session->outcome;
    const TsProblem *problem = &session->problem;
    double all_s = outcome->iterations_ended_s - outcome->iterations_began_s;
    ts_report_number(problem, "time.total_s", outcome->usage.total_s);
    ts_report_number(problem, "time.iteration_s", outcome->iterations > 0 ? all_s / outcome->iterations : 0);
    g_autoptr(JsonArray) each_s = iterations_s_of(outcome);
    ts_json_set(session->report, "time.iterations_s", json_node_init_array(json_node_alloc(), each_s));
    ts_usage_report(session->report, &session->system, &outcome->usage, problem->real);
}

static void report_space(const TsSession *session)
{
    const TsOutcome *outcome = &session->outcome;
    const TsProblem *problem = &session->problem;
    ts_report_count(problem, "ldm.capacity_bytes", problem->ldm_bytes);
    ts_report_count(problem, "ldm.peak_bytes", outcome->ldm_peak_bytes);
    for (int i = 0; i < outcome->ldm.count; i++) {
        g_autofree char *key = g_strconcat("ldm.buffers.", outcome->ldm.buffers[i].name, NULL);
        double earlier = ts_json_number(session->report, key);
        if (outcome->ldm.buffers[i].bytes > 0)
            ts_json_set_count(session->report, key,
                              outcome->ldm.buffers[i].bytes + (isnan(earlier) ? 0 : earlier));
    }
    double capacity_bytes = session->system.machine.memory_bytes;
    ts_json_set_count(session->report, "memory.capacity_bytes", capacity_bytes);
    ts_report_count(problem, "memory.peak_bytes", outcome->memory_peak_bytes);
    if (outcome->memory_peak_bytes > capacity_bytes)
        ts_warn(problem, "a CG would need %s of main memory and has %s; more --nodes may share it out",
                ts_text_bytes(outcome->memory_peak_bytes).text, ts_text_bytes(capacity_bytes).text);
}

static void report_texts(JsonObject *report, const char *key, const GPtrArray *texts)
{
    JsonArray *list = json_array_new();
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(texts->pdata[i], -1);
        json_array_add_string_element(list, valid);
    }
    json_object_set_array_member(report, key, list);
}

void ts_result_finish(const TsJob *job)
{
    const TsSession *session = job->session;
    const TsOutcome *outcome = &session->outcome;
    JsonObject *report = session->report;
    json_object_set_boolean_member(report, "prediction",
                                   !session->problem.measured || !ts_platform_is_taihulight(job->platform));
    ts_report_count(&session->problem, "iterations", outcome->iterations);
    json_object_set_boolean_member(report, "converged", outcome->converged);
    if (session->check)
        json_object_set_boolean_member(report, "checked", TRUE);
    report_clusters(session, job->dataset);
    report_time(session);
    report_space(session);
    report_texts(report, "declared_costs", outcome->declared);
    report_texts(report, "warnings", session->warnings);
}
