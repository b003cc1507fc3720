/* A launch labels one tile of samples, and reduces the tile before it into the centroids' sums. Those
 * additions wait for main memory, so they are spread over the steps of the search, whose arithmetic hides
 * them. */
#include <float.h>
#include <simd.h>

#include "summa.h"
#include "transfers.h"

#define VECTORS (PANEL / 4)
#define WHOLE_LINE 8 /* as the destination of a register message */

typedef struct {
    floatv4 samples[SAMPLES][VECTORS], centroids[CENTROIDS][VECTORS];
} Panels;

__thread_local Job job;
__thread_local Panels fetched[2], current;
__thread_local floatv4 squares[SAMPLES][CENTROIDS]; /* each distance so far, in four parts */
__thread_local floatv4 nearest[SAMPLES];            /* lane 0 is a distance, and lane 1 its centroid */

/* ---- The reduction of a labelled tile. Each CPE adds its own slice of the dimensions. ---- */

__thread_local int labels[TILE], added;
__thread_local floatv4 *sample, *sum;
__thread_local Transfers slices;

static float *own_slice(float *rows, long row)
{
    return rows + row * job.d + _MYID * (job.d / CPES);
}

static void begin_reduction(void)
{
    sample = ldm_malloc(4 * job.d / CPES);
    sum = ldm_malloc(4 * job.d / CPES);
    added = slices.reply = slices.started = 0;
    if (job.count_to_add > 0)
        get(labels, job.labels + job.first_to_add, job.count_to_add);
}

static void begin_addition(void)
{
    int width = job.d / CPES;
    if (added == job.count_to_add)
        return;
    wait_for(&slices); /* the last sample may have had the same sum */
    start_get(&slices, sample, own_slice(job.samples, job.first_to_add + added), 1, width, width);
    start_get(&slices, sum, own_slice(job.sums, labels[added]), 1, width, width);
}

static void end_addition(void)
{
    int width = job.d / CPES;
    if (added == job.count_to_add)
        return;
    wait_for(&slices);
    for (int v = 0; v < width / 4; v++)
        sum[v] += sample[v];
    start_put(&slices, own_slice(job.sums, labels[added++]), sum, width);
}

static void count_labels(void)
{
    float *counts = ldm_malloc(4 * job.k);
    get(counts, job.counts, job.k);
    for (int i = 0; i < job.count_to_add; i++)
        counts[labels[i]]++;
    put(job.counts, counts, job.k);
    ldm_free(counts, 4 * job.k);
}

/* It adds the samples that no step has taken. */
static void end_reduction(void)
{
    while (added < job.count_to_add) {
        begin_addition();
        end_addition();
    }
    wait_for(&slices);
    if (_MYID == 0)
        count_labels();
    ldm_free(sum, 4 * job.d / CPES);
    ldm_free(sample, 4 * job.d / CPES);
}

/* ---- SUMMA ---- */

/* In a round the mesh fetches SIDE panels of the tile and of one block: the samples' by column, and the
 * centroids' by row. */
static void fetch_round(Transfers *transfers, long first_sample, long round)
{
    long rounds_a_block = job.d / (SIDE * PANEL);
    long first_centroid = round / rounds_a_block * BLOCK, u = round % rounds_a_block * SIDE * PANEL;
    Panels *panels = &fetched[round % 2];
    start_get(transfers, panels->samples,
              job.samples + (first_sample + _ROW * SAMPLES) * job.d + u + _COL * PANEL, SAMPLES, PANEL,
              job.d);
    start_get(transfers, panels->centroids,
              job.centroids + (first_centroid + _COL * CENTROIDS) * job.d + u + _ROW * PANEL, CENTROIDS,
              PANEL, job.d);
}

#define BROADCAST(to, from, count, is_sender, send, receive) \
    do {                                                     \
        floatv4 vector;                                      \
        if (is_sender) {                                     \
            for (int v = 0; v < (count); v++) {              \
                vector = (to)[v] = (from)[v];                \
                send(vector, WHOLE_LINE);                    \
            }                                                \
        } else {                                             \
            for (int v = 0; v < (count); v++)                \
                (to)[v] = receive(vector);                   \
        }                                                    \
    } while (0)

/* Column `step` gives its samples to the rows, and row `step` its centroids to the columns. */
static void share_panels(const Panels *own, int step)
{
    BROADCAST((floatv4 *)current.samples, (const floatv4 *)own->samples, SAMPLES * VECTORS, _COL == step,
              simd_putr, simd_getr);
    BROADCAST((floatv4 *)current.centroids, (const floatv4 *)own->centroids, CENTROIDS * VECTORS,
              _ROW == step, simd_putc, simd_getc);
}

