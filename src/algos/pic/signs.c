/* k-means cuts anything, so a poor result looks like a good one unless it is examined: in the vectors, for
 * samples that lie between the clusters, and in the samples' own space, for valleys and gaps. */
#include "signs.h"

#include <math.h>

#include <taihusim/host.h>

#define MOST_SAMPLES 1000
/* A sample lies between two clusters if its second centroid is less than twice as far as its first. Of values
 * that are spread evenly, a sixth to a third do. */
#define BETWEEN_RATIO 2
#define WIDE_GAP 2     /* times the usual edge */
#define LEAST_PART 0.1 /* of a cluster, for it to count as lying on both sides of a gap */
/* For ts_host_valley(). The means of clusters are no chosen peaks, and noise seldom has as much. */
#define LEAST_EVIDENCE 1

static double distance(const TsArray *a, gint64 i, const TsArray *b, gint64 j)
{
    TsWide square = ts_host_distance(a->type, ts_array_at(a, i, 0), ts_array_at(b, j, 0), a->columns);
    return sqrt(square.high + square.low);
}

/* Tells whether the sample lies between two clusters. */
static gboolean add_sample(TsPicSample *sample, gint64 row, const TsArray *z, gint64 vertex,
                           const TsArray *centroids)
{
    double first = INFINITY, second = INFINITY;
    gint64 label = 0;
    for (gint64 j = 0; j < sample->k; j++) {
        double next = distance(z, vertex, centroids, j);
        if (next < first)
            label = j;
        second = fmin(second, fmax(first, next));
        first = fmin(first, next);
    }
    sample->rows[sample->count] = row;
    sample->labels[sample->count++] = label;
    sample->sizes[label]++;
    return second < BETWEEN_RATIO * first;
}

TsPicSample ts_pic_sample(const TsShard *shard, const TsPicVectors *vectors, const TsArray *z,
                          const TsArray *centroids)
{
    g_autofree gint64 *row_of = g_malloc0_n(z->rows, sizeof *row_of);
    const gint32 *vertex_of = vectors->vertex_of.data;
    for (gint64 row = 0; row < shard->n; row++) {
        gint64 vertex = vertex_of ? vertex_of[row] : row;
        if (vertex >= 0)
            row_of[vertex] = row;
    }
    gint64 count = MIN(z->rows, MOST_SAMPLES), between = 0;
    TsPicSample sample = {.points = &shard->all,
                          .k = centroids->rows,
                          .rows = g_malloc0_n(count, sizeof(gint64)),
                          .labels = g_malloc0_n(count, sizeof(gint64)),
                          .sizes = g_malloc0_n(centroids->rows, sizeof(gint64))};
    for (gint64 i = 0; i < count; i++) {
        gint64 vertex = i * z->rows / count;
        between += add_sample(&sample, row_of[vertex], z, vertex, centroids);
    }
    for (gint64 j = 0; j < sample.k; j++)
        sample.largest = fmax(sample.largest, (double)sample.sizes[j] / count);
    sample.between = (double)between / count;
    return sample;
}

void ts_pic_sample_clear(TsPicSample *sample)
{
    g_free(sample->rows);
    g_free(sample->labels);
    g_free(sample->sizes);
}

gint64 ts_pic_count_distinct(const TsArray *points, gint64 most)
{
    g_autofree gint64 *distinct = g_malloc0_n(most, sizeof *distinct);
    gint64 count = 0;
    for (gint64 i = 0; i < points->rows && count < most; i++) {
        gint64 j = 0;
        while (j < count && distance(points, i, points, distinct[j]) > 0)
            j++;
        if (j == count)
            distinct[count++] = i;
    }
    return count;
}

/* ---- Gaps: long edges of the minimum spanning tree ---- */

static TsTreeEdge *tree_of(const TsPicSample *sample)
{
    gint64 d = sample->points->columns;
    g_autofree double *values = g_malloc_n(sample->count * d, sizeof *values);
    for (gint64 i = 0; i < sample->count; i++)
        for (gint64 u = 0; u < d; u++)
            values[i * d + u] = ts_array_get(sample->points, sample->rows[i], u);
    return ts_host_spanning_tree(&(TsArray){values, TS_F64, sample->count, d, d});
}

