/* Drawing a sample with a chance in proportion to its rate, whichever rank or CPE holds it: each sample runs
 * for an exponential time, from a random number of its own, and the quickest is drawn. */
#pragma once

#include "taihusim.h"

/* (wide rates, TS_I32 numbers, leader): improves the leader, a TsBest of a time and a number. Rates of no
 * columns are all 1. The first two scalars are the seed and the stream. */
extern const TsOp ts_op_race;
