/* A CPE's memory, and the DMA that fills it. */
#pragma once

#include <slave.h>

#include "vectors.h"

/* Its copy of the CG's part, and the space that each step cuts into buffers. A buffer begins on a
 * multiple of 32 B, and a whole vector may be read at any of its values: the zeros are for its spare
 * lanes. */
static __thread_local Cg cg;
static __thread_local float ldm[LDM_BUFFER_BYTES / 4] ALIGNED = {0};
#define BUFFER(offset_bytes) (ldm + (offset_bytes) / 4)

/* This CPE's centroids and dimensions, among those of its CG. */
typedef struct {
    Share k, d;
} Part;

static __thread_local Part part;

static inline void take_part(unsigned k_parts, unsigned d_parts)
{
    part.k = share_of(cg.k, k_parts, _MYID / d_parts % k_parts);
    part.d = share_of(cg.d, d_parts, _MYID % d_parts);
}

/* ---- DMA ---- */

/* A rectangle of floats in main memory, whose rows lie `pitch` values apart. In LDM it is packed. */
typedef struct {
    float *first;
    long rows, columns, pitch;
} Block;

static inline Block run_of(const void *first, long values)
{
    return (Block){(float *)first, 1, values, values};
}

/* These rows and columns of an array of the CG's samples, centroids or sums. */
static inline Block block_of(float *array, Share rows, Share columns)
{
    return (Block){array + rows.first * cg.d + columns.first, rows.size, columns.size, cg.d};
}

static inline long values_in(Block block)
{
    return block.rows * block.columns;
}

static inline void start_get(void *to, Block from, volatile int *reply)
{
    *reply = 0;
    START_GET(to, from.first, 4 * values_in(from), 4 * from.columns, 4 * (from.pitch - from.columns), reply);
}

static inline void wait_for(volatile int *reply)
{
    while (*reply != 1)
        continue;
    MEMORY_FENCE();
}

static __thread_local volatile int blocking_reply;

static inline void get(void *to, Block from)
{
    if (values_in(from) == 0)
        return;
    start_get(to, from, &blocking_reply);
    wait_for(&blocking_reply);
}

static inline void put(Block to, const void *from)
{
    if (values_in(to) == 0)
        return;
    blocking_reply = 0;
    START_PUT(to.first, (void *)from, 4 * values_in(to), 4 * to.columns, 4 * (to.pitch - to.columns),
              &blocking_reply);
    wait_for(&blocking_reply);
}

/* Rounds up to a whole vector. */
static inline void clear(float *values, long count)
{
    Floats zeros = 0;
    for (long i = 0; i < count; i += LANES)
        simd_store(zeros, values + i);
}
