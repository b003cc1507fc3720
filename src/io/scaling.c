/* Measures each column's mean and deviation, and scales samples by them. */
#include "io/scaling.h"

#include <float.h>
#include <math.h>

#include "base/array.h"

TsArray *ts_scaling_measure(const TsArray *samples, GError **error)
{
    gint64 n = samples->rows, d = samples->columns;
    TsArray *scaling = ts_matrix_new(TS_F64, 2, d, error);
    if (scaling == NULL)
        return NULL;
    /* Differences from the first sample are exactly zero in a constant column. Long doubles have the range
     * for the square of any double. */
    const double *first = samples->data;
    g_autofree long double *sums = g_new0(long double, d), *squares = g_new0(long double, d);
    for (const double *row = first; row < first + n * d; row += d)
        for (gint64 u = 0; u < d; u++)
            sums[u] += (long double)row[u] - first[u];
    double *means = ts_array_at(scaling, 0, 0), *deviations = ts_array_at(scaling, 1, 0);
    for (gint64 u = 0; u < d; u++)
        means[u] = (double)(first[u] + sums[u] / n);
    for (const double *row = first; row < first + n * d; row += d) {
        for (gint64 u = 0; u < d; u++) {
            long double difference = (long double)row[u] - means[u];
            squares[u] += difference * difference;
        }
    }
    for (gint64 u = 0; u < d; u++) {
        deviations[u] = (double)sqrtl(squares[u] / n);
        if (deviations[u] <= 4 * DBL_EPSILON * fabs(means[u])) /* no more than rounding */
            deviations[u] = 1;
    }
    return scaling;
}

gboolean ts_scaling_apply(const TsArray *scaling, const TsArray *samples)
{
    const double *means = ts_array_at(scaling, 0, 0), *deviations = ts_array_at(scaling, 1, 0);
    gboolean finite = TRUE;
    for (gint64 i = 0; i < samples->rows; i++) {
        double *row = ts_array_at(samples, i, 0);
        for (gint64 u = 0; u < samples->columns; u++) {
            row[u] = (row[u] - means[u]) / deviations[u];
            finite &= isfinite(row[u]) != 0;
        }
    }
    return finite;
}
