/* The microbenchmarks of RMA in published/pro.csv. */
#pragma once

#include "sim/job.h"

#define TS_RMA_GROUPS "pro-rma-bandwidth|pro-rma-issue|pro-rma-latency|pro-rma-latency-all"

/* The inputs are the group, bytes, from, to, window, count and statistic. */
double ts_measure_pro_rma(TsRank *rank, const TsProblem *problem, const double *inputs);
