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

/* ---- Lines: the rows and the columns ---- */

typedef enum {
    TS_AXIS_ROW,
    TS_AXIS_COLUMN,
    TS_AXES
} TsAxis;

#define TS_WHOLE_LINE 0xff /* as places */

/* The number of a CPE's row, or of its column. */
static inline int ts_line_of(int id, TsAxis axis)
{
    return axis == TS_AXIS_ROW ? id / TS_MESH_SIDE : id % TS_MESH_SIDE;
}

/* The CPEs at some places of this one's line. `places` has a bit for each column of a row, or row of a
 * column. */
static inline TsGroup ts_line_members(int id, TsAxis axis, TsGroup places)
{
    int line = ts_line_of(id, axis);
    if (axis == TS_AXIS_ROW)
        return places << line * TS_MESH_SIDE;
    if (places == TS_WHOLE_LINE)
        return (TsGroup)0x0101010101010101 << line;
    TsGroup column = 0;
    TS_FOR_MEMBERS (row, places)
        column |= TS_CPE_BIT(row * TS_MESH_SIDE + line);
    return column;
}
