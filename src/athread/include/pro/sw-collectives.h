/* The calls that all the CPEs of a group make together, on the SW26010-Pro; slave.h includes this. They are
 * made of barriers, DMA and RMA, and take the time of those. */
#pragma once

#include <string.h>

#include "sw-transfers.h"

/* ---- Broadcasts, with a barrier before and after ---- */

__SW_INTRINSIC int __sw_broadcast(scope among, int root, volatile void *to, volatile void *from, int bytes,
                                  int fetches)
{
    unsigned long cpes = among == ROW_SCOPE   ? __SW_OWN_ROW
                         : among == COL_SCOPE ? __SW_OWN_COLUMN
                                              : __SW_ARRAY;
    athread_syn(among, 0xffff);
    if (CRTS_tid == root && fetches)
        __sw_dma_relay(cpes, to, from, bytes, 0, 0, __SW_ANY(__SW_NO_REPLY));
    else if (CRTS_tid == root)
        __SW_CAST(cpes, to, from, bytes, __SW_NO_REPLY);
    __sw_rma_receive(root);
    return athread_syn(among, 0xffff);
}

/* The root is a CPE; in a row, its column; in a column, its row. */
#define CRTS_rma_bcast_coll(to, from, bytes, root) \
    __sw_broadcast(ARRAY_SCOPE, root, __SW_ANY(to), __SW_ANY(from), bytes, 0)
#define CRTS_rma_row_bcast_coll(to, from, bytes, root) \
    __sw_broadcast(ROW_SCOPE, 8 * CRTS_rid + (root), __SW_ANY(to), __SW_ANY(from), bytes, 0)
#define CRTS_rma_col_bcast_coll(to, from, bytes, root) \
    __sw_broadcast(COL_SCOPE, 8 * (root) + CRTS_cid, __SW_ANY(to), __SW_ANY(from), bytes, 0)

/* The first CPE fetches from main memory for all. */
#define CRTS_dma_bcast_coll(to, from, bytes) \
    __sw_broadcast(ARRAY_SCOPE, 0, __SW_ANY(to), __SW_ANY(from), bytes, 1)
#define CRTS_dma_row_bcast_coll(to, from, bytes) \
    __sw_broadcast(ROW_SCOPE, 8 * CRTS_rid, __SW_ANY(to), __SW_ANY(from), bytes, 1)
#define CRTS_dma_col_bcast_coll(to, from, bytes) \
    __sw_broadcast(COL_SCOPE, CRTS_cid, __SW_ANY(to), __SW_ANY(from), bytes, 1)

/* ---- All to all: unit j of CPE i's source becomes unit i of CPE j's destination ---- */

__SW_INTRINSIC int __sw_alltoall(char *from, char *to, int unit_bytes)
{
    CRTS_ssync_array();
    for (int step = 0; step < 64; step++) {
        int partner = CRTS_tid ^ step;
        CRTS_rma_put(from + partner * unit_bytes, unit_bytes, partner, to + CRTS_tid * unit_bytes,
                     __SW_NO_REPLY);
    }
    for (int step = 0; step < 64; step++)
        __sw_rma_receive(CRTS_tid ^ step);
    return CRTS_ssync_array();
}
#define CRTS_scoll_alltoall(from, to, unit_bytes) __sw_alltoall((char *)(from), (char *)(to), unit_bytes)

/* ---- A reduction whose result every CPE gets ---- */

enum {
    OP_add,
    OP_and,
    OP_or,
    OP_xor,
    OP_eqv,
    OP_min,
    OP_max
};

/* The kind of a lane is in the low three bits, and the number of lanes above them. */
enum {
    CRTS_int = 8,
    CRTS_uint,
    CRTS_long,
    CRTS_ulong,
    CRTS_float,
    CRTS_double,
    CRTS_intv16 = 16 * 8,
    CRTS_uintv16,
    CRTS_int512 = 8 * 8 + 2,
    CRTS_uint512,
    CRTS_floatv8,
    CRTS_doublev8
};

/* Ends the run if the arguments of a reduction make no sense. */
__SW_FUNCTION void __sw_check_reduction(int count, int kind, int op, int room);

