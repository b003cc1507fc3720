/* The built-in algorithms. Each also has a row in sim/algorithms.c. */
#pragma once

#include "taihusim.h"

extern const TsAlgorithm ts_kmeans;
extern const TsAlgorithm ts_divisive;
extern const TsAlgorithm ts_ecvq;
