/* Whether the vectors really separate the samples. k-means cuts anything, so a poor result looks like a good
 * one unless it is examined. This looks at up to 1,000 samples, at even steps through the input. */
#include <math.h>

#include <taihusim/host.h>
#include <taihusim/text.h>

#include "pic.h"

#define MOST_SAMPLES 1000
/* A sample lies between two clusters if its second centroid is less than twice as far as its first. Of values
 * that are spread evenly, a sixth to a third do. */
#define BETWEEN_RATIO 2
#define MOST_BETWEEN 0.1
#define MOST_BETWEEN_ON_GRAPH 0.15 /* whose vectors are smooth even across a thin neck */
#define LOPSIDED 0.95              /* of the samples in one cluster */
#define WIDE_GAP 2                 /* times the usual distance between neighbours of different clusters */
#define LEAST_PART 0.1             /* of a cluster, for it to count as lying on both sides of a gap */

typedef struct {
    gint64 count, k;
    gint64 *rows;
    gint64 *labels;
    gint64 between; /* samples */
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
    }
}

static gint64 largest_cluster(const Sample *sample)
{
    g_autofree gint64 *sizes = g_malloc0_n(sample->k, sizeof *sizes);
    gint64 largest = 0;
    for (gint64 i = 0; i < sample->count; i++) {
        sizes[sample->labels[i]]++;
        largest = MAX(largest, sizes[sample->labels[i]]);
    }
    return largest;
}

/* ---- Clusters that span a gap ---- */

/* An edge of the minimum spanning tree, from a point to its parent. */
typedef struct {
    gint64 point, parent;
    double length;
} Branch;

/* By Prim's algorithm: the root is first, and a point comes after its parent. */
static Branch *spanning_tree(const Sample *sample, const TsArray *points)
{
    Branch *tree = g_malloc0_n(sample->count, sizeof *tree);
    for (gint64 i = 0; i < sample->count; i++)
        tree[i] = (Branch){.point = i, .length = INFINITY};
    for (gint64 done = 1; done < sample->count; done++) {
        gint64 newest = tree[done - 1].point, shortest = done;
        for (gint64 i = done; i < sample->count; i++) {
            double length = distance(points, sample->rows[newest], points, sample->rows[tree[i].point]);
            if (length < tree[i].length)
                tree[i] = (Branch){.point = tree[i].point, .parent = newest, .length = length};
            if (tree[i].length < tree[shortest].length)
                shortest = i;
        }
        Branch taken = tree[shortest];
        tree[shortest] = tree[done];
        tree[done] = taken;
    }
    return tree;
}

static int by_length(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median length of the branches that join two clusters. */
static double usual_cut(const Sample *sample, const Branch *tree)
{
    g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(double));
    for (gint64 i = 1; i < sample->count; i++)
        if (sample->labels[tree[i].point] != sample->labels[tree[i].parent])
            g_array_append_val(lengths, tree[i].length);
    g_array_sort(lengths, by_length);
    return lengths->len > 0 ? g_array_index(lengths, double, lengths->len / 2) : INFINITY;
}

/* Whether some cluster has a good part on each side of the branch. */
static gboolean divides_a_cluster(const Sample *sample, const Branch *tree, gint64 branch)
{
    g_autofree gboolean *beyond = g_malloc0_n(sample->count, sizeof *beyond);
    g_autofree gint64 *sizes = g_malloc0_n(sample->k, sizeof *sizes),
                      *parts = g_malloc0_n(sample->k, sizeof *parts);
    for (gint64 i = 0; i < sample->count; i++) {
        gint64 point = tree[i].point;
        beyond[point] = i == branch || (i > 0 && beyond[tree[i].parent]);
        sizes[sample->labels[point]]++;
        parts[sample->labels[point]] += beyond[point];
    }
    for (gint64 j = 0; j < sample->k; j++)
        if (MIN(parts[j], sizes[j] - parts[j]) >= fmax(LEAST_PART * sizes[j], 1))
            return TRUE;
    return FALSE;
}

/* Whether a cluster holds together what lies much farther apart than the samples that the clusters part. */
static gboolean spans_a_gap(const Sample *sample, const TsArray *points)
{
    g_autofree Branch *tree = spanning_tree(sample, points);
    double cut = usual_cut(sample, tree);
    for (gint64 i = 1; i < sample->count; i++)
        if (tree[i].length > WIDE_GAP * cut && divides_a_cluster(sample, tree, i))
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
    ts_warn(problem, "v has only %s distinct value%s for k = %s clusters: %s; %s", ts_text_count(used).text,
            used == 1 ? "" : "s", ts_text_count(problem->k).text, cause, advice);
}

void ts_pic_warn(const TsShard *shard, const TsArray *z, const TsArray *centroids, gint64 used)
{
    const TsProblem *problem = shard->problem;
    if (used < problem->k)
        warn_unused(problem, used);
    if (used < problem->k || used == 1)
        return;
    gint64 count = MIN(z->rows, MOST_SAMPLES);
    g_autofree gint64 *rows = g_malloc0_n(count, sizeof *rows), *labels = g_malloc0_n(count, sizeof *labels);
    Sample sample = {.count = count, .k = used, .rows = rows, .labels = labels};
    label_sample(&sample, z, centroids);

    gboolean is_sparse = ts_pic_is_sparse(problem->plan);
    if (largest_cluster(&sample) > LOPSIDED * count)
        ts_warn(problem,
                "v sets only a few outlying samples apart, and one cluster holds over 95%% of all; %s",
                remedy(problem));
    else if (!is_sparse && spans_a_gap(&sample, &shard->all))
        ts_warn(
            problem,
            "v does not separate the samples: it joins groups that lie far apart, and parts samples that lie "
            "close, as it does when clusters have the same density; %s",
            remedy(problem));
    else if (sample.between > (is_sparse ? MOST_BETWEEN_ON_GRAPH : MOST_BETWEEN) * count)
        ts_warn(problem, "v does not separate the samples well: %d%% of them lie between two clusters; %s",
                (int)lround(100.0 * sample.between / count), remedy(problem));
}
