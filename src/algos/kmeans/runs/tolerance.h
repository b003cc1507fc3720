/* --tolerance, as scikit-learn's `tol`: the iterations end once the centroids' squared moves add up to no
 * more than the tolerance times the mean variance of a dimension. All the CGs of a run call these together.
 */
#pragma once

#include "../steps/cg.h"

typedef struct {
    double most_shift;
    TsArray earlier; /* the centroids before the last update; none on a rank that only has a copy of them */
} TsTolerance;

/* Measures the variance, in one pass over this CG's samples. */
TsTolerance ts_tolerance_begin(const TsCg *cg);

/* After each update: whether the centroids moved little enough. It costs k d terms, and a sum over all CGs.
 */
gboolean ts_tolerance_is_met(const TsCg *cg, const TsTolerance *tolerance);