/* Four samples meet four centroids in registers. Differences stay exact far from the origin, as
 * |c|^2 - 2 x.c would not. */
static void add_squares(void)
{
    for (int i = 0; i < SAMPLES; i += 4) {
        for (int j = 0; j < CENTROIDS; j += 4) {
#define FOR_FOUR(step) step(0) step(1) step(2) step(3)
#define LOAD(a)                                                                                            \
    floatv4 s##a##0 = squares[i + a][j], s##a##1 = squares[i + a][j + 1], s##a##2 = squares[i + a][j + 2], \
            s##a##3 = squares[i + a][j + 3];
#define SQUARE(a, b)                                                      \
    difference = current.samples[i + a][v] - current.centroids[j + b][v]; \
    s##a##b += difference * difference;
#define ADD(a) SQUARE(a, 0) SQUARE(a, 1) SQUARE(a, 2) SQUARE(a, 3)
#define STORE(a)                                                  \
    squares[i + a][j] = s##a##0, squares[i + a][j + 1] = s##a##1; \
    squares[i + a][j + 2] = s##a##2, squares[i + a][j + 3] = s##a##3;
            FOR_FOUR(LOAD)
#pragma nounroll /* a round already fills the registers */
            for (int v = 0; v < VECTORS; v++) {
                floatv4 difference;
                FOR_FOUR(ADD)
            }
            FOR_FOUR(STORE)
        }
    }
}

/* In a tie the lower number wins. */
static inline floatv4 nearer(floatv4 a, floatv4 b)
{
    floatv4 by_distance = simd_vcpyf(a - b), by_number = simd_vcpyf(simd_vextf1(a) - simd_vextf1(b));
    return simd_vsellt(simd_vseleq(by_distance, by_number, by_distance), a, b);
}

/* The end of a block, which leaves the distances at 0 for the next. */
static void keep_nearest(long first_centroid)
{
    for (int i = 0; i < SAMPLES; i++) {
        for (int j = 0; j < CENTROIDS; j++) {
            floatv4 parts = squares[i][j];
            float distance =
                simd_vextf0(parts) + simd_vextf1(parts) + simd_vextf2(parts) + simd_vextf3(parts);
            if (first_centroid + j < job.k)
                nearest[i] = nearer(nearest[i], simd_set_floatv4(distance, first_centroid + j, 0, 0));
            squares[i][j] = 0;
        }
    }
}

static void search_tile(long first_sample)
{
    long rounds_a_block = job.d / (SIDE * PANEL), rounds = round_up(job.k, BLOCK) / BLOCK * rounds_a_block;
    Transfers transfers = {0, 0};
    fetch_round(&transfers, first_sample, 0);
    for (int i = 0; i < SAMPLES; i++) {
        nearest[i] = simd_set_floatv4(FLT_MAX, 0, 0, 0);
        for (int j = 0; j < CENTROIDS; j++)
            squares[i][j] = 0;
    }
    for (long round = 0; round < rounds; round++) {
        wait_for(&transfers);
        if (round + 1 < rounds)
            fetch_round(&transfers, first_sample, round + 1);
        for (int step = 0; step < SIDE; step++) {
            share_panels(&fetched[round % 2], step);
            begin_addition();
            add_squares();
            end_addition();
        }
        if ((round + 1) % rounds_a_block == 0)
            keep_nearest(round / rounds_a_block * BLOCK + _COL * CENTROIDS);
    }
}

/* Each sample's nearest centroid moves left along its row, and the first column writes it down. */
static void label_tile(long first_sample)
{
    int own[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        floatv4 best = nearest[i], other;
        if (_COL < SIDE - 1)
            best = nearer(best, simd_getr(other));
        if (_COL > 0)
            simd_putr(best, _COL - 1);
        own[i] = simd_vextf1(best);
    }
    if (_COL == 0)
        put(job.labels + first_sample + _ROW * SAMPLES, own, SAMPLES);
}

/* ---- The kernels ---- */

void assign(const Job *shared)
{
    get(&job, shared, sizeof job / 4);
    begin_reduction();
    search_tile(job.first_to_label);
    label_tile(job.first_to_label);
    end_reduction();
}

/* For a tile that has no next one. */
void reduce(const Job *shared)
{
    get(&job, shared, sizeof job / 4);
    begin_reduction();
    end_reduction();
}
