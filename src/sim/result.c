/* The JSON result; docs/run.md lists its keys. Scoring the clusters happens here, and takes no simulated
 * time. */
#include <math.h>

#include "io/quality.h"
#include "replay/ops/simd.h"
#include "sim/job.h"
#include "sim/reference.h"

#define FORMAT 1

const char ts_result_common_keys[] =
    "format|algorithm|strategy|n|d|k|nodes|cgs|precision|schedule.*|assumes|prediction|iterations|converged|"
    "inertia|clusters|cluster_size.smallest|cluster_size.largest|verified|quality.rand|quality.adjusted_rand|"
    "quality.jaccard|quality.fowlkes_mallows|time.total_s|time.iteration_s|breakdown_s.compute|"
    "breakdown_s.dma|breakdown_s.register|breakdown_s.network|breakdown_s.other|bottleneck|bytes.dma|"
    "bytes.register|bytes.network|flops|peak.flops_per_s|peak.dma_bytes_per_s|ldm.capacity_bytes|"
    "ldm.peak_bytes|ldm.buffers.*|memory.capacity_bytes|memory.peak_bytes|warnings";

static const TsProblem *const problem = &ts_session.problem;

void ts_result_begin(const TsJob *job)
{
    ts_report_count(problem, "format", FORMAT);
    ts_report_text(problem, "algorithm", job->algorithm->is_lloyd ? "kmeans" : job->algorithm->name);
    ts_report_text(problem, "strategy", job->algorithm->is_lloyd ? job->algorithm->name : "auto");
    ts_report_count(problem, "n", problem->n);
    ts_report_count(problem, "d", problem->d);
    ts_report_count(problem, "k", problem->k);
    ts_report_count(problem, "nodes", problem->ranks / (gint64)ts_session.machine.cgs_per_node);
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
    const TsSimd *simd = ts_simd(samples->type);
    TsWide total = {0};
    for (gint64 i = 0; i < samples->rows; i++) {
        TsWide error = simd->distance(ts_array_at(samples, i, 0), ts_array_at(centroids, labels[i], 0),
                                      samples->columns);
        ts_wide_add(&total, error.high + error.low);
    }
    return total.high + total.low;
}

static void report_sizes(const gint32 *labels, gint64 limit)
{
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
    if (occupied < problem->k && ts_session.algorithm->is_lloyd)
        ts_warn(problem,
                "%s of the %s clusters %s empty, and kept %s last centroid: the data may have few distinct "
                "points",
                ts_text_count(problem->k - occupied).text, ts_text_count(problem->k).text,
                problem->k - occupied == 1 ? "is" : "are", problem->k - occupied == 1 ? "its" : "their");
}

static void verify(const TsArray *samples, const gint32 *labels)
{
    const TsArray *start = g_hash_table_lookup(ts_session.outputs, "start");
    if (start == NULL)
        ts_fail(TS_ERROR_FAILED, "--verify: the strategy did not call ts_kmeans_start()");
    g_autofree gint32 *expected = g_new0(gint32, problem->n);
    gint64 iterations = ts_reference_lloyd(samples, start, problem->max_iter, expected), wrong = 0;
    for (gint64 i = 0; i < problem->n; i++)
        wrong += labels[i] != expected[i];
    if (wrong > 0 || iterations != ts_session.outcome.iterations)
        ts_fail(
            TS_ERROR_FAILED,
            "--verify: %s labels differ from the serial Lloyd's, which took %s iterations to this run's %s",
            ts_text_count(wrong).text, ts_text_count(iterations).text,
            ts_text_count(ts_session.outcome.iterations).text);
    json_object_set_boolean_member(ts_session.report, "verified", TRUE);
}

static void report_clusters(const TsDataset *dataset)
{
    const TsArray *labels = g_hash_table_lookup(ts_session.outputs, "labels");
    const TsArray *centroids = g_hash_table_lookup(ts_session.outputs, "centroids");
    if (!json_object_has_member(ts_session.report, "inertia"))
        ts_report_number(problem, "inertia", NAN);
    if (!json_object_has_member(ts_session.report, "clusters"))
        ts_report_count(problem, "clusters", dataset ? 0 : problem->k);
    if (dataset == NULL || (labels == NULL && !ts_session.algorithm->is_lloyd))
        return;
    if (labels == NULL || labels->type != TS_I32 || labels->rows != problem->n || labels->columns != 1 ||
        (centroids != NULL && (centroids->type != problem->real || centroids->columns != problem->d)))
        ts_fail(TS_ERROR_FAILED,
                "the output \"labels\" must be n x 1 indices, and \"centroids\" d values a row");

    report_sizes(labels->data, centroids ? centroids->rows : problem->n);
    if (centroids != NULL)
        ts_report_number(problem, "inertia", inertia_of(dataset->samples, centroids, labels->data));
    if (ts_option(problem, "verify") != NULL)
        verify(dataset->samples, labels->data);
    if (dataset->truth != NULL) {
        TsQuality quality = ts_quality(labels, dataset->truth);
        ts_report_number(problem, "quality.rand", quality.rand);
        ts_report_number(problem, "quality.adjusted_rand", quality.adjusted_rand);
        ts_report_number(problem, "quality.jaccard", quality.jaccard);
        ts_report_number(problem, "quality.fowlkes_mallows", quality.fowlkes_mallows);
    }
}

