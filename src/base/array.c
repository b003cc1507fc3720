/* Views of arrays, and arrays that own their memory. */
#include "base/array.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

gsize ts_type_size(TsType type)
{
    static const gsize sizes[] = {[TS_F32] = sizeof(float),
                                  [TS_F64] = sizeof(double),
                                  [TS_I32] = sizeof(gint32),
                                  [TS_WIDE] = sizeof(TsWide),
                                  [TS_BEST] = sizeof(TsBest)};
    return sizes[type];
}

TsRange ts_share(gint64 total, gint64 parts, gint64 part)
{
    gint64 size = total / parts, larger = total % parts;
    return (TsRange){part * size + MIN(part, larger), size + (part < larger)};
}

gint64 ts_spread_index(gint64 total, gint64 count, gint64 index, guint64 stream)
{
    TsRange stretch = ts_share(total, count, index);
    return stretch.first + (gint64)(ts_random(0, stream, index) * (double)stretch.size);
}

int ts_double_compare(gconstpointer a, gconstpointer b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

gpointer ts_array_at(const TsArray *array, gint64 row, gint64 column)
{
    if (array->data == NULL)
        return NULL;
    return (char *)array->data + (row * array->stride + column) * ts_type_size(array->type);
}

TsArray ts_array_rows(TsArray array, TsRange rows)
{
    array.data = ts_array_at(&array, rows.first, 0);
    array.rows = rows.size;
    array.first_row += rows.first;
    return array;
}

TsArray ts_array_columns(TsArray array, TsRange columns)
{
    array.data = ts_array_at(&array, 0, columns.first);
    array.columns = columns.size;
    return array;
}

TsArray ts_array_reshape(TsArray array, gint64 offset, gint64 rows, gint64 columns)
{
    return (TsArray){ts_array_at(&array, 0, offset), array.type, rows, columns, columns, 0};
}

double ts_array_get(const TsArray *array, gint64 row, gint64 column)
{
    gconstpointer element = ts_array_at(array, row, column);
    switch (array->type) {
    case TS_F32:
        return *(const float *)element;
    case TS_F64:
        return *(const double *)element;
    case TS_I32:
        return *(const gint32 *)element;
    case TS_WIDE:
        return ((const TsWide *)element)->high + ((const TsWide *)element)->low;
    case TS_BEST:
        return ((const TsBest *)element)->value;
    }
    g_assert_not_reached();
}

void ts_array_set(const TsArray *array, gint64 row, gint64 column, double value)
{
    gpointer element = ts_array_at(array, row, column);
    switch (array->type) {
    case TS_F32:
        *(float *)element = (float)value;
        break;
    case TS_F64:
        *(double *)element = value;
        break;
    case TS_I32:
        *(gint32 *)element = (gint32)value;
        break;
    case TS_WIDE:
        *(TsWide *)element = (TsWide){value, 0};
        break;
    case TS_BEST:
        ((TsBest *)element)->value = value;
        break;
    }
}

void ts_array_copy(const TsArray *to, const TsArray *from)
{
    gsize row_bytes = from->columns * ts_type_size(from->type);
    if (row_bytes == 0 || from->rows == 0)
        return;
    if (to->stride == to->columns && from->stride == from->columns) {
        memmove(to->data, from->data, from->rows * row_bytes);
        return;
    }
    for (gint64 row = 0; row < from->rows; row++)
        memmove(ts_array_at(to, row, 0), ts_array_at(from, row, 0), row_bytes);
}

TsArray *ts_matrix_new(TsType type, gint64 rows, gint64 columns, GError **error)
{
    g_autofree char *what =
        g_strdup_printf("an array of %s x %s", ts_text_count(rows).text, ts_text_count(columns).text);
    if (!ts_host_can_hold((double)rows * columns * ts_type_size(type), what, error))
        return NULL;
    gpointer data = g_try_malloc0_n(MAX(rows * columns, 1), ts_type_size(type));
    if (data == NULL) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "this computer has no memory left for %s", what);
        return NULL;
    }
    TsArray *matrix = g_new(TsArray, 1);
    *matrix = (TsArray){data, type, rows, columns, columns, 0};
    return matrix;
}

void ts_matrix_free(TsArray *matrix)
{
    if (matrix != NULL)
        g_free(matrix->data);
    g_free(matrix);
}

void ts_array_clear(const TsArray *array)
{
    gboolean is_packed = array->stride == array->columns;
    gint64 runs = is_packed ? MIN(array->rows, 1) : array->rows;
    gint64 count = is_packed ? array->rows * array->columns : array->columns;
    for (gint64 run = 0; run < runs && count > 0; run++) {
        gpointer first = ts_array_at(array, run, 0);
        if (array->type != TS_BEST)
            memset(first, 0, count * ts_type_size(array->type));
        for (gint64 i = 0; array->type == TS_BEST && i < count; i++)
            ((TsBest *)first)[i] = (TsBest){INFINITY, -1};
    }
}
