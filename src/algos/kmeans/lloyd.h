/* Lloyd's iterations, from a CG's first centroids to its last. All the CGs of a run make these calls
 * together. */
#pragma once

#include "pruning.h"
#include "scatter.h"
#include "tolerance.h"

typedef struct {
    TsCg cg;
    TsPruning pruning;
    TsTolerance tolerance;
    GArray
        *shares; /* TsShares of the pruned iterations: assumed by shape, or measured by the run's first CG */
    gint64 iterations;
    gboolean converged;
    gboolean table_is_stale; /* the samples were labelled again after it was added up */
} TsLloyd;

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
