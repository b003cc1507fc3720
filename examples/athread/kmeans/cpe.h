/* The steps that all levels take on a CPE. */
#pragma once

#include <float.h>
#include <simd.h>
#include <slave.h>

#include "kmeans.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

/* ---- Blocking DMA of a rectangle: `rows` runs of `columns` 4-byte values, which lie `pitch` values apart
 * ---- */

static inline void get(void *ldm, const void *memory, int rows, int columns, int pitch)
{
    volatile int reply = 0;
    if (rows * columns == 0)
        return;
    athread_get(PE_MODE, memory, ldm, 4 * rows * columns, &reply, 0, 4 * (pitch - columns), 4 * columns);
    while (reply != 1)
        continue;
}

static inline void put(void *memory, const void *ldm, int rows, int columns, int pitch)
{
    volatile int reply = 0;
    if (rows * columns == 0)
        return;
    athread_put(PE_MODE, ldm, memory, 4 * rows * columns, &reply, 4 * (pitch - columns), 4 * columns);
    while (reply != 1)
        continue;
}

static inline Job get_job(const Job *memory)
{
    Job job;
    get(&job, memory, 1, sizeof job / 4, sizeof job / 4);
    return job;
}

/* ---- The LDM ---- */

/* Room for k centroids of d dimensions with their sums and counts, and for a tile of samples with their
 * labels. */
typedef struct {
    int k, d, tile;
    float *centroids, *sums, *counts, *samples;
    int *labels;
} Ldm;

static inline int whole_vectors(int values)
{
    return (values + 3) / 4 * 4;
}

static inline float *zeros(int values)
{
    float *block = ldm_malloc(4 * whole_vectors(values));
    floatv4 zero = 0;
    for (int i = 0; i < values; i += 4)
        simd_store(zero, block + i);
    return block;
}

static inline Ldm reserve(int k, int d, int tile)
{
    Ldm ldm = {.k = k, .d = d, .tile = tile};
    ldm.centroids = ldm_malloc(4 * k * d);
    ldm.sums = zeros(k * d);
    ldm.counts = zeros(k);
    ldm.samples = ldm_malloc(4 * tile * d);
    ldm.labels = ldm_malloc(4 * tile);
    return ldm;
}

static inline void release(Ldm ldm)
{
    ldm_free(ldm.labels, 4 * ldm.tile);
    ldm_free(ldm.samples, 4 * ldm.tile * ldm.d);
    ldm_free(ldm.counts, 4 * whole_vectors(ldm.k));
    ldm_free(ldm.sums, 4 * whole_vectors(ldm.k * ldm.d));
    ldm_free(ldm.centroids, 4 * ldm.k * ldm.d);
}

/* ---- Arithmetic, four values at a time ---- */

static inline float add_lanes(floatv4 vector)
{
    float lanes[4];
    simd_store(vector, lanes);
    return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

static inline float distance(const float *x, const float *c, int d)
{
    floatv4 squares = 0, a, b;
    int u = 0;
    for (; u + 4 <= d; u += 4) {
        simd_loadu(a, x + u);
        simd_loadu(b, c + u);
        squares += (a - b) * (a - b);
    }
    float sum = add_lanes(squares);
    for (; u < d; u++)
        sum += (x[u] - c[u]) * (x[u] - c[u]);
    return sum;
}

static inline void add_to(float *restrict sum, const float *restrict x, int d)
{
    for (int u = 0; u < d; u++)
        sum[u] += x[u];
}

/* ---- Register communication ---- */

/* Some CPEs of the mesh: these columns of these rows, as masks. */
typedef struct {
    int columns, rows;
} Group;

/* The CPEs whose numbers differ from this one's only in the given bits. */
static inline Group group_of(int bits)
{
    Group group = {0, 0};
    for (int place = 0; place < 8; place++) {
        group.columns |= (((place ^ _COL) & ~bits & 7) == 0) << place;
        group.rows |= (((place ^ _ROW) & ~bits >> 3 & 7) == 0) << place;
    }
    return group;
}

/* Along one line of the mesh, every member sends its value to the others and combines theirs with it. A
 * message names no sender. A whole line's broadcasts stay in order; in part of a line, a barrier keeps the
 * rounds apart. */
#define EXCHANGE_IN_LINE(value, combine, members, own, send, receive, scope)    \
    do {                                                                        \
        floatv4 other;                                                          \
        if (members == 0xff) {                                                  \
            send(value, 8);                                                     \
            for (int i = 0; i < 7; i++)                                         \
                value = combine(value, receive(other));                         \
        } else if (members != 1 << own) {                                       \
            for (int rest = members & ~(1 << own); rest != 0; rest &= rest - 1) \
                send(value, __builtin_ctz(rest));                               \
            for (int rest = members & ~(1 << own); rest != 0; rest &= rest - 1) \
                value = combine(value, receive(other));                         \
            athread_syn(scope, members);                                        \
        }                                                                       \
    } while (0)

/* A mesh exchange: along the rows, and then along the columns. */
#define EXCHANGE(value, combine, group)                                                         \
    do {                                                                                        \
        EXCHANGE_IN_LINE(value, combine, group.columns, _COL, simd_putr, simd_getr, ROW_SCOPE); \
        EXCHANGE_IN_LINE(value, combine, group.rows, _ROW, simd_putc, simd_getc, COL_SCOPE);    \
    } while (0)

static inline floatv4 plus(floatv4 a, floatv4 b)
{
    return a + b;
}

/* The paper's AllReduce, within the CG. */
static inline void add_over(Group group, float *values, int count)
{
    floatv4 sum;
    for (int i = 0; i < count; i += 4) {
        simd_load(sum, values + i);
        EXCHANGE(sum, plus, group);
        simd_store(sum, values + i);
    }
}
