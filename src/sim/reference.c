/* A plain serial Lloyd, which shares no arithmetic with the simulated one. */
#include "sim/reference.h"

static inline double value(const TsArray *array, gint64 row, gint64 column)
{
    gint64 index = row * array->stride + column;
    return array->type == TS_F32 ? ((const float *)array->data)[index] : ((const double *)array->data)[index];
}

static gint32 nearest(const TsArray *samples, gint64 i, const TsArray *centroids)
{
    gint32 best = 0;
    double least = G_MAXDOUBLE;
    for (gint32 j = 0; j < centroids->rows; j++) {
        long double sum = 0;
        for (gint64 u = 0; u < samples->columns && (double)sum <= least; u++) {
            double difference = value(samples, i, u) - value(centroids, j, u);
            sum += difference * difference;
        }
        if ((double)sum < least) {
            least = (double)sum;
            best = j;
        }
    }
    return best;
}

static void move_to_means(const TsArray *samples, const gint32 *labels, const TsArray *centroids)
{
    gint64 d = samples->columns;
    g_autofree long double *sums = g_new0(long double, centroids->rows *d);
    g_autofree gint64 *counts = g_new0(gint64, centroids->rows);
    for (gint64 i = 0; i < samples->rows; i++) {
        counts[labels[i]]++;
        for (gint64 u = 0; u < d; u++)
            sums[labels[i] * d + u] += value(samples, i, u);
    }
    for (gint64 j = 0; j < centroids->rows; j++)
        for (gint64 u = 0; counts[j] > 0 && u < d; u++)
            ts_array_set(centroids, j, u, (double)sums[j * d + u] / counts[j]);
}

gint64 ts_reference_lloyd(const TsArray *samples, const TsArray *centroids, gint64 max_iter, gint32 *labels)
{
    gint64 iterations = 0;
    for (gboolean changed = TRUE; changed && iterations < max_iter; iterations++) {
        changed = iterations == 0;
#pragma omp parallel for reduction(|| : changed) if (samples->rows * centroids->rows > 100000)
        for (gint64 i = 0; i < samples->rows; i++) {
            gint32 label = nearest(samples, i, centroids);
            changed = changed || label != labels[i];
            labels[i] = label;
        }
        move_to_means(samples, labels, centroids);
    }
    return iterations;
}
