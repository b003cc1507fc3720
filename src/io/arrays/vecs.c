/* The vectors of the TEXMEX corpus (SIFT, GIST): each is a little-endian 32-bit length and that many values,
 * which are floats in .fvecs, 32-bit integers in .ivecs and bytes in .bvecs. */
#include "base/text.h"
#include "io/arrays/tensor.h"
#include "io/parsers.h"

enum {
    LENGTH_BYTES = 4
};

static gint64 length_at(const char *bytes)
{
    double length = 0;
    ts_tensor_decode(&(TsTensor){.kind = 'i', .size = LENGTH_BYTES}, bytes, 1, &length);
    return (gint64)length;
}

static gboolean refuse_truncated(const TsSource *source, gint64 vector, GError **error)
{
    return ts_source_fail(
        source, error, "vector %" G_GINT64_FORMAT " is truncated; copy or download the file again", vector);
}

static gboolean begin(TsReader *reader, const TsTensor *type, GError **error)
{
    TsSource *source = reader->source;
    if (source->available < LENGTH_BYTES)
        return ts_source_fail(source, error, "it holds no vector");
    gint64 length = length_at(source->next);
    if (length < 1 || length > TS_MAX_COLUMNS)
        return ts_source_fail(source, error,
                              "its first vector has a length of %s, outside the limits of 1 and %s; "
                              "--format names another format",
                              ts_text_count(length).text, ts_text_count(TS_MAX_COLUMNS).text);
    gint64 record_bytes = LENGTH_BYTES + length * type->size;
    if (!ts_source_fill(source, record_bytes, error))
        return FALSE;
    if (source->available < (gsize)record_bytes)
        return refuse_truncated(source, 1, error);
    gint64 rows = ts_source_file_bytes(source) / record_bytes;
    return ts_columns_init(&reader->columns, length, NULL, reader->options, source, error) &&
           ts_reader_begin(reader, "vector", rows, error);
}

static gboolean read_vectors(TsReader *reader, const TsTensor *type, GError **error)
{
    TsSource *source = reader->source;
    if (!begin(reader, type, error))
        return FALSE;
    gint64 length = reader->columns.count;
    gsize record_bytes = LENGTH_BYTES + length * type->size;
    for (gint64 vector = 1; ts_source_fill(source, record_bytes, error); vector++) {
        if (source->available == 0)
            return TRUE;
        if (source->available >= LENGTH_BYTES && length_at(source->next) != length)
            return ts_source_fail(source, error,
                                  "vector %" G_GINT64_FORMAT " has a length of %s, and the first has %s; "
                                  "--format fvecs, ivecs or bvecs names the type of the values",
                                  vector, ts_text_count(length_at(source->next)).text,
                                  ts_text_count(length).text);
        if (source->available < record_bytes)
            return refuse_truncated(source, vector, error);
        ts_tensor_decode(type, source->next + LENGTH_BYTES, length, reader->row);
        ts_source_skip(source, record_bytes);
        if (!ts_reader_add_numbers(reader, vector, error))
            return FALSE;
    }
    return FALSE;
}

gboolean ts_read_fvecs(TsReader *reader, GError **error)
{
    return read_vectors(reader, &(TsTensor){.kind = 'f', .size = 4}, error);
}

gboolean ts_read_ivecs(TsReader *reader, GError **error)
{
    return read_vectors(reader, &(TsTensor){.kind = 'i', .size = 4}, error);
}

gboolean ts_read_bvecs(TsReader *reader, GError **error)
{
    return read_vectors(reader, &(TsTensor){.kind = 'u', .size = 1}, error);
}
