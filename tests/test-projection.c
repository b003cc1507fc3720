#include "testing.h"

#include <math.h>

#include "base/array.h"
#include "views/projection.h"

static TsDataset *dataset_of(const double *values, gint64 rows, gint64 columns)
{
    TsDataset *dataset = ts_dataset_new();
    dataset->samples = ts_matrix_new(TS_F64, rows, columns, NULL);
    for (gint64 i = 0; values != NULL && i < rows * columns; i++)
        ((double *)dataset->samples->data)[i] = values[i];
    return dataset;
}

/* A cross about (10, 10, 10), with arms of 5 along (3, 4, 0) and of 1 along (0, 0, 1). */
static void test_components(void **state G_GNUC_UNUSED)
{
    const double values[] = {13, 14, 10, 7, 6, 10, 10, 10, 11, 10, 10, 9};
    const double x[] = {5, 5, 0, 0}, y[] = {0, 0, 1, 1};
    g_autoptr(TsDataset) dataset = dataset_of(values, 4, 3);
    g_autoptr(TsProjection) projection = ts_projection_new(dataset, 100);
    for (int i = 0; i < 4; i++)
        assert_true(fabs(fabs(projection->x[i]) - x[i]) < 1e-4 && fabs(fabs(projection->y[i]) - y[i]) < 1e-4);
    assert_string_equal(projection->x_name, "principal component 1 (96.2% of the variance)");
}

static void test_many_identical_points(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsDataset) dataset = dataset_of(NULL, 1000, 3);
    g_autoptr(TsProjection) projection = ts_projection_new(dataset, 10);
    assert_int_equal(projection->count, 10);
    for (int i = 0; i < 10; i++)
        assert_true(projection->rows[i] / 100 == i && projection->x[i] == 0 && projection->y[i] == 0);
}

static void test_one_column(void **state G_GNUC_UNUSED)
{
    g_autoptr(TsDataset) dataset = dataset_of((const double[]){7, 9}, 2, 1);
    g_autoptr(TsProjection) projection = ts_projection_new(dataset, 10);
    assert_true(projection->x[1] == 9 && projection->y[1] == 2);
    assert_string_equal(projection->y_name, "sample");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_components),
        cmocka_unit_test(test_many_identical_points),
        cmocka_unit_test(test_one_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
