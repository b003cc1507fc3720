/* Sets of CPEs, as bits that are numbered by rows. */
#pragma once

#include "taihusim.h"

#define TS_CPE_BIT(id) ((TsGroup)1 << (id))
#define TS_ALL_CPES G_MAXUINT64

static inline int ts_group_first(TsGroup group)
{
    return __builtin_ctzll(group);
}

static inline int ts_group_size(TsGroup group)
{
    return __builtin_popcountll(group);
}

/* Runs its body with `id` set to each member in turn. */
#define TS_FOR_MEMBERS(id, group)                                                                       \
    for (TsGroup id##_rest = (group), id = 0; id##_rest != 0 && (id = ts_group_first(id##_rest), TRUE); \
         id##_rest &= id##_rest - 1)

/* A bit for each row that holds a member. */
static inline TsGroup ts_group_rows(TsGroup group)
{
    TsGroup rows = 0;
    for (int row = 0; row < TS_MESH_SIDE; row++)
        rows |= (TsGroup)((group >> (row * TS_MESH_SIDE) & 0xff) != 0) << row;
    return rows;
}

/* A bit for each column that holds a member. */
static inline TsGroup ts_group_columns(TsGroup group)
{
    for (int shift = TS_CPES / 2; shift >= TS_MESH_SIDE; shift /= 2)
        group |= group >> shift;
    return group & 0xff;
}