/* ---- The machine ---- */

/* A count too large for 64 bits stays a floating-point number. */
static void report_amount(const char *key, double amount)
{
    if (amount < 0x1p63)
        ts_report_count(problem, key, llround(amount));
    else
        ts_report_number(problem, key, amount);
}

static void report_time(const TsOutcome *outcome)
{
    static const char *const kinds[] = {"compute", "dma", "register", "network", "other"};
    static const char *const traffic[] = {"bytes.dma", "bytes.register", "bytes.network"};
    ts_report_number(problem, "time.total_s", outcome->total_s);
    ts_report_number(problem, "time.iteration_s", outcome->iteration_s);
    int largest = 0;
    for (int kind = 0; kind < TS_TIME_KINDS; kind++) {
        g_autofree char *key = g_strconcat("breakdown_s.", kinds[kind], NULL);
        ts_report_number(problem, key, outcome->ledger.spent_s[kind]);
        largest = outcome->ledger.spent_s[kind] > outcome->ledger.spent_s[largest] ? kind : largest;
    }
    ts_report_text(problem, "bottleneck", kinds[largest]);
    for (int phase = 0; phase < TS_MAX_PHASES && outcome->phases[phase] != NULL; phase++) {
        g_autofree char *key = g_strconcat("phases_s.", outcome->phases[phase], NULL);
        ts_report_number(problem, key, outcome->ledger.phase_s[phase]);
    }
    for (int kind = 0; kind < TS_TRAFFIC_KINDS; kind++)
        report_amount(traffic[kind], outcome->ledger.bytes[kind]);
    report_amount("flops", outcome->ledger.flops);

    const TsMachine *machine = &ts_session.machine;
    double lanes = problem->real == TS_F32 ? machine->lanes_f32 : machine->lanes_f64;
    ts_report_number(problem, "peak.flops_per_s",
                     2 * lanes * machine->cpe_clock_hz * TS_CPES * problem->ranks);
    ts_report_number(problem, "peak.dma_bytes_per_s", machine->dma_bandwidth * problem->ranks);
}

static void report_space(const TsOutcome *outcome)
{
    ts_report_count(problem, "ldm.capacity_bytes", problem->ldm_bytes);
    ts_report_count(problem, "ldm.peak_bytes", outcome->ldm_peak_bytes);
    for (int i = 0; i < outcome->ldm.count; i++) {
        g_autofree char *key = g_strconcat("ldm.buffers.", outcome->ldm.buffers[i].name, NULL);
        double earlier = ts_json_number(ts_session.report, key);
        if (outcome->ldm.buffers[i].bytes > 0)
            report_amount(key, outcome->ldm.buffers[i].bytes + (isnan(earlier) ? 0 : earlier));
    }
    double capacity_bytes = ts_session.machine.memory_bytes;
    report_amount("memory.capacity_bytes", capacity_bytes);
    ts_report_count(problem, "memory.peak_bytes", outcome->memory_peak_bytes);
    if (outcome->memory_peak_bytes > capacity_bytes)
        ts_warn(problem, "a CG would need %s of main memory and has %s; more --nodes may share it out",
                ts_text_bytes(outcome->memory_peak_bytes).text, ts_text_bytes(capacity_bytes).text);
}

void ts_result_finish(const TsJob *job)
{
    const TsOutcome *outcome = &ts_session.outcome;
    JsonObject *report = ts_session.report;
    json_object_set_boolean_member(report, "prediction",
                                   !problem->measured || !ts_platform_is_taihulight(job->platform));
    ts_report_count(problem, "iterations", outcome->iterations);
    json_object_set_boolean_member(report, "converged", outcome->converged);
    report_clusters(job->dataset);
    report_time(outcome);
    report_space(outcome);

    JsonArray *warnings = json_array_new();
    for (guint i = 0; i < ts_session.warnings->len; i++)
        json_array_add_string_element(warnings, ts_session.warnings->pdata[i]);
    json_object_set_array_member(report, "warnings", warnings);
}
