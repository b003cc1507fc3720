/* The JSON result; docs/run.md lists its keys. The describe_ functions write every common key, and are the
 * only place that names it: ts_result_common_keys() asks them. */
#include <math.h>

#include "base/text.h"
#include "sim/conventions.h"
#include "sim/published.h"
#include "sim/reference.h"
#include "sim/score.h"

#define FORMAT 1

/* ---- The keys ---- */

static void describe_job(const TsSession *session)
{
    const TsProblem *problem = &session->problem;
    const TsAlgorithm *algorithm = session->algorithm;
    JsonObject *result = session->report;
    ts_json_set_count(result, "format", FORMAT);
    ts_json_set_text(result, "algorithm", algorithm->is_lloyd ? "kmeans" : algorithm->name);
    ts_json_set_text(result, "strategy", algorithm->is_lloyd ? algorithm->name : "auto");
    ts_json_set_count(result, "n", problem->n);
    ts_json_set_count(result, "d", problem->d);
    ts_json_set_count(result, "k", problem->k);
    ts_json_set_count(result, "nodes", problem->ranks / session->system.machine.cgs_per_node);
    ts_json_set_count(result, "cgs", problem->ranks);
    ts_json_set_text(result, "precision", problem->real == TS_F32 ? "f32" : "f64");
}

/* What is known of a finished run besides its session. */
typedef struct {
    gboolean is_prediction, is_verified;
    TsClustering clustering; /* with no labels if there are none to score */
} Verdict;

static void describe_clusters(const TsSession *session, const Verdict *verdict)
{
    JsonObject *result = session->report;
    json_object_set_boolean_member(result, "prediction", verdict->is_prediction);
    ts_json_set_count(result, "iterations", session->outcome.iterations);
    json_object_set_boolean_member(result, "converged", session->outcome.converged);
    if (session->check)
        json_object_set_boolean_member(result, "checked", TRUE);
    if (verdict->is_verified)
        json_object_set_boolean_member(result, "verified", TRUE);
    /* An algorithm that has no centroids, or no labels, may have given these itself. */
    if (!json_object_has_member(result, "inertia"))
        ts_json_set_number(result, "inertia", NAN);
    if (!json_object_has_member(result, "clusters"))
        ts_json_set_count(result, "clusters", session->problem.has_data ? 0 : session->problem.k);
    if (verdict->clustering.labels != NULL)
        ts_score_report(result, &verdict->clustering);
}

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

static void describe_time(const TsSession *session)
{
    const TsOutcome *outcome = &session->outcome;
    double all_s = outcome->iterations_ended_s - outcome->iterations_began_s;
    ts_usage_report(session->report, &session->system, &outcome->usage, session->problem.real);
    ts_json_set_number(session->report, "time.iteration_s",
                       outcome->iterations > 0 ? all_s / outcome->iterations : 0);
    g_autoptr(JsonArray) each_s = iterations_s_of(outcome);
    ts_json_set(session->report, "time.iterations_s", json_node_init_array(json_node_alloc(), each_s));
}

static void describe_space(const TsSession *session)
{
    const TsOutcome *outcome = &session->outcome;
    JsonObject *result = session->report;
    ts_json_set_count(result, "ldm.capacity_bytes", session->problem.ldm_bytes);
    ts_json_set_count(result, "ldm.peak_bytes", outcome->ldm_peak_bytes);
    for (int i = 0; i < outcome->ldm.count; i++) {
        g_autofree char *key = g_strconcat("ldm.buffers.", outcome->ldm.buffers[i].name, NULL);
        double earlier = ts_json_number(result, key);
        if (outcome->ldm.buffers[i].bytes > 0)
            ts_json_set_count(result, key, outcome->ldm.buffers[i].bytes + (isnan(earlier) ? 0 : earlier));
    }
    ts_json_set_count(result, "memory.capacity_bytes", session->system.machine.memory_bytes);
    ts_json_set_count(result, "memory.peak_bytes", outcome->memory_peak_bytes);
}

static void describe_remarks(const TsSession *session)
{
    ts_json_set_texts(session->report, "declared_costs", session->outcome.declared);
    ts_json_set_texts(session->report, "warnings", session->warnings);
}

/* ---- The list of the keys ---- */

static void append_keys(GString *list, JsonObject *object, const char *prefix)
{
    g_autoptr(GList) names = json_object_get_members(object);
    for (const GList *name = names; name != NULL; name = name->next) {
        JsonNode *node = json_object_get_member(object, name->data);
        g_autofree char *inner_prefix = g_strconcat(prefix, name->data, ".", NULL);
        if (JSON_NODE_HOLDS_OBJECT(node))
            append_keys(list, json_node_get_object(node), inner_prefix);
        else
            g_string_append_printf(list, "|%s%s", prefix, (const char *)name->data);
    }
}

