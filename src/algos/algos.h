/* The built-in algorithms. Each is a folder here that sees only the installed headers, as a plug-in does. To
 * add one, give it a row below and a line in Makefile.inc. */
#pragma once

#include "taihusim.h"

/* In the order of --help. */
#define TS_BUILT_IN_ALGORITHMS(ROW) \
    ROW(ts_kmeans)                  \
    ROW(ts_divisive)                \
    ROW(ts_ecvq)                    \
    ROW(ts_fuzzy_minimals)          \
    ROW(ts_pic)

#define TS_DECLARE_ALGORITHM(algorithm) extern const TsAlgorithm algorithm;
TS_BUILT_IN_ALGORITHMS(TS_DECLARE_ALGORITHM)
