/* How good a run's clusters are, as the machine itself works it out to choose among runs.
 *
 * The squared errors of a cluster about c are its samples' squares, less 2 c . (their sum), plus |c|^2 for
 * each. So this takes one pass over the samples and one over the table, and no distances. The terms are kept
 * wide. */
#pragma once

#include "../steps/cg.h"

typedef struct {
    double within, total; /* the squared errors about the centroids, and about the mean of all */
} TsScatter;

/* All the CGs of the run call it. Those that are first in their n_comm bring the `sums` and `counts` of all
 * the samples, for their own centroids. By shape it returns zeros. */
TsScatter ts_scatter_measure(const TsCg *cg, TsArray sums, TsArray counts);
