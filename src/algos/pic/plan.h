/* What the parts of power iteration clustering share: the plan, and the vectors that a power iteration makes
 * of the samples and that k-means then cuts. */
#pragma once

#include <taihusim/shard.h>

#include "ops.h"

#define TS_PIC_ASSUMED_ITERATIONS 10 /* of each start of k-means, by shape */

/* Of ts_random(). Start s of k-means has the stream s. */
#define TS_PIC_STREAM_VECTORS 1000

typedef struct {
    TsAffinity affinity;
    gboolean stored; /* the dense matrix */
    gboolean serial; /* one MPE does everything */
    gint64 groups;   /* of whole nodes; each works on one input at a time */
    gint64 neighbors;
    double tolerance;
    gint64 most_steps;
} TsPicPlan;

static inline gboolean ts_pic_is_sparse(const TsPicPlan *plan)
{
    return plan->affinity == TS_AFFINITY_NEIGHBORS || plan->affinity == TS_AFFINITY_PRECOMPUTED;
}

/* What a power iteration leaves. */
typedef struct {
    TsArray all;       /* the rows that k-means is to cut, on every rank */
    TsArray own;       /* a row for each own sample */
    TsArray vertex_of; /* on a graph, TS_I32: each sample's row in `all`, or -1 */
    gint64 steps;
    gboolean converged;
    gboolean has_joined; /* components, at the root */
} TsPicVectors;

/* A single input's steps are the job's iterations. A batch is timed as a whole. */
static inline void ts_pic_steps_begin(const TsShard *shard)
{
    if (ts_batch_size(shard->problem) == 1)
        ts_iterations_begin(shard->rank);
}

static inline void ts_pic_steps_end(const TsShard *shard, const TsPicVectors *vectors)
{
    if (ts_batch_size(shard->problem) == 1)
        ts_iterations_end(shard->rank, vectors->steps, vectors->converged);
}
