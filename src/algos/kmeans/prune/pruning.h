/* prune=hamerly and prune=yinyang, as a CG's MPE runs them. bounds.h has the idea, and kernel.c what
 * the CPEs do. Beside its distances, an iteration reads and writes each sample's bounds, measures how far
 * each centroid moved, and adds the change of the table to its totals. */
#pragma once

#include "survival.h"

typedef struct {
    TsArray bounds, work, moves;
    TsArray shifts, drifts, before; /* `before` is the centroids that the bounds were last true of */
    TsArray totals;                 /* the sums and counts of all the samples, laid out as in the table */
} TsPruning;

TsPruning ts_pruning_new(const TsCg *cg);
/* Between these two the CG's centroids stand group by group, and its labels are positions among them. All the
 * CGs of the run begin together. */
void ts_pruning_begin(const TsCg *cg, const TsPruning *pruning);
void ts_pruning_end(const TsCg *cg, const TsPruning *pruning);

/* As the levels assign, but the table gets only the samples that moved. `assumed` is NULL, or replaces the
 * schedule's shares with those of one iteration, which may be the first. */
void ts_pruning_assign(const TsCg *cg, const TsPruning *pruning, const TsShares *assumed, gboolean is_first);
