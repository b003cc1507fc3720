/* The Assign step on a CPE: the paper's Algorithms 1 to 3, which differ only in how the mesh is cut.
 *
 * CPE_N groups share out the samples, the CPE_K members of a group the centroids, and the CPE_D parts of a
 * member the dimensions. A group of one exchanges nothing, and what stays in LDM is not read again. */
#pragma once

#include "distances.h"
#include "sums.h"

#define NEAREST ((Nearest *)BUFFER(LDM_NEAREST))
#define DISTANCES BUFFER(LDM_DISTANCES)

/* Some samples on their way through this CPE. */
typedef struct {
    Share rows;          /* among the CG's */
    long in_batch;       /* the first one's row of the CG's distances */
    const float *values; /* if the LDM holds whole rows */
    Nearest *best;
} Tile;

static inline Share tile_of(long first, long tile, long whole)
{
    return (Share){first, MAX(MIN(tile, whole - first), 0)};
}

static inline Share within(Share outer, Share inner)
{
    return (Share){outer.first + inner.first, inner.size};
}

static inline Tile rows_of(Tile x, long first, long count)
{
    return (Tile){
        {x.rows.first + first, count}, x.in_batch + first, x.values + first * part.d.size, x.best + first};
}

/* ---- Loading ---- */

/* A buffer that a loop fills again in each round. */
typedef struct {
    float *values;
    long half; /* from one half of a double buffer to the other; 0 if it is single */
    int group; /* that shares one read */
    volatile int *replies;
} Buffer;

static __thread_local volatile int sample_replies[2], centroid_replies[2];

#define SAMPLES \
    ((Buffer){BUFFER(LDM_SAMPLES), LDM_SAMPLES_HALF / 4, SHARED_SAMPLES ? K_GROUP : 0, sample_replies})
#define CENTROIDS                                                                            \
    ((Buffer){BUFFER(LDM_CENTROIDS), LDM_CENTROIDS_HALF / 4, SHARED_CENTROIDS ? N_GROUP : 0, \
              centroid_replies})

/* Brings in this round's block. A double buffer has asked for it a round ago, and now asks for the next. */
INLINE const float *bring(Buffer buffer, long round, Block block, Block next)
{
    if (buffer.half == 0) {
        get_for(buffer.group, buffer.values, block);
        return buffer.values;
    }
    int side = round & 1;
    float *values = buffer.values + side * buffer.half;
    if (leads(buffer.group) && values_in(block) > 0) {
        if (round == 0)
            start_get(values, block, &buffer.replies[side]);
        if (values_in(next) > 0)
            start_get(buffer.values + !side * buffer.half, next, &buffer.replies[!side]);
        wait_for(&buffer.replies[side]);
    }
    broadcast(buffer.group, values, values_in(block));
    return values;
}

static inline Share centroid_tile(long round)
{
    return within(part.k, tile_of(round * CENTROID_TILE, CENTROID_TILE, part.k.size));
}

static inline Share dimension_tile(long round)
{
    return within(part.d, tile_of(round * DIMENSION_TILE, DIMENSION_TILE, part.d.size));
}

/* The whole mesh takes CPE_N tiles of the order's samples at once. */
static inline Share sample_tile(Order order, long round)
{
    Share all = tile_of(round * CPE_N * SAMPLE_TILE, CPE_N * SAMPLE_TILE, order.count);
    all.first += order.first;
    return within(all, share_of(all.size, CPE_N, _MYID / (unsigned)(CPE_K * CPE_D)));
}

static inline void load_centroids(void)
{
    if (CENTROIDS_STAY)
        get_for(CENTROIDS.group, CENTROIDS.values, block_of(cg.centroids, part.k, part.d));
}

/* ---- Labels ---- */

/* Adds up the parts of some distances over the CPEs, and takes the nearest. If other CGs have other
 * dimensions, it leaves both to MPI. */
INLINE void complete_distances(Tile x, Share centroids, float *distances)
{
    reduce(D_GROUP, BY_SUM, distances, x.rows.size * centroids.size);
    if (CG_D == 1) {
        for (long i = 0; i < x.rows.size; i++)
            pick_nearest(&x.best[i], distances + i * centroids.size, cg.first_centroid + centroids.first,
                         centroids.size);
    } else if (leads(D_GROUP)) {
        put((Block){cg.distances + x.in_batch * cg.k + centroids.first, x.rows.size, centroids.size, cg.k},
            distances);
    }
}

/* The same for one distance, which stays in a register. */
INLINE void complete_distance(Tile x, long centroid, Floats distances)
{
    float sum = FIRST_LANE(reduce_vector(D_GROUP, BY_SUM, distances));
    if (CG_D == 1) {
        offer(x.best, sum, cg.first_centroid + centroid);
    } else if (leads(D_GROUP)) {
        static __thread_local float stored;
        stored = sum;
        put(run_of(cg.distances + x.in_batch * cg.k + centroid, 1), &stored);
    }
}

/* Measures this CPE's parts of the distances, unless DISTANCES has them all by now, and completes them a
 * pair, a sample or the tile at a time. */
