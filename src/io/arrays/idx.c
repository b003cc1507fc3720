/* IDX, the format of MNIST: two zeros, a type, the number of axes, and a big-endian size for each. */
#include "io/arrays/tensor.h"
#include "io/parsers.h"

enum {
    PREFIX_BYTES = 4,
    AXIS_BYTES = 4,
};

static const TsTensor types[256] = {
    [0x08] = {'u', 1}, [0x09] = {'i', 1}, [0x0b] = {'i', 2},
    [0x0c] = {'i', 4}, [0x0d] = {'f', 4}, [0x0e] = {'f', 8},
};

gboolean ts_is_idx(const TsSource *source)
{
    const guint8 *bytes = (const guint8 *)source->next;
    return source->available >= PREFIX_BYTES && bytes[0] == 0 && bytes[1] == 0 && types[bytes[2]].size > 0 &&
           bytes[3] <= TS_MAX_AXES;
}

gboolean ts_read_idx(TsReader *reader, GError **error)
{
    TsSource *source = reader->source;
    TsTensor tensor = types[(guint8)source->next[2]];
    tensor.big_endian = TRUE;
    tensor.axes = (guint8)source->next[3];
    gsize header_bytes = PREFIX_BYTES + (gsize)tensor.axes * AXIS_BYTES;
    if (!ts_source_fill(source, header_bytes, error))
        return FALSE;
    if (source->available < header_bytes)
        return ts_source_fail(source, error, "the IDX header is truncated; copy or download the file again");
    const guint8 *sizes = (const guint8 *)source->next + PREFIX_BYTES;
    for (int i = 0; i < tensor.axes * AXIS_BYTES; i++)
        tensor.shape[i / AXIS_BYTES] = tensor.shape[i / AXIS_BYTES] << 8 | sizes[i];
    ts_source_skip(source, header_bytes);
    return ts_read_tensor(reader, &tensor, error);
}
