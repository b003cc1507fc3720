/* Clusters depend on the differences between samples, and not on their size. So f32 is judged by what it does
 * to differences: it spoils those of timestamps, and keeps those of values around 1e30. */
#include "io/precision.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

#define DISTORTION 0.01 /* of a difference, beyond which it is spoilt */
/* Of the pairs. Among any values some pairs are that close; a twentieth of the samples makes this share. */
#define MOST_SPOILT 0.002
#define MOST_SPOILT_OF_ONE 3 /* sample's pairs: fewer samples that lie far out are a crowd too */

gint64 ts_precision_rows(gint64 columns)
{
    const double terms = 1e6;
    return CLAMP((gint64)sqrt(terms / columns), 4, 256);
}

static gboolean is_spoilt(const double *a, const double *b, gint64 columns)
{
    double distance = 0, change = 0;
    for (gint64 u = 0; u < columns; u++) {
        double exact = a[u] - b[u], rounded = (double)(float)a[u] - (float)b[u];
        if (!isnan(exact)) {
            distance += exact * exact;
            change += (rounded - exact) * (rounded - exact);
        }
    }
    return !(change <= DISTORTION * DISTORTION * distance);
}

gboolean ts_f32_suffices(const TsArray *exact)
{
    gint64 count = MIN(exact->rows, ts_precision_rows(exact->columns)), spoilt = 0;
    g_autofree const double **rows = g_new(const double *, count + 1);
    for (gint64 i = 0; i < count; i++) {
        rows[i] = ts_array_at(exact, ts_spread_index(exact->rows, count, i, 0), 0);
        gint64 own = 0;
        for (gint64 j = 0; j < i; j++)
            own += is_spoilt(rows[i], rows[j], exact->columns);
        if (own > MOST_SPOILT_OF_ONE)
            return FALSE;
        spoilt += own;
    }
    return spoilt <= MOST_SPOILT * count * (count - 1) / 2;
}

gint64 ts_column_beyond_f64(const TsArray *exact, gboolean are_scaled)
{
    gint64 count = MIN(exact->rows, ts_precision_rows(exact->columns));
    g_autofree double *sizes = g_new0(double, exact->columns), *ranges = g_new0(double, exact->columns);
    double widest = 0;
    for (gint64 u = 0; u < exact->columns; u++) {
        double least = NAN, most = NAN;
        for (gint64 i = 0; i < count; i++) {
            double value = ts_array_get(exact, ts_spread_index(exact->rows, count, i, 0), u);
            least = fmin(least, value);
            most = fmax(most, value);
        }
        sizes[u] = fmax(-least, most);
        ranges[u] = most - least;
        widest = fmax(widest, ranges[u]);
    }
    for (gint64 u = 0; count > 1 && u < exact->columns; u++)
        if (sizes[u] >= 0x1p53 && sizes[u] <= 0x1p64 &&
            nextafter(sizes[u], INFINITY) - sizes[u] > DISTORTION * (are_scaled ? ranges[u] : widest))
            return u;
    return -1;
}

gboolean ts_matrix_narrow(TsArray *matrix)
{
    gint64 count = matrix->rows * matrix->columns;
    const double *wide = matrix->data;
    for (gint64 i = 0; i < count; i++)
        if (isinf((float)wide[i]))
            return FALSE;
    for (gint64 i = 0; i < count; i++) {
        float value = (float)wide[i];
        memcpy((char *)matrix->data + i * sizeof value, &value, sizeof value);
    }
    matrix->type = TS_F32;
    matrix->data = g_realloc_n(matrix->data, count, sizeof(float));
    return TRUE;
}
