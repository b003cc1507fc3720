/* Broadcasts and reductions over a group of CPEs: along its rows, and then along its columns. */
#pragma once

#include "lines.h"

/* From the start of a buffer of the group's first CPE. */
INLINE void broadcast(int group, void *values, long count)
{
    Line row = ROW_OF(group), column = COLUMN_OF(group);
    if (count == 0)
        return;
    if (row.size > 1 && column.own == column.first)
        broadcast_along(row, values, count);
    if (column.size > 1)
        broadcast_along(column, values, count);
}

/* One read for the whole group. */
INLINE void get_for(int group, void *to, Block from)
{
    if (leads(group))
        get(to, from);
    broadcast(group, to, values_in(from));
}

/* All members get the result. What follows the values is kept, and up to seven before them need not be. */
INLINE void reduce(int group, Combine how, float *values, long count)
{
    if (group == 0 || count == 0)
        return;
    Floats after = load_vector(values + count, 0);
    reduce_block(group, how, values, count);
    store_vector(after, values + count, 0);
}