static inline void exchange_distances(Tile x, Share centroids, const float *c)
{
    long d = part.d.size, at_once = EXCHANGE == TILE ? x.rows.size : 1;
    for (long i = 0; i < x.rows.size; i += at_once) {
        Tile some = rows_of(x, i, at_once);
        float *distances = HOLDS_ROWS ? DISTANCES : DISTANCES + i * centroids.size;
        if (EXCHANGE == PAIR) {
            for (long j = 0; j < centroids.size; j++)
                complete_distance(some, centroids.first + j,
                                  HOLDS_ROWS ? distance(some.values, c + j * d, d) : distances[j]);
        } else {
            if (HOLDS_ROWS)
                measure_tile(0, distances, some.values, at_once, c, centroids.size, d);
            complete_distances(some, centroids, distances);
        }
    }
}

static inline void search_whole_rows(Tile x)
{
    for (long round = 0; round * CENTROID_TILE < part.k.size; round++) {
        Share centroids = centroid_tile(round);
        const float *c = CENTROIDS_STAY ? CENTROIDS.values
                                        : bring(CENTROIDS, round, block_of(cg.centroids, centroids, part.d),
                                                block_of(cg.centroids, centroid_tile(round + 1), part.d));
        if (CPE_D == 1 && CG_D == 1)
            search_tile(x.best, x.values, x.rows.size, c,
                        (Share){cg.first_centroid + centroids.first, centroids.size}, part.d.size);
        else
            exchange_distances(x, centroids, c);
    }
}

/* A shared read needs every CPE of its group, so all make as many rounds as the one with most centroids. */
static inline void search_by_dimension_tiles(Tile x)
{
    for (long tile = 0; tile * CENTROID_TILE < share_of(cg.k, CPE_K, 0).size; tile++) {
        Share centroids = centroid_tile(tile);
        clear(DISTANCES, x.rows.size * centroids.size);
        for (long round = 0; round * DIMENSION_TILE < part.d.size; round++) {
            Share now = dimension_tile(round), next = dimension_tile(round + 1);
            const float *values =
                bring(SAMPLES, round, block_of(cg.samples, x.rows, now), block_of(cg.samples, x.rows, next));
            const float *c = bring(CENTROIDS, round, block_of(cg.centroids, centroids, now),
                                   block_of(cg.centroids, centroids, next));
            measure_tile(1, DISTANCES, values, x.rows.size, c, centroids.size, now.size);
        }
        exchange_distances(x, centroids, NULL);
    }
}

/* ---- Sums ---- */

static __thread_local const float *values_to_add;

static inline void add_from_ldm(long j, Share samples, long i)
{
    add_to_sum(j, (Share){0, part.d.size}, values_to_add + i * part.d.size);
}

static inline void add_tile(Tile x)
{
    values_to_add = x.values;
    accumulate(x.best, x.rows, add_from_ldm);
}

/* ---- The kernels ---- */

static inline void assign_tile(Tile x)
{
    for (long i = 0; i < x.rows.size; i++)
        x.best[i] = NO_CENTROID;
    if (HOLDS_ROWS)
        search_whole_rows(x);
    else
        search_by_dimension_tiles(x);

    long at_once = EXCHANGE == TILE || CPE_K == 1 ? x.rows.size : 1;
    for (long i = 0; CG_D == 1 && i < x.rows.size; i += at_once) {
        reduce(K_GROUP, BY_NEAREST, (float *)&x.best[i], 2 * at_once);
        if (FLOW == FUSED)
            add_tile(rows_of(x, i, at_once));
    }
}

static inline Block labels_of(Order order, Share rows)
{
    return run_of((Nearest *)order.to + rows.first - order.first, 2 * rows.size);
}

static inline void for_each_tile(Order order)
{
    /* Centroids that are streamed pass a whole tile at once, or they would be read for each sample. */
    int one_by_one = CENTROIDS_STAY && CPE_K > 1 && EXCHANGE != TILE;
    for (long round = 0; round * CPE_N * SAMPLE_TILE < order.count; round++) {
        Share rows = sample_tile(order, round);
        Tile x = {rows, rows.first - order.first, SAMPLES.values, NEAREST};
        if (HOLDS_ROWS)
            x.values = bring(SAMPLES, round, block_of(cg.samples, rows, part.d),
                             block_of(cg.samples, sample_tile(order, round + 1), part.d));
        /* A CPE with no samples left still takes part in the shared reads of centroids. */
        long at_once = one_by_one ? MIN(rows.size, 1) : rows.size, i = 0;
        do
            assign_tile(rows_of(x, i, at_once));
        while ((i += at_once) < rows.size);
        if (CG_D == 1 && leads(K_GROUP | D_GROUP))
            put(labels_of(order, rows), NEAREST);
    }
}

/* In lockstep the samples are still in LDM, and their labels have come by MPI. */
static inline void add_labelled_tile(Order order)
{
    Share rows = sample_tile(order, 0);
    get_for(K_GROUP | D_GROUP, NEAREST, labels_of(order, rows));
    add_tile((Tile){rows, 0, SAMPLES.values, NEAREST});
}

/* A fused schedule takes all these steps in one order, and one in lockstep has an order for each. */
CALLED void assign(Step step, Order order)
{
    int takes_all = FLOW != LOCKSTEP;
    if (takes_all || step == LOAD_CENTROIDS) {
        take_part(CPE_K, CPE_D);
        load_centroids();
        if (FLOW != PASSES)
            clear_sums();
    }
    if (takes_all || step == LABEL)
        for_each_tile(order);
    if (FLOW == LOCKSTEP && step == ADD_TILE)
        add_labelled_tile(order);
    if (FLOW == FUSED || (FLOW == LOCKSTEP && step == STORE_SUMS))
        store_sums();
}
