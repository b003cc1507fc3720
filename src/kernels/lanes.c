/* Moving rows between arrays and the strips of taihusim/lanes.h. */
#include <taihusim/lanes.h>

TsDoubles ts_doubles(const TsArray *array)
{
    if (array->type == TS_F64 && array->stride == array->columns)
        return (TsDoubles){array->data};
    double *copy = g_malloc0_n(MAX(array->rows * array->columns, 1), sizeof *copy);
    for (gint64 i = 0; i < array->rows; i++)
        for (gint64 u = 0; u < array->columns; u++)
            copy[i * array->columns + u] = ts_array_get(array, i, u);
    return (TsDoubles){copy, copy};
}

void ts_doubles_clear(TsDoubles *doubles)
{
    g_free(doubles->copy);
}

TsStrip *ts_strip_load(const TsArray *array, gint64 first)
{
    TsStrip *columns = g_malloc0_n(array->columns, sizeof *columns);
    for (int i = 0; i < TS_STRIP; i++)
        for (gint64 u = 0; u < array->columns; u++)
            columns[u].row[i] = ts_array_get(array, MIN(first + i, array->rows - 1), u);
    return columns;
}

void ts_strip_store(const TsArray *array, gint64 first, const TsStrip *columns)
{
    for (int i = 0; i < MIN(TS_STRIP, array->rows - first); i++)
        for (gint64 u = 0; u < array->columns; u++)
            ts_array_set(array, first + i, u, columns[u].row[i]);
}