#define __SW_EACH(type, value)                                     \
    for (int __i = 0; __i < count; __i++) {                        \
        type __a = ((type *)own)[__i], __b = ((type *)other)[__i]; \
        ((type *)own)[__i] = (value);                              \
    }
#define __SW_ARITHMETIC(type)                  \
    if (op == OP_add)                          \
        __SW_EACH(type, __a + __b)             \
    else if (op == OP_min)                     \
        __SW_EACH(type, __b < __a ? __b : __a) \
    else                                       \
        __SW_EACH(type, __b > __a ? __b : __a)

/* Bits are the same whatever their type. */
__SW_INTRINSIC void __sw_combine_bits(char *own, char *other, int count, int op)
{
    typedef unsigned __attribute__((may_alias)) word;
    __SW_EACH(word, op == OP_and   ? __a & __b
                    : op == OP_or  ? __a | __b
                    : op == OP_xor ? __a ^ __b
                                   : ~(__a ^ __b))
}

__SW_INTRINSIC void __sw_combine(char *own, char *other, int count, int kind, int op)
{
    if (kind == CRTS_int) {
        __SW_ARITHMETIC(int)
    } else if (kind == CRTS_uint) {
        __SW_ARITHMETIC(unsigned)
    } else if (kind == CRTS_long) {
        __SW_ARITHMETIC(long)
    } else if (kind == CRTS_ulong) {
        __SW_ARITHMETIC(unsigned long)
    } else if (kind == CRTS_float) {
        __SW_ARITHMETIC(float)
    } else {
        __SW_ARITHMETIC(double)
    }
}

/* By recursive doubling, as much at a time as the scratch buffer holds. Partners combine the same two values,
 * so all end with the same bits. */
__SW_INTRINSIC int __sw_reduce(char *from, char *to, int count, int type, int op, char *scratch, int room)
{
    int kind = CRTS_int + type % 8, lanes = type / 8;
    int lane_bytes = kind == CRTS_int || kind == CRTS_uint || kind == CRTS_float ? 4 : 8;
    __sw_check_reduction(count, type, op, room);
    if (from != to)
        memmove(to, from, (size_t)count * lanes * lane_bytes);
    for (int done = 0; done < count; done += room) {
        int values = (count - done < room ? count - done : room) * lanes;
        char *own = to + done * lanes * lane_bytes;
        for (int step = 1; step < 64; step *= 2) {
            CRTS_ssync_peer(CRTS_tid ^ step);
            CRTS_rma_put(own, values * lane_bytes, CRTS_tid ^ step, scratch, __SW_NO_REPLY);
            __sw_rma_receive(CRTS_tid ^ step);
            if (op >= OP_and && op <= OP_eqv)
                __sw_combine_bits(own, scratch, values * lane_bytes / 4, op);
            else
                __sw_combine(own, scratch, values, kind, op);
        }
    }
    return 0;
}
#define CRTS_scoll_redurt(from, to, count, type, op, scratch, room) \
    __sw_reduce((char *)(from), (char *)(to), count, type, op, (char *)(scratch), room)

/* ---- The twins ---- */

#define athread_rma_bcast_coll CRTS_rma_bcast_coll
#define athread_rma_row_bcast_coll CRTS_rma_row_bcast_coll
#define athread_rma_col_bcast_coll CRTS_rma_col_bcast_coll
#define athread_dma_bcast_coll CRTS_dma_bcast_coll
#define athread_dma_row_bcast_coll CRTS_dma_row_bcast_coll
#define athread_dma_col_bcast_coll CRTS_dma_col_bcast_coll
#define athread_alltoall CRTS_scoll_alltoall
#define athread_redurt CRTS_scoll_redurt
#define athread_int CRTS_int
#define athread_uint CRTS_uint
#define athread_long CRTS_long
#define athread_ulong CRTS_ulong
#define athread_float CRTS_float
#define athread_double CRTS_double
#define athread_intv16 CRTS_intv16
#define athread_uintv16 CRTS_uintv16
#define athread_int512 CRTS_int512
#define athread_uint512 CRTS_uint512
#define athread_floatv8 CRTS_floatv8
#define athread_doublev8 CRTS_doublev8
