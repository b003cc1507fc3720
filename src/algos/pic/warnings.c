/* Whether the vectors really separate the samples. k-means cuts anything, so a poor result looks like a good
 * one unless it is examined. This looks at up to 1,000 samples, at even steps through the input. */
#include "warnings.h"

#include <math.h>

#include <taihusim/host.h>
#include <taihusim/text.h>

#define MOST_SAMPLES 1000
/* A sample lies between two clusters if its second centroid is less than twice as far as its first. Of values
 * that are spread evenly, a sixth to a third do. */
#define BETWEEN_RATIO 2
#define MOST_BETWEEN 0.1
#define MOST_BETWEEN_ON_GRAPH 0.15 /* whose vectors are smooth even across a thin neck */
#define NONE_APART 0.3 /* between clusters, among neighbours: k-means has cut one cloud of samples */
#define LOPSIDED 0.95  /* of the samples in one cluster */
#define WIDE_GAP 2     /* times the usual distance between neighbours of different clusters */
#define LEAST_PART 0.1 /* of a cluster, for it to count as lying on both sides of a gap */

typedef struct {
    gint64 count, k;
    gint64 *rows;
    gint64 *labels;
    gint64 *sizes;           /* of the clusters */
    gint64 largest, between; /* samples */
} Sample;

static double distance(const TsArray *a, gint64 i, const TsArray *b, gint64 j)
{
    TsWide square = ts_host_distance(a->type, ts_array_at(a, i, 0), ts_array_at(b, j, 0), a->columns);
    return sqrt(square.high + square.low);
}

static void label_sample(Sample *sample, const TsArray *z, const TsArray *centroids)
{
    for (gint64 i = 0; i < sample->count; i++) {
        double first = INFINITY, second = INFINITY;
        sample->rows[i] = i * z->rows / sample->count;
        for (gint64 j = 0; j < sample->k; j++) {
            double next = distance(z, sample->rows[i], centroids, j);
            if (next < first)
                sample->labels[i] = j;
            second = fmin(second, fmax(first, next));
            first = fmin(first, next);
        }
        sample->between += second < BETWEEN_RATIO * first;
        sample->sizes[sample->labels[i]]++;
        sample->largest = MAX(sample->largest, sample->sizes[sample->labels[i]]);
    }
}

/* ---- Clusters that span a gap ---- */

/* The median length of the edges that join two clusters. */
static double usual_cut(const Sample *sample, const TsTreeEdge *tree)
{
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(TsTreeEdge));
    for (gint64 i = 0; i < sample->count - 1; i++)
        if (sample->labels[tree[i].child] != sample->labels[tree[i].parent])
            g_array_append_val(cuts, tree[i]);
    g_array_sort(cuts, ts_tree_edge_compare);
    return cuts->len > 0 ? sqrt(g_array_index(cuts, TsTreeEdge, cuts->len / 2).squared_length) : INFINITY;
}

/* Whether some cluster has a good part on each side of the edge. */
static gboolean divides_a_cluster(const Sample *sample, const TsTreeEdge *tree, gint64 edge)
{
    g_autofree gboolean *beyond = g_malloc0_n(sample->count, sizeof *beyond);
    g_autofree gint64 *parts = g_malloc0_n(sample->k, sizeof *parts);
    for (gint64 i = edge; i < sample->count - 1; i++) {
        beyond[tree[i].child] = i == edge || beyond[tree[i].parent];
        parts[sample->labels[tree[i].child]] += beyond[tree[i].child];
    }
    for (gint64 j = 0; j < sample->k; j++)
        if (MIN(parts[j], sample->sizes[j] - parts[j]) >= fmax(LEAST_PART * sample->sizes[j], 1))
            return TRUE;
    return FALSE;
}

/* Whether a cluster holds together what lies much farther apart than the samples that the clusters part. */
static gboolean spans_a_gap(const Sample *sample, const TsArray *points)
{
    gint64 d = points->columns;
    g_autofree double *values = g_malloc_n(sample->count * d, sizeof *values);
    for (gint64 i = 0; i < sample->count; i++)
        for (gint64 u = 0; u < d; u++)
            values[i * d + u] = ts_array_get(points, sample->rows[i], u);
    g_autofree TsTreeEdge *tree = ts_host_spanning_tree(&(TsArray){values, TS_F64, sample->count, d, d});
    double cut = usual_cut(sample, tree);
    for (gint64 i = 0; i < sample->count - 1; i++)
        if (sqrt(tree[i].squared_length) > WIDE_GAP * cut && divides_a_cluster(sample, tree, i))
            return TRUE;
    return FALSE;
}

