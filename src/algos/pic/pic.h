/* What the two halves of power iteration clustering share. */
#pragma once

#include <taihusim/shard.h>

#include "ops.h"

#define TS_PIC_ASSUMED_ITERATIONS 10 /* of each start of k-means, by shape */

typedef struct {
    TsAffinity affinity;
    gboolean stored;
    gint64 groups; /* of whole nodes; each works on one input at a time */
} TsPicPlan;

/* Writes the wide sum and count of the rows that have each label. */
void ts_member_sums(TsRank *rank, const TsProblem *problem, TsArray rows, TsArray labels, TsArray sums,
                    TsArray counts);
/* k-means on v, which every rank has whole. Returns a TsBest for each own sample. */
TsArray ts_pic_kmeans(const TsShard *shard, TsArray v);
