/* The work that a pruned kernel is charged without data.
 *
 * Each search of a group by a sample survives by chance, independently of the others. Where the CPEs wait for
 * each other at every tile of centroids, that makes some busier, and their counts follow the binomial
 * distribution. Where they do not wait, it evens out. Real samples are less independent, and so less even. */
#pragma once

#include "../schedule/plan.h"

/* What part number `part` of the mesh's cut of n has to do, when a tile of samples meets a tile of centroids:
 * the distances that tighten bounds, or the blocks that are searched. The last part is the busiest. */
gint64 ts_assumed_work(const TsPlan *plan, gboolean searches, gint64 samples, gint64 centroids, gint64 part);