/* The median length of the edges that join two clusters, or else of all that have a length. */
static double usual_edge(const TsPicSample *sample, const TsTreeEdge *tree, gboolean only_cuts)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(TsTreeEdge));
    for (gint64 i = 0; i < sample->count - 1; i++)
        if (only_cuts ? sample->labels[tree[i].child] != sample->labels[tree[i].parent]
                      : tree[i].squared_length > 0)
            g_array_append_val(edges, tree[i]);
    g_array_sort(edges, ts_tree_edge_compare);
    return edges->len > 0 ? sqrt(g_array_index(edges, TsTreeEdge, edges->len / 2).squared_length) : INFINITY;
}

typedef enum {
    GAP_AT_THE_RIM,   /* every cluster lies on the same side */
    GAP_IN_A_CLUSTER, /* one has a good part on each side */
    GAP_BETWEEN_CLUSTERS,
} Gap;

static Gap gap_at(const TsPicSample *sample, const TsTreeEdge *tree, gint64 edge)
{
    g_autofree gboolean *beyond = g_malloc0_n(sample->count, sizeof *beyond);
    g_autofree gint64 *parts = g_malloc0_n(sample->k, sizeof *parts);
    for (gint64 i = edge; i < sample->count - 1; i++) {
        beyond[tree[i].child] = i == edge || beyond[tree[i].parent];
        parts[sample->labels[tree[i].child]] += beyond[tree[i].child];
    }
    gboolean has_near = FALSE, has_far = FALSE;
    for (gint64 j = 0; j < sample->k; j++) {
        gint64 far = parts[j], near = sample->sizes[j] - far;
        if (MIN(near, far) >= fmax(LEAST_PART * sample->sizes[j], 1))
            return GAP_IN_A_CLUSTER;
        has_near |= near > far;
        has_far |= far > near;
    }
    return has_near && has_far ? GAP_BETWEEN_CLUSTERS : GAP_AT_THE_RIM;
}

static gboolean has_gap(const TsPicSample *sample, Gap wanted)
{
    g_autofree TsTreeEdge *tree = tree_of(sample);
    double usual = usual_edge(sample, tree, wanted == GAP_IN_A_CLUSTER);
    for (gint64 i = 0; i < sample->count - 1; i++)
        if (sqrt(tree[i].squared_length) > WIDE_GAP * usual && gap_at(sample, tree, i) == wanted)
            return TRUE;
    return FALSE;
}

gboolean ts_pic_spans_a_gap(const TsPicSample *sample)
{
    return has_gap(sample, GAP_IN_A_CLUSTER);
}

/* ---- Valleys ---- */

/* Between clusters that are next to each other. */
static gboolean has_valley(const TsPicSample *sample)
{
    gint64 d = sample->points->columns;
    g_autofree double *values = g_malloc0_n(sample->k * d, sizeof *values);
    TsArray means = {values, TS_F64, sample->k, d, d};
    for (gint64 i = 0; i < sample->count; i++)
        for (gint64 u = 0, j = sample->labels[i]; u < d; u++)
            values[j * d + u] += ts_array_get(sample->points, sample->rows[i], u) / sample->sizes[j];
    g_autofree TsTreeEdge *tree = ts_host_spanning_tree(&means);
    for (gint64 i = 0; i < sample->k - 1; i++) {
        gint64 a = tree[i].parent, b = tree[i].child;
        double share = (double)(sample->sizes[a] + sample->sizes[b]) / sample->count;
        if (sample->sizes[a] > 0 && sample->sizes[b] > 0 &&
            ts_host_valley(sample->points, &means, a, b, share) > LEAST_EVIDENCE)
            return TRUE;
    }
    return FALSE;
}

/* A border that bends, as between two moons, has no valley on the line through the means. On a line none
 * bends, and noise has wide gaps there by chance. */
gboolean ts_pic_has_border(const TsPicSample *sample)
{
    return has_valley(sample) || (sample->points->columns > 1 && has_gap(sample, GAP_BETWEEN_CLUSTERS));
}