/* Describes a made-up run of one sample, which has every part that a run may have. */
static gpointer list_common_keys(gpointer unused G_GNUC_UNUSED)
{
    g_autoptr(JsonObject) result = json_object_new();
    g_autoptr(GPtrArray) no_texts = g_ptr_array_new();
    g_autoptr(GArray) no_times = g_array_new(FALSE, FALSE, sizeof(double));
    TsArray sample = {.data = &(float){0}, .type = TS_F32, .rows = 1, .columns = 1, .stride = 1};
    TsArray label = {.data = &(gint32){0}, .type = TS_I32, .rows = 1, .columns = 1, .stride = 1};
    const TsDataset dataset = {.samples = &sample, .truth = &label};
    const Verdict verdict = {
        .is_verified = TRUE,
        .clustering = {.dataset = &dataset, .labels = &label, .most = 1, .centroids = &sample},
    };
    const TsSession session = {
        .algorithm = &(TsAlgorithm){.name = ""},
        .system.machine = {.cgs_per_node = 1, .latencies_assumed = 1},
        .check = TRUE,
        .report = result,
        .warnings = no_texts,
        .outcome = {.iteration_ends_s = no_times,
                    .declared = no_texts,
                    .ldm = {.count = 1, .buffers = {{.name = "*", .bytes = 1}}}},
    };
    describe_job(&session);
    describe_clusters(&session, &verdict);
    describe_time(&session);
    describe_space(&session);
    describe_remarks(&session);
    GString *list = g_string_new("schedule.*|assumes"); /* which the algorithms write alike */
    append_keys(list, result, "");
    return g_string_free(list, FALSE);
}

const char *ts_result_common_keys(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_common_keys, NULL);
}

/* ---- A job's result ---- */

void ts_result_begin(const TsJob *job)
{
    describe_job(job->session);
    const GPtrArray *lists[] = {ts_platform_warnings(job->platform),
                                job->dataset ? job->dataset->notices : NULL};
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; lists[list] != NULL && i < lists[list]->len; i++)
            ts_warn(&job->session->problem, "%s", (const char *)lists[list]->pdata[i]);
}

/* Ends the run if the algorithm's outputs are no clustering of its data. */
static TsClustering find_clustering(const TsJob *job)
{
    const TsProblem *problem = &job->session->problem;
    const TsArray *labels = g_hash_table_lookup(job->session->outputs, "labels");
    const TsArray *centroids = g_hash_table_lookup(job->session->outputs, "centroids");
    if (job->dataset == NULL || (labels == NULL && !job->algorithm->is_lloyd))
        return (TsClustering){0};
    if (labels == NULL || labels->type != TS_I32 || labels->rows != problem->n || labels->columns != 1 ||
        (centroids != NULL && (centroids->type != problem->real || centroids->columns != problem->d)))
        ts_fail(TS_ERROR_FAILED,
                "the output \"labels\" must be n x 1 indices, and \"centroids\" d values a row");

    gint64 most = centroids ? centroids->rows : problem->n;
    for (gint64 i = 0; i < problem->n; i++)
        if (ts_array_get(labels, i, 0) < 0 || ts_array_get(labels, i, 0) >= most)
            ts_fail(TS_ERROR_FAILED, "sample %s was left in no cluster", ts_text_count(i + 1).text);
    return (TsClustering){
        .dataset = job->dataset,
        .labels = labels,
        .most = most,
        .centroids = centroids,
        .weights = ts_job_weights(job),
    };
}

static void verify(const TsSession *session, const TsArray *labels)
{
    const TsProblem *problem = &session->problem;
    const TsArray *start = g_hash_table_lookup(session->outputs, "start");
    if (start == NULL)
        ts_fail(TS_ERROR_FAILED, "--verify: the strategy did not call ts_kmeans_start()");
    g_autofree gint32 *expected = g_new0(gint32, problem->n);
    gint64 iterations = ts_reference_lloyd(session->samples, start, problem->max_iter, expected), wrong = 0;
    for (gint64 i = 0; i < problem->n; i++)
        wrong += ts_array_get(labels, i, 0) != expected[i];
    if (wrong > 0 || iterations != session->outcome.iterations)
        ts_fail(
            TS_ERROR_FAILED,
            "--verify: %s labels differ from the serial Lloyd's, which took %s iterations to this run's %s",
            ts_text_count(wrong).text, ts_text_count(iterations).text,
            ts_text_count(session->outcome.iterations).text);
}

static void warn_of_outcome(const TsSession *session)
{
    const TsProblem *problem = &session->problem;
    gint64 k = (gint64)ts_json_number(session->report, "k");
    gint64 empty = k - (gint64)ts_json_number(session->report, "clusters");
    if (empty > 0 && problem->has_data && session->algorithm->is_lloyd)
        ts_warn(problem, "%s of the %s clusters %s last centroid: the data may have few distinct points",
                ts_text_count(empty).text, ts_text_count(k).text,
                empty == 1 ? "is empty, and kept its" : "are empty, and kept their");
    double capacity_bytes = session->system.machine.memory_bytes;
    if (session->outcome.memory_peak_bytes > capacity_bytes)
        ts_warn(problem, "a CG would need %s of main memory and has %s; more --nodes may share it out",
                ts_text_bytes(session->outcome.memory_peak_bytes).text, ts_text_bytes(capacity_bytes).text);
}

static gboolean was_measured(const TsJob *job)
{
    const TsSession *session = job->session;
    return session->problem.measured &&
           ts_has_published_time(ts_json_text(session->report, "strategy"), &session->problem,
                                 ts_job_integer(job, "nodes", 1)) &&
           ts_platform_is_taihulight(job->platform);
}

void ts_result_finish(const TsJob *job)
{
    const TsSession *session = job->session;
    const Verdict verdict = {
        .is_prediction = !was_measured(job),
        .is_verified = ts_job_get(job, "verify") != NULL,
        .clustering = find_clustering(job),
    };
    if (verdict.is_verified)
        verify(session, verdict.clustering.labels);
    describe_clusters(session, &verdict);
    describe_time(session);
    describe_space(session);
    warn_of_outcome(session);
    describe_remarks(session);
}
