/* How well clusters agree with known classes, by counting pairs of samples. */
#pragma once

#include "taihusim.h"

/* Each is 1 for the same partition. None is ever NaN. */
typedef struct {
    double rand, adjusted_rand, jaccard, fowlkes_mallows;
} TsQuality;

/* Both are n x 1 TS_I32, of any values. Takes n log n time and linear memory, however many the classes. */
TsQuality ts_quality(const TsArray *labels, const TsArray *truth);
