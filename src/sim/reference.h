/* Lloyd's algorithm as a textbook gives it, for --verify. It shares no arithmetic with the simulated ones. */
#pragma once

#include "taihusim.h"

/* Moves `centroids` from the start to the end, fills `labels`, and returns the number of iterations. */
gint64 ts_reference_lloyd(const TsArray *samples, const TsArray *centroids, gint64 max_iter, gint32 *labels);
