/* Adding samples to the sums of their clusters. Some thousands at a time are put in the order of their
 * clusters, so that a sum stays in the first-level cache while its members pass, and belongs to one thread.
 */
#include <string.h>

#include "simd.h"

#define BATCH_ROWS 16384

/* The members of cluster j are rows[firsts[j]] up to rows[firsts[j + 1]]. */
typedef struct {
    gint64 k;
    gint64 *firsts, *rows;
} Members;

static gint64 cluster_of(const TsArray *nearest, gint64 row, gint64 first_centroid)
{
    return ((const TsBest *)nearest->data)[row * nearest->stride].index - first_centroid;
}

/* A counting sort. Each cluster's cursor starts one place up in `firsts`, and so ends as the next one's
 * first. */
static void sort_members(const Members *members, const TsArray *nearest, TsRange rows, gint64 first_centroid)
{
    memset(members->firsts, 0, (members->k + 2) * sizeof *members->firsts);
    for (gint64 row = rows.first; row < rows.first + rows.size; row++) {
        gint64 j = cluster_of(nearest, row, first_centroid);
        if (j >= 0 && j < members->k)
            members->firsts[j + 2]++;
    }
    for (gint64 j = 0; j < members->k; j++)
        members->firsts[j + 2] += members->firsts[j + 1];
    for (gint64 row = rows.first; row < rows.first + rows.size; row++) {
        gint64 j = cluster_of(nearest, row, first_centroid);
        if (j >= 0 && j < members->k)
            members->rows[members->firsts[j + 1]++] = row;
    }
}

void ts_add_members(const TsArray *sums, const TsArray *samples, const TsArray *nearest,
                    gint64 first_centroid)
{
    const TsSimd *simd = ts_simd(samples->type);
    const char *x = samples->data;
    gsize row_bytes = samples->stride * ts_type_size(samples->type);
    g_autofree gint64 *firsts = g_new(gint64, sums->rows + 2);
    g_autofree gint64 *rows = g_new0(gint64, MIN(samples->rows, BATCH_ROWS) + 1);
    for (gint64 first = 0; first < samples->rows; first += BATCH_ROWS) {
        sort_members(&(Members){sums->rows, firsts, rows}, nearest,
                     (TsRange){first, MIN(BATCH_ROWS, samples->rows - first)}, first_centroid);
#pragma omp parallel for schedule(guided) if (ts_worth_threads((double)firsts[sums->rows] * samples->columns))
        for (gint64 j = 0; j < sums->rows; j++) {
            TsWide *sum = (TsWide *)sums->data + j * sums->stride;
            for (gint64 i = firsts[j]; i < firsts[j + 1]; i++)
                simd->accumulate(sum, x + rows[i] * row_bytes, samples->columns, x + rows[i + 1] * row_bytes);
        }
    }
}
