/* Spans, blocks and groups: the addresses of a mesh kernel. */
#include <taihusim/text.h>

#include "machine/mesh/group.h"
#include "replay/recorder.h"

TsSpan ts_span(TsRange range)
{
    return (TsSpan){.size = range.size, .first = range.first, .limit = range.first + range.size};
}

TsSpan ts_tile_number(TsSpan span, gint64 tile)
{
    TsSpan number = {.size = 1, .first = span.first / tile, .limit = (span.limit + tile - 1) / tile};
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        number.step[depth] = span.step[depth] / tile;
    return number;
}

static void narrow(TsSpan *outer, const TsSpan *inner, const char *what)
{
    if (inner->first < 0 || inner->size < 0 || inner->limit > outer->size)
        ts_fail(TS_ERROR_FAILED, "a kernel addresses %s %s to %s of a block that has %s", what,
                ts_text_count(inner->first).text, ts_text_count(inner->limit - 1).text,
                ts_text_count(outer->size).text);
    outer->first += inner->first;
    outer->size = inner->size;
    for (int depth = 0; depth < TS_MAX_DEPTH; depth++)
        outer->step[depth] += inner->step[depth];
}

TsBlock ts_rows(TsBlock block, TsSpan rows)
{
    narrow(&block.rows, &rows, block.place == TS_IN_LDM ? "LDM rows" : "rows");
    return block;
}

TsBlock ts_columns(TsBlock block, TsSpan columns)
{
    narrow(&block.columns, &columns, block.place == TS_IN_LDM ? "LDM columns" : "columns");
    return block;
}

TsBlock ts_corner(TsBlock block, gint64 rows, gint64 columns)
{
    return ts_columns(ts_rows(block, ts_span((TsRange){0, rows})), ts_span((TsRange){0, columns}));
}

TsGroup ts_cpe_group(const TsCpe *cpe, int stride, int size)
{
    if (stride < 1 || size < 1 || TS_CPES % stride != 0 || TS_CPES / stride % size != 0)
        ts_fail(TS_ERROR_FAILED, "the mesh has no groups of %d CPEs that are %d apart; use powers of two",
                size, stride);
    int id = cpe->id, first = id - id / stride % size * stride;
    TsGroup group = 0;
    for (int member = 0; member < size; member++)
        group |= TS_CPE_BIT(first + member * stride);
    return group;
}
