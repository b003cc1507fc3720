/* Decodes packed numbers of any type and byte order, in C or Fortran order, into the reader's rows. */
#include "io/arrays/tensor.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "io/legend.h"

typedef union {
    guint8 bytes[sizeof(long double)];
    gint8 i1;
    gint16 i2;
    gint32 i4;
    gint64 i8;
    guint16 u2;
    guint32 u4;
    guint64 u8;
    float f4;
    double f8;
    long double f16;
} Element;

/* IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_to_double(guint16 bits)
{
    int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
}

/* Inlined with a constant `size`, so that the copy becomes one load. */
static inline Element load(const TsTensor *tensor, const char *bytes, int size)
{
    Element element = {0};
    if (tensor->big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN))
        memcpy(element.bytes, bytes, size);
    else
        for (int i = 0; i < size; i++)
            element.bytes[i] = bytes[size - 1 - i];
    return element;
}

static inline double decode(const TsTensor *tensor, const char *bytes)
{
    gboolean is_real = tensor->kind == 'f', is_signed = tensor->kind == 'i';
    Element element;
    switch (tensor->size) {
    case 1:
        return is_signed ? (gint8)*bytes : (guint8)*bytes;
    case 2:
        element = load(tensor, bytes, 2);
        return is_real ? half_to_double(element.u2) : is_signed ? element.i2 : element.u2;
    case 4:
        element = load(tensor, bytes, 4);
        return is_real ? element.f4 : is_signed ? (double)element.i4 : (double)element.u4;
    case 8:
        element = load(tensor, bytes, 8);
        return is_real ? element.f8 : is_signed ? (double)element.i8 : (double)element.u8;
    default:
        return (double)load(tensor, bytes, sizeof(long double)).f16;
    }
}

void ts_tensor_decode(const TsTensor *tensor, const char *bytes, gint64 count, double *values)
{
    const TsTensor type = {.kind = tensor->kind, .size = tensor->size, .big_endian = tensor->big_endian};
    for (gint64 i = 0; i < count; i++)
        values[i] = decode(&type, bytes + i * type.size);
}

/* Where in Fortran order the first row has this column, in elements. */
static gint64 fortran_offset(const TsTensor *tensor, guint64 column)
{
    guint64 offset = 0;
    for (int axis = tensor->axes - 1; axis > 0; axis--) {
        offset = offset * tensor->shape[axis] + column % tensor->shape[axis];
        column /= tensor->shape[axis];
    }
    return (gint64)(offset * tensor->shape[0]);
}

static gboolean refuse_short(const TsSource *source, double promised_bytes, GError **error)
{
    return ts_source_fail(source, error,
                          "the header promises %s of data, more than the file holds; "
                          "it is truncated, so copy or save it again",
                          ts_text_bytes(promised_bytes).text);
}

static gboolean read_c_order(TsReader *reader, TsTensor tensor, double bytes, GError **error)
{
    TsSource *source = reader->source;
    gint64 columns = reader->columns.count;
    gsize row_bytes = columns * tensor.size;
    for (gint64 row = 0; row < (gint64)tensor.shape[0]; row++) {
        if (!ts_source_fill(source, row_bytes, error))
            return FALSE;
        if (source->available < row_bytes)
            return refuse_short(source, bytes, error);
        ts_tensor_decode(&tensor, source->next, columns, reader->row);
        ts_source_skip(source, row_bytes);
        if (!ts_reader_add_numbers(reader, row + 1, error))
            return FALSE;
    }
    return TRUE;
}

/* No row is whole before the last column arrives, so the window takes in all of the file. */
static gboolean read_fortran_order(TsReader *reader, TsTensor tensor, double bytes, GError **error)
{
    TsSource *source = reader->source;
    gint64 columns = reader->columns.count;
    if (!ts_host_can_hold(bytes, source->name, error) || !ts_source_fill(source, (gsize)bytes, error))
        return FALSE;
    if (source->available < (gsize)bytes)
        return refuse_short(source, bytes, error);
    g_autofree gint64 *offsets = g_new(gint64, columns);
    for (gint64 column = 0; column < columns; column++)
        offsets[column] = fortran_offset(&tensor, column);
    for (gint64 row = 0; row < (gint64)tensor.shape[0]; row++) {
        for (gint64 column = 0; column < columns; column++)
            reader->row[column] = decode(&tensor, source->next + (offsets[column] + row) * tensor.size);
        if (!ts_reader_add_numbers(reader, row + 1, error))
            return FALSE;
    }
    ts_source_skip(source, (gsize)bytes);
    return TRUE;
}

/* Reading on to the end also checks a gzip file's CRC. */
static gboolean check_end(TsReader *reader, GError **error)
{
    TsSource *source = reader->source;
    if (!ts_legend_peek(reader, error))
        return FALSE;
    if (reader->legend != NULL)
        ts_source_skip(source, MIN(strlen(reader->legend) + 1, source->available));
    return ts_source_fill(source, 1, error) &&
           (source->available == 0 ||
            ts_source_fail(source, error, "it holds more than its header promises; save one array a file"));
}

gboolean ts_read_tensor(TsReader *reader, const TsTensor *tensor, GError **error)
{
    const double far_too_many = 0x1p62; /* keeps products of the header's numbers within a gint64 */
    TsSource *source = reader->source;
    if (tensor->axes == 0)
        return ts_source_fail(source, error, "it holds a single number; save an array with a row a sample");
    double rows = MIN((double)tensor->shape[0], far_too_many), columns = 1;
    for (int axis = 1; axis < tensor->axes; axis++)
        columns = MIN(columns * (double)tensor->shape[axis], far_too_many);
    double bytes = rows * columns * tensor->size;
    if (bytes == 0)
        return ts_source_fail(source, error, "the array is empty; save one with a row a sample");
    if (bytes > source->most_bytes)
        return refuse_short(source, bytes, error);
    return ts_columns_init(&reader->columns, (gint64)columns, NULL, reader->options, source, error) &&
           ts_reader_begin(reader, "row", (gint64)rows, error) &&
           (tensor->fortran_order ? read_fortran_order : read_c_order)(reader, *tensor, bytes, error) &&
           check_end(reader, error);
}
