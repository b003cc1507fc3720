/* centroids=rotate: the CGs of a ring have different samples, and each owns a block of the centroids.
 *
 * The blocks pass round the ring, each on its way to the next CG while this one measures it. Then the blocks
 * of the table do, each CG adding its samples, and each block ends with its owner. So no CG holds all the
 * centroids and none a copy of another's samples. Each sends about 2 k d values an iteration, and only what
 * takes longer than the kernel beside it is waited for. */
#pragma once

#include "cg.h"

/* As ts_cg_assign(). The table then has the sums and the changed labels of the whole ring. */
void ts_rotation_assign(const TsCg *cg);
