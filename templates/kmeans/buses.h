/* Broadcasts and reductions over the register buses: along a group's rows, and then along its columns.
 *
 * A message names no sender. So the members of a line meet at a barrier, after which none of them expects any
 * earlier message. */
#pragma once

#include "cpe.h"

/* A group is the CPEs whose numbers differ only in some neighbouring bits, and is given by those bits. */
#define D_GROUP (CPE_D - 1)
#define K_GROUP ((CPE_K - 1) * CPE_D)
#define N_GROUP ((CPE_N - 1) * CPE_K * CPE_D)
#define WHOLE_MESH (CPES - 1)

#define WHOLE_LINE 8 /* as a size, and as a destination */

/* Its members in this CPE's row or column: `size` of them, `step` apart. */
typedef struct {
    int is_row, size, step;
    int own, first, last;
} Line;

INLINE Line line_of(int is_row, int bits, int own)
{
    int step = bits != 0 ? bits & -bits : 1;
    return (Line){is_row, bits / step + 1, step, own, own & ~bits, own | bits};
}

#define ROW_OF(group) line_of(1, (group) % 8, _COL)
#define COLUMN_OF(group) line_of(0, (group) / 8, _ROW)

INLINE void meet(Line line)
{
    int members = 0;
    for (int i = 0; i < line.size; i++)
        members |= 1 << i * line.step;
    athread_syn(line.is_row ? ROW_SCOPE : COL_SCOPE, members << line.first);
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

INLINE int leads(int group)
{
    return (_MYID & group) == 0;
}

/* From the start of a buffer of the group's first CPE. */
INLINE void broadcast(int group, void *values, long count)
{
    Line row = ROW_OF(group), column = COLUMN_OF(group);
    if (count == 0)
        return;
    if (row.size > 1 && column.own == column.first) {
        meet(row);
        relay(row, row.first, values, count);
    }
    if (column.size > 1) {
        meet(column);
        relay(column, column.first, values, count);
    }
}

/* One read for the whole group. */
INLINE void get_for(int group, void *to, Block from)
{
    if (leads(group))
        get(to, from);
    broadcast(group, to, values_in(from));
}

/* ---- Reductions, four values in a message ---- */

typedef enum {
    BY_SUM,
    BY_NEAREST
} Combine;

/* Of two candidates in each vector. In a tie the lower number wins, so that all members agree. */
#define NEARER(a, b)                                                                                \
    ({                                                                                              \
        __typeof__(a) excess = (b) - (a), of_distance = simd_vshff(excess, excess, 0xf5);           \
        simd_vsellt(simd_vseleq(of_distance, simd_vshff(excess, excess, 0xa0), of_distance), b, a); \
    })

/* By the paper's timings, the released code takes some 8 cycles more for each message than it need. Why is
 * not known. Keeping the result so far in LDM costs about as much. */
#define COMBINED(how, own, message)                                                        \
    ({                                                                                     \
        __typeof__(own) both = (how) == BY_SUM ? (own) + (message) : NEARER(own, message); \
        __typeof__(simd_vextf0(both)) kept[4] ALIGNED;                                     \
        if (RELEASED_OVERHEADS) {                                                          \
            simd_store(both, kept);                                                        \
            simd_load(both, kept);                                                         \
        }                                                                                  \
        both;                                                                              \
    })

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

/* All members get the result. What follows the values is kept, and up to seven before them are not. */
INLINE void reduce(int group, Combine how, float *values, long count)
{
    if (group == 0 || count == 0)
        return;
    floatv4 after, further, own;
    simd_loadu(after, values + count);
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
    simd_storeu(after, values + count);
}