/* ---- The warnings ---- */

static const char *remedy(const TsProblem *problem)
{
    switch (((const TsPicPlan *)problem->plan)->affinity) {
    case TS_AFFINITY_GAUSSIAN:
        return "try --affinity neighbors, or another --sigma";
    case TS_AFFINITY_COSINE:
        return "try --affinity neighbors";
    case TS_AFFINITY_NEIGHBORS:
        return "the samples may not fall into k groups; try another -k, --neighbors or --standardize";
    default:
        return "the graph may not fall into k groups; try another -k, and see that it holds affinities, not "
               "distances";
    }
}

static void warn_unused(const TsProblem *problem, gint64 used)
{
    const char *cause = "the samples are identical, or the affinity gives their clusters the same degrees";
    const char *advice = remedy(problem);
    if (problem->real == TS_F32) {
        cause = "its entries may differ by less than f32 can hold";
        advice = "use --precision f64";
    }
    ts_no_structure(problem, "v has only %s distinct value%s for k = %s clusters: %s; %s",
                    ts_text_count(used).text, used == 1 ? "" : "s", ts_text_count(problem->k).text, cause,
                    advice);
}

/* Up to `most`. Identical samples have arbitrary neighbours, and so vectors that differ. */
static gint64 count_distinct(const TsArray *samples, gint64 most)
{
    g_autofree gint64 *distinct = g_malloc0_n(most, sizeof *distinct);
    gint64 count = 0;
    for (gint64 i = 0; i < samples->rows && count < most; i++) {
        gint64 j = 0;
        while (j < count && distance(samples, i, samples, distinct[j]) > 0)
            j++;
        if (j == count)
            distinct[count++] = i;
    }
    return count;
}

void ts_pic_warn(const TsShard *shard, const TsArray *z, const TsArray *centroids, gint64 used,
                 gboolean converged)
{
    const TsProblem *problem = shard->problem;
    gboolean is_of_neighbors = ((const TsPicPlan *)problem->plan)->affinity == TS_AFFINITY_NEIGHBORS;
    gint64 distinct = is_of_neighbors ? count_distinct(&shard->all, problem->k) : problem->k;
    if (distinct < problem->k) {
        ts_no_structure(
            problem, "the samples have only %s distinct value%s for k = %s clusters; ask for fewer",
            ts_text_count(distinct).text, distinct == 1 ? "" : "s", ts_text_count(problem->k).text);
        return;
    }
    if (used < problem->k)
        warn_unused(problem, used);
    if (used < problem->k || used == 1)
        return;
    gint64 count = MIN(z->rows, MOST_SAMPLES);
    g_autofree gint64 *rows = g_malloc0_n(count, sizeof *rows), *labels = g_malloc0_n(count, sizeof *labels);
    g_autofree gint64 *sizes = g_malloc0_n(used, sizeof *sizes);
    Sample sample = {.count = count, .k = used, .rows = rows, .labels = labels, .sizes = sizes};
    label_sample(&sample, z, centroids);

    /* A share is only a sign. It stops the default, and warns a user who has chosen the affinity. */
    gboolean is_strict = is_of_neighbors && converged && ts_option(problem, "affinity") == NULL;
    gboolean is_sparse = ts_pic_is_sparse(problem->plan);
    if (sample.largest > LOPSIDED * count)
        ts_warn(problem,
                "v sets only a few outlying samples apart, and one cluster holds over 95%% of all; %s",
                remedy(problem));
    else if (!is_sparse && spans_a_gap(&sample, &shard->all))
        ts_warn(
            problem,
            "v does not separate the samples: it joins groups that lie far apart, and parts samples that lie "
            "close, as it does when clusters have the same density; %s",
            remedy(problem));
    else if (is_strict && sample.between > NONE_APART * count)
        ts_no_structure(problem, "%d%% of the samples lie between two clusters; %s",
                        (int)lround(100.0 * sample.between / count), remedy(problem));
    else if (sample.between > (is_sparse ? MOST_BETWEEN_ON_GRAPH : MOST_BETWEEN) * count)
        ts_warn(problem, "v does not separate the samples well: %d%% of them lie between two clusters; %s",
                (int)lround(100.0 * sample.between / count), remedy(problem));
}
