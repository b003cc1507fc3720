/* Synthetic data with its true labels. The same recipe gives the same data. */
#pragma once

#include "io/dataset.h"

#define TS_PATTERN_NAMES "blobs|ellipsoids|moons|circles"

typedef enum {
    TS_PATTERN_BLOBS,      /* round Gaussians, with centres uniform in +-10 */
    TS_PATTERN_ELLIPSOIDS, /* the same, each with a variance of its own along each axis */
    TS_PATTERN_MOONS,      /* two interleaved half circles, of sizes 2:1 */
    TS_PATTERN_CIRCLES,    /* rings of radii 1, 2, ... k */
} TsPattern;

typedef struct {
    TsPattern pattern;
    gboolean uneven; /* half the samples are in cluster 0 */
    gint64 n, d, k;
    guint64 seed;
    double noise; /* a standard deviation */
} TsRecipe;

/* The sizes and noise at which the algorithms are known to recover the pattern. */
TsRecipe ts_recipe_default(TsPattern pattern);

/* TS_F64 samples in shuffled order, rounded to six decimals, with their clusters as the truth. */
TsDataset *ts_dataset_generate(const TsRecipe *recipe, GError **error);
