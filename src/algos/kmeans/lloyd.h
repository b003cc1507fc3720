/* Lloyd's iterations, from a CG's first centroids to its last. All the CGs of a run make these calls
 * together. */
#pragma once

#include "prune/pruning.h"
#include "runs/scatter.h"
#include "runs/tolerance.h"

typedef struct {
    TsCg cg;
    TsPruning pruning;
    TsTolerance tolerance;
    GArray *shares; /* TsShares of the pruned iterations: assumed by shape, or measured by the first CG */
    gint64 iterations;
    gboolean converged;
    gboolean table_is_stale; /* the samples were labelled again after it was added up */
} TsLloyd;

/* Gives the CG its place and its first centroids. It needs the fields of `cg` down to `team`. */
void ts_lloyd_start(TsLloyd *lloyd);
/* Loads the samples of a CG that has its first centroids. */
void ts_lloyd_begin(TsLloyd *lloyd);
void ts_lloyd_iterate(TsLloyd *lloyd);
/* With --tolerance, labels the samples by the centroids as they ended, as scikit-learn does. */
void ts_lloyd_settle(TsLloyd *lloyd);
TsScatter ts_lloyd_measure(const TsLloyd *lloyd);
/* Leaves the CG only its labels and centroids. */
void ts_lloyd_end(const TsLloyd *lloyd);

/* Makes those the job's result. */
void ts_lloyd_output(const TsLloyd *lloyd);
void ts_lloyd_release(const TsLloyd *lloyd);

/* One iteration of a plan, by the steps that its first CG would take; see TsEstimate for `ideal`. It needs no
 * rank, and only ranks plans: every time that is reported is simulated. */
double ts_lloyd_estimate_s(const TsProblem *problem, const TsPlan *plan, gboolean ideal);
