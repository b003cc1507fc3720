/* Lines 9 to 11 of the paper's Algorithm 2: the minima that are far enough apart become the prototypes.
 *
 * The first rank that has new minima drops their duplicates and broadcasts the rest, and all ranks strike off
 * their minima near those. That keeps the same ones as one pass in sample order would, mostly in one round.
 */
#include <taihusim/host.h>

#include "phases.h"

typedef struct {
    const TsShard *shard;
    TsArray minima, nearest; /* the nearest prototype so far */
    double least;            /* squared distance between two prototypes */
} Minima;

static gboolean is_new(const Minima *found, gint64 i)
{
    return ts_array_get(&found->nearest, i, 0) > found->least;
}

/* The first rank with a new minimum, or -1. By shape, all prototypes are the first rank's. */
static gint64 next_root(const Minima *found, gint64 round)
{
    const TsShard *shard = found->shard;
    TsArray first = ts_allocate(shard->rank, TS_BEST, 1, 1);
    TsBest *best = first.data;
    for (gint64 i = 0; best != NULL && i < found->minima.rows; i++)
        if (is_new(found, i))
            *best = (TsBest){0, ts_comm_rank(shard->rank, shard->comm)};
    ts_mpe_work(shard->rank, (TsCost){.streamed = found->minima.rows});
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_least, first);
    gint64 root = best != NULL ? best->index : -round;
    ts_release(shard->rank, first);
    return root;
}

/* Copies the minima to keep into `kept`, and counts them. */
static gint64 keep_distinct(const Minima *found, const TsArray *kept)
{
    const TsArray *minima = &found->minima;
    gint64 count = 0, distances = 0;
    for (gint64 i = 0; i < minima->rows; i++) {
        gboolean distinct = is_new(found, i);
        for (gint64 j = 0; distinct && j < count; j++, distances++)
            distinct =
                ts_host_capped_distance(minima->type, ts_array_at(minima, i, 0), ts_array_at(kept, j, 0),
                                        minima->columns, 2 * found->least) > found->least;
        if (distinct)
            ts_apply(found->shard->rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(*kept, (TsRange){count++, 1}),
                     ts_array_rows(*minima, (TsRange){i, 1}));
    }
    ts_mpe_work(found->shard->rank, (TsCost){.rows = distances, .columns = 1, .length = minima->columns});
    return count;
}

/* Returns `prototypes` with the root's after them. */
static TsArray add_prototypes(const Minima *found, gint64 root, TsArray prototypes)
{
    const TsShard *shard = found->shard;
    TsRank *rank = shard->rank;
    gboolean is_root = ts_comm_rank(rank, shard->comm) == root, has_data = shard->problem->has_data;
    gint64 d = prototypes.columns, assumed = MAX(shard->problem->k, 1);
    TsArray kept = ts_allocate(rank, prototypes.type, is_root ? found->minima.rows : 0, d);
    TsArray count = ts_shard_array(shard, TS_I32, 1, 1);
    if (is_root && has_data)
        ts_array_set(&count, 0, 0, keep_distinct(found, &kept));
    else if (is_root)
        ts_mpe_work(rank, (TsCost){.rows = found->minima.rows, .columns = (assumed + 1) / 2.0, .length = d});
    ts_broadcast(rank, shard->comm, root, count);

    TsRange old = {0, prototypes.rows},
            added = {old.size, has_data ? (gint64)ts_array_get(&count, 0, 0) : assumed};
    TsArray more = ts_allocate(rank, prototypes.type, old.size + added.size, d),
            fresh = ts_array_rows(more, added);
    ts_apply(rank, TS_ON_MPE, &ts_op_copy, ts_array_rows(more, old), prototypes);
    if (is_root && has_data)
        ts_apply(rank, TS_ON_MPE, &ts_op_copy, fresh, ts_array_rows(kept, (TsRange){0, added.size}));
    ts_broadcast(rank, shard->comm, root, fresh);
    ts_shard_pairs(shard, &ts_pairs_nearest, NULL, found->minima, fresh, found->nearest, fresh);
    ts_release(rank, kept);
    ts_release(rank, prototypes);
    return more;
}

TsArray ts_fuzzy_prototypes(const TsShard *shard, TsArray minima, double r)
{
    const TsFuzzyPlan *plan = shard->problem->plan;
    Minima found = {.shard = shard,
                    .minima = minima,
                    .nearest = ts_shard_array(shard, TS_BEST, minima.rows, 1),
                    .least = plan->separation / (r * r)};
    TsArray prototypes = ts_allocate(shard->rank, minima.type, 0, minima.columns);
    for (gint64 round = 0, root = 0; (root = next_root(&found, round)) >= 0; round++)
        prototypes = add_prototypes(&found, root, prototypes);
    return prototypes;
}

TsArray ts_fuzzy_sizes(const TsShard *shard, TsArray labels, gint64 k)
{
    TsArray counts = ts_shard_array(shard, TS_WIDE, k, 1);
    ts_apply(shard->rank, TS_ON_MPE, &ts_op_tally, counts, labels, counts);
    ts_allreduce(shard->rank, shard->comm, TS_ALLREDUCE_AUTO, &ts_op_add, counts);
    return counts;
}
