/* Broadcasts and reductions along one row or column of the SW26010, over its register buses.
 *
 * A message names no sender. So the members of a line meet at a barrier, after which none of them expects any
 * earlier message. */
#pragma once

#include "groups.h"

INLINE void meet(Line line)
{
    athread_syn(line.is_row ? ROW_SCOPE : COL_SCOPE, members_of(line));
}

INLINE void meet_whole_mesh(void)
{
    athread_syn(ARRAY_SCOPE, 0xffff);
}

#define SEND(line, vector, to)     \
    do {                           \
        if ((line).is_row)         \
            simd_putr(vector, to); \
        else                       \
            simd_putc(vector, to); \
    } while (0)

#define RECEIVE(line, vector) ((vector) = (line).is_row ? simd_getr(vector) : simd_getc(vector))

/* A bus reaches one CPE or all seven, so part of a line needs a message for each member. */
#define SEND_TO_OTHERS(line, vector)                                  \
    do {                                                              \
        if ((line).size == WHOLE_LINE)                                \
            SEND(line, vector, WHOLE_LINE);                           \
        else                                                          \
            for (int other = 1; other < (line).size; other++)         \
                SEND(line, vector, (line).own ^ other * (line).step); \
    } while (0)

/* ---- Broadcasts, eight values in a message ---- */

INLINE void relay(Line line, int root, float *values, long count)
{
    intv8 a, b, c, d;
    float *end = values + count;
    if (line.own != root) {
        do
            simd_store(RECEIVE(line, a), values);
        while ((values += 8) < end);
        return;
    }
    for (; values + 24 < end; values += 32) {
        simd_load(a, values);
        simd_load(b, values + 8);
        simd_load(c, values + 16);
        simd_load(d, values + 24);
        SEND_TO_OTHERS(line, a);
        SEND_TO_OTHERS(line, b);
        SEND_TO_OTHERS(line, c);
        SEND_TO_OTHERS(line, d);
    }
    for (; values < end; values += 8) {
        simd_load(a, values);
        SEND_TO_OTHERS(line, a);
    }
}

INLINE void broadcast_along(Line line, float *values, long count)
{
    meet(line);
    relay(line, line.first, values, count);
}

/* ---- Reductions, four values in a message ---- */

/* The paper's way with one message: each member sends its part to the others, and combines theirs. These
 * arrive in any order, which does not show once a sum of doubles has been rounded to a float. */
INLINE doublev4 reduce_all_to_all(Line line, Combine how, doublev4 own)
{
    if (line.size == 1)
        return own;
    /* The broadcasts of a whole line stay in order, so its barrier can run while they travel. */
    if (line.size < WHOLE_LINE)
        meet(line);
    SEND_TO_OTHERS(line, own);
    if (line.size == WHOLE_LINE)
        meet(line);
    for (int others = line.size - 1; others > 0; others--) {
        doublev4 message;
        RECEIVE(line, message);
        own = COMBINED(how, own, message);
    }
    return own;
}

INLINE floatv4 reduce_vector(int group, Combine how, floatv4 own)
{
    doublev4 wide = own;
    own = reduce_all_to_all(COLUMN_OF(group), how, reduce_all_to_all(ROW_OF(group), how, wide));
    return own;
}

INLINE void pass_on(Line line, Combine how, int receives, int sends, float *values, const float *end)
{
    do {
        floatv4 low, high, their_low, their_high;
        simd_load(low, values);
        simd_load(high, values + 4);
        if (receives) {
            RECEIVE(line, their_low);
            RECEIVE(line, their_high);
            low = COMBINED(how, low, their_low);
            high = COMBINED(how, high, their_high);
        }
        if (sends) {
            SEND(line, low, line.own + line.step);
            SEND(line, high, line.own + line.step);
        } else {
            simd_store(low, values);
            simd_store(high, values + 4);
        }
    } while ((values += 8) < end);
}

/* The messages of a longer block could not be told apart if several members sent at once. So it streams from
 * each member to the next, who combines its own with it, and the last broadcasts the result. */
INLINE void reduce_along_chain(Line line, Combine how, float *values, long count)
{
    if (line.size == 1)
        return;
    meet(line);
    if (line.own == line.first)
        pass_on(line, how, 0, 1, values, values + count);
    else if (line.own < line.last)
        pass_on(line, how, 1, 1, values, values + count);
    else
        pass_on(line, how, 1, 0, values, values + count);
    relay(line, line.last, values, count);
}

/* It may overwrite the vector after the values, and up to seven before them. */
INLINE void reduce_block(int group, Combine how, float *values, long count)
{
    floatv4 further, own;
    if (count <= 4) {
        simd_loadu(own, values);
        simd_storeu(reduce_vector(group, how, own), values);
    } else {
        long before = (values - ldm) & 7;
        simd_loadu(further, values + count + 4);
        reduce_along_chain(ROW_OF(group), how, values - before, before + count);
        reduce_along_chain(COLUMN_OF(group), how, values - before, before + count);
        simd_storeu(further, values + count + 4);
    }
}
