/* The ways in which a CG assigns its samples: the paper's three levels, and two that go beyond it.
 *
 * Each writes cg->nearest, and adds the samples to the CG's table, which has been cleared. All the CGs of a
 * run call the same one together; lloyd.c chooses it by the plan. */
#pragma once

#include "steps/cg.h"
#include "steps/cpe.h"

void ts_level1_assign(const TsCg *cg);
void ts_level2_assign(const TsCg *cg);
void ts_level3_assign(const TsCg *cg);
void ts_two_passes_assign(const TsCg *cg);
/* This clears the table itself, which ends with the sums and the changed labels of the whole ring. */
void ts_rotation_assign(const TsCg *cg);

/* ---- What the later ones take from the earlier ---- */

/* Completes the distances to some centroids over the d group, a pair, a sample or the tile at a time, and
 * takes the nearest. `c` is those centroids in LDM, or NULL if this CPE's parts are in its buffer already. */
void ts_level3_sum_distances(const TsPart *part, TsTile x, TsSpan centroids, const TsBlock *c);
/* The nearest of the CG's centroids; or, if other CGs have other dimensions, its parts of the distances. */
void ts_level3_label(const TsPart *part, TsTile x);

/* Writes cg->nearest, with the help of the CGs that have other parts of the same samples. */
void ts_first_pass(const TsCg *cg);
/* Adds the samples to the table by cg->nearest, or with pruning by the moves that stand in its place. */
void ts_second_pass(const TsCg *cg);
