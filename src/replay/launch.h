/* A kernel between its launch and its join, as the rank's other steps must mind it. */
#pragma once

#include "replay/rank.h"

/* What the next launch and its join will cost. */
double ts_launch_overhead_s(const TsRank *rank);

/* After the MPE's clock has moved: lets a kernel that carries the data get as far. */
void ts_kernel_keep_up(TsRank *rank);
/* Before memory is given back: finishes a kernel that has been given some of it. */
void ts_kernel_let_go(TsRank *rank, TsRegion memory);
