/* One CG's part in one run of k-means: its place among the CGs, its arrays, and the launches on them. */
#pragma once

#include "kernels.h"

typedef struct {
    TsRank *rank;
    TsProblem problem; /* with this run's k and seed */
    const TsPlan *plan;
    TsComm team; /* all the CGs of the run */
    TsSplit place;
    TsComm n_comm, k_comm, d_comm; /* the CGs whose part differs from this one's only in n, in k, or in d */
    TsComm ring; /* if the centroids rotate, those of k_comm, which is then this CG alone; else the reverse */
    TsRange dimensions;
    /* Two messages, each with the count of changed labels after its rows. */
    TsArray means, centroids, verdict;
    TsArray table, sums, counts, changes;
    TsArray searched; /* with pruning, at the end of the table: the blocks of distances that were measured */
    TsArray samples, weights, nearest, earlier, distances;
} TsCg;

/* A CG has its centroids from the first of these to the last, and its labels from the second. Its other
 * arrays last only between the two in the middle. */
TsCg ts_cg_new(TsRank *rank, const TsProblem *problem, const TsPlan *plan, TsComm team);
void ts_cg_load(TsCg *cg);
void ts_cg_unload(const TsCg *cg);
void ts_cg_release(const TsCg *cg);

/* Makes the start of `memory` the table, for these centroids. */
void ts_cg_use_table(TsCg *cg, TsArray memory, TsRange centroids);
/* Where the arithmetic on a whole table is done. */
TsPlace ts_cg_table_place(const TsCg *cg);
/* Whether no CG before this one has the same samples. */
gboolean ts_cg_leads_samples(const TsCg *cg);

/* On all this CG's samples. */
void ts_cg_run(const TsCg *cg, const TsKernel *kernel);
/* For TS_FLOW_PASSES: writes `nearest`, with the help of the CGs that have other parts of the same samples.
 */
void ts_cg_find_nearest(const TsCg *cg);
/* Writes `nearest`, and adds the samples to the table, which has been cleared. */
void ts_cg_assign(const TsCg *cg);
