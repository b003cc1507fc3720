/* The built-in algorithms. Each also has a row in sim/algorithms.c. */
#pragma once

#include "taihusim.h"

extern const TsAlgorithm ts_kmeans;
extern const TsAlgorithm ts_divisive;
extern const TsAlgorithm ts_ecvq;
extern const TsAlgorithm ts_fuzzy_minimals;
extern const TsAlgorithm ts_pic;
