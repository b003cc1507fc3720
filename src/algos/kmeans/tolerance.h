/* --tolerance, as scikit-learn's `tol`: the iterations end once the centroids' squared moves add up to no
 * more than the tolerance times the mean variance of a dimension. All ranks call these together. */
#pragma once

#include <taihusim.h>

typedef struct {
    double most_shift;
    TsArray earlier; /* the centroids before the last update; none on a rank that only has a copy of them */
} TsTolerance;

/* Measures the variance, in one pass over this CG's `samples`. The CGs of `n_comm` have the same dimensions
 * of the other samples, and the same `centroids`; those of `d_comm` have the other dimensions. */
TsTolerance ts_tolerance_begin(TsRank *rank, const TsProblem *problem, TsArray samples, TsArray centroids,
                               TsComm n_comm, TsComm d_comm);

/* After each update: whether the centroids moved little enough. It costs k d terms, and a sum over all CGs.
 */
gboolean ts_tolerance_is_met(TsRank *rank, const TsTolerance *tolerance, TsArray centroids);
