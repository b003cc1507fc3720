/* The principal components come from power iteration on the points, so no d x d matrix is ever formed. */
#include "views/projection.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

#include "base/array.h"
#include "base/text.h"

#define FITTED_VALUES 1000000 /* that the components are fitted to, unless the samples are very long */
#define LEAST_FITTED_ROWS 32
#define MOST_STEPS 100
#define STREAM 0x706c6f74

/* Centred samples, scaled to at most 1 so that no square overflows. */
typedef struct {
    gint64 rows, d;
    double *values, *mean;
} Cloud;

static Cloud take_cloud(const TsArray *samples, gint64 rows)
{
    gint64 d = samples->columns;
    g_assert(rows > 0 && d > 0);
    Cloud cloud = {rows, d, g_new0(double, (gsize)(rows * d)), g_new0(double, d)};
    for (gint64 i = 0; i < rows; i++) {
        gint64 row = ts_spread_index(samples->rows, rows, i, STREAM);
        for (gint64 u = 0; u < d; u++) {
            cloud.values[i * d + u] = ts_array_get(samples, row, u);
            cloud.mean[u] += (cloud.values[i * d + u] - cloud.mean[u]) / (i + 1);
        }
    }
    double largest = G_MINDOUBLE;
    for (gint64 i = 0; i < rows; i++)
        cblas_daxpy((int)d, -1, cloud.mean, 1, &cloud.values[i * d], 1);
    for (gint64 i = 0; i < rows * d; i++)
        largest = MAX(largest, fabs(cloud.values[i]));
    for (gint64 i = 0; i < rows * d; i++)
        cloud.values[i] /= largest;
    return cloud;
}

/* Writes the direction of most variance, removes it from the cloud, and returns the sum of squares along it.
 * The direction is zero if that sum is below `least`. */
static double remove_component(const Cloud *cloud, double least, double *axis)
{
    int rows = (int)cloud->rows, d = (int)cloud->d;
    double squares = 0;
    g_autofree double *along = g_new0(double, rows);
    for (int u = 0; u < d; u++)
        axis[u] = ts_random(1, STREAM, u);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, rows, d, 1, cloud->values, d, axis, 1, 0, along, 1);
    for (int step = 0; step < MOST_STEPS; step++) {
        double before = squares;
        cblas_dgemv(CblasRowMajor, CblasTrans, rows, d, 1, cloud->values, d, along, 1, 0, axis, 1);
        squares = cblas_dnrm2(d, axis, 1);
        cblas_dscal(d, squares > least ? 1 / squares : 0, axis, 1);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, rows, d, 1, cloud->values, d, axis, 1, 0, along, 1);
        if (fabs(squares - before) <= 1e-9 * squares)
            break;
    }
    cblas_dger(CblasRowMajor, rows, d, -1, along, 1, axis, 1, cloud->values, d);
    return squares;
}

static void project(TsProjection *projection, const TsArray *samples)
{
    gint64 d = samples->columns;
    Cloud cloud = take_cloud(samples, MIN(MAX(FITTED_VALUES / d, LEAST_FITTED_ROWS), projection->count));
    double total = fmax(pow(cblas_dnrm2((int)(cloud.rows * d), cloud.values, 1), 2), G_MINDOUBLE);
    g_autofree double *axis = g_new0(double, d);
    double *coordinates[] = {projection->x, projection->y};
    char **names[] = {&projection->x_name, &projection->y_name};
    for (int component = 0; component < 2; component++) {
        double share = remove_component(&cloud, 1e-20 * total, axis) / total;
        *names[component] = g_strdup_printf("principal component %d (%s%% of the variance)", component + 1,
                                            ts_text_number(round(1000 * share) / 10, 3).text);
        for (gint64 i = 0; i < projection->count; i++)
            for (gint64 u = 0; u < d; u++)
                coordinates[component][i] +=
                    (ts_array_get(samples, projection->rows[i], u) - cloud.mean[u]) * axis[u];
    }
    g_free(cloud.values);
    g_free(cloud.mean);
}

static char *column_name(const TsDataset *dataset, int column)
{
    return dataset->column_names ? g_strdup(dataset->column_names[column])
                                 : g_strdup_printf("column %d", column + 1);
}

TsProjection *ts_projection_new(const TsDataset *dataset, gint64 most_points)
{
    const TsArray *samples = dataset->samples;
    gint64 count = CLAMP(most_points, 1, samples->rows);
    TsProjection *projection = g_new(TsProjection, 1);
    *projection = (TsProjection){count, g_new0(gint64, count), g_new0(double, count), g_new0(double, count)};
    for (gint64 i = 0; i < count; i++)
        projection->rows[i] = ts_spread_index(samples->rows, count, i, STREAM);
    if (samples->columns > 2) {
        project(projection, samples);
        return projection;
    }
    for (gint64 i = 0; i < count; i++) {
        gint64 row = projection->rows[i];
        projection->x[i] = ts_array_get(samples, row, 0);
        projection->y[i] = samples->columns == 2 ? ts_array_get(samples, row, 1) : (double)row + 1;
    }
    projection->x_name = column_name(dataset, 0);
    projection->y_name = samples->columns == 2 ? column_name(dataset, 1) : g_strdup("sample");
    return projection;
}

void ts_projection_free(TsProjection *projection)
{
    g_free(projection->rows);
    g_free(projection->x);
    g_free(projection->y);
    g_free(projection->x_name);
    g_free(projection->y_name);
    g_free(projection);
}
