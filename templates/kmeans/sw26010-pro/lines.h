/* Broadcasts and reductions along one row or column of the SW26010-Pro, by RMA.
 *
 * A transfer names a remote address by the caller's own, and does not ask whether the other CPE is ready. So
 * the members of a line first meet at a barrier, and a long block must lie at the same address on all. */
#pragma once

#include "groups.h"

#define SLOT_VALUES (LDM_INBOX_BYTES / WHOLE_LINE / 4)

/* A slot for each member's part. The zeros are for the spare lanes of its last vector. */
static __thread_local float inbox[WHOLE_LINE][SLOT_VALUES] ALIGNED = {{0}};
/* This CPE's requests that are through; the puts that have come to it; and the gets that have read it. */
static __thread_local crts_rply_t finished, arrived, served;

INLINE void meet(Line line)
{
    finished = arrived = 0;
    athread_ssync(line.is_row ? ROW_SCOPE : COL_SCOPE, members_of(line));
}

INLINE void meet_whole_mesh(void)
{
    CRTS_ssync_array();
}

/* Of this CPE among the members, from 0. */
INLINE int index_in(Line line)
{
    return (unsigned)(line.own - line.first) / line.step;
}

/* The number of a member other than this CPE; `other` counts from 1. */
INLINE int other_member(Line line, int other)
{
    return _MYID ^ other * line.step * (line.is_row ? 1 : WHOLE_LINE);
}

/* To the same address on the other members. Returns how many requests that took. */
INLINE int start_to_others(Line line, float *values, long count)
{
    if (line.size < WHOLE_LINE) {
        for (int other = 1; other < line.size; other++)
            CRTS_rma_iput(values, &finished, 4 * count, other_member(line, other), values, &arrived);
        return line.size - 1;
    }
    if (line.is_row)
        CRTS_rma_row_ibcast_other(values, values, 4 * count, &finished, &arrived);
    else
        CRTS_rma_col_ibcast_other(values, values, 4 * count, &finished, &arrived);
    return 1;
}

INLINE void broadcast_along(Line line, float *values, long count)
{
    meet(line);
    if (line.own == line.first)
        CRTS_rma_wait_value(&finished, start_to_others(line, values, count));
    else
        CRTS_rma_wait_value(&arrived, 1);
}

/* ---- Reductions ---- */

/* With the vector at `at` in each slot but the first. */
INLINE Floats combine_slots(Line line, Combine how, Floats first, long at)
{
    for (int slot = 1; slot < line.size; slot++)
        first = COMBINED(how, first, load_vector(&inbox[slot][at], 1));
    return first;
}

/* Each member sends its slot to the others. All then combine the slots in one order, and so agree. */
INLINE void swap_slots(Line line, long count)
{
    int requests = start_to_others(line, inbox[index_in(line)], count);
    CRTS_rma_wait_value(&finished, requests);
    CRTS_rma_wait_value(&arrived, line.size - 1);
}

INLINE Floats reduce_vector_along(Line line, Combine how, Floats own)
{
    if (line.size == 1)
        return own;
    meet(line);
    store_vector(own, inbox[index_in(line)], 1);
    swap_slots(line, LANES);
    return combine_slots(line, how, load_vector(inbox[0], 1), 0);
}

INLINE Floats reduce_vector(int group, Combine how, Floats own)
{
    return reduce_vector_along(COLUMN_OF(group), how, reduce_vector_along(ROW_OF(group), how, own));
}

INLINE void reduce_all_to_all(Line line, Combine how, float *values, long count)
{
#pragma nounroll
    for (long at = 0; at < count; at += LANES)
        store_vector(load_vector(values + at, 0), &inbox[index_in(line)][at], 1);
    swap_slots(line, count);
#pragma nounroll
    for (long at = 0; at < count; at += LANES)
        store_vector(combine_slots(line, how, load_vector(&inbox[0][at], 1), at), values + at, 0);
}

/* Each member answers for a share of a longer block. It gets the others' parts of that a slot at a time,
 * combines them with its own, and sends the result round. Shares are whole vectors, but for the last. */
INLINE void reduce_by_shares(Line line, Combine how, float *values, long count)
{
    long vectors = (count + LANES - 1) / (unsigned long)LANES;
    Share own = share_of(vectors, line.size, index_in(line));
    long first = LANES * own.first, end = MIN(LANES * (own.first + own.size), count);
    int requests = 0;
    for (long done = first; done < end; done += SLOT_VALUES) {
        long size = MIN(SLOT_VALUES, end - done);
        for (int other = 1; other < line.size; other++)
            CRTS_rma_iget(inbox[other], &finished, 4 * size, other_member(line, other), values + done,
                          &served);
        requests += line.size - 1;
        CRTS_rma_wait_value(&finished, requests);
#pragma nounroll
        for (long at = 0; at < size; at += LANES)
            store_vector(combine_slots(line, how, load_vector(values + done + at, 0), at), values + done + at,
                         0);
    }
    requests += start_to_others(line, values + first, end - first);
    CRTS_rma_wait_value(&finished, requests);
    CRTS_rma_wait_value(&arrived, line.size - 1);
}

INLINE void reduce_along(Line line, Combine how, float *values, long count)
{
    if (line.size == 1)
        return;
    meet(line);
    if (count <= SLOT_VALUES)
        reduce_all_to_all(line, how, values, count);
    else
        reduce_by_shares(line, how, values, count);
}

/* It may overwrite the vector after the values. */
INLINE void reduce_block(int group, Combine how, float *values, long count)
{
    if (count <= LANES) {
        store_vector(reduce_vector(group, how, load_vector(values, 0)), values, 0);
    } else {
        reduce_along(ROW_OF(group), how, values, count);
        reduce_along(COLUMN_OF(group), how, values, count);
    }
}
