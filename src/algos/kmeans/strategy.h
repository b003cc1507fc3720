/* From --strategy and --schedule to a plan, and the search behind `auto` and the tuner. */
#pragma once

#include "algos/kmeans/plan.h"

/* The check of ts_kmeans. */
gboolean ts_strategy_check(TsProblem *problem, GError **error);

typedef struct {
    TsSchedule schedule;
    double estimate_s;
} TsCandidate;

typedef struct {
    GArray *candidates; /* of TsCandidate, the most promising first; no two have the same plan */
    gint64 over_ldm, over_memory, pruned; /* schedules that were turned down, and splits of the CGs */
} TsSearch;

/* Tries the schedules of the `cg_splits` most promising ways to cut the job over the CGs. */
TsSearch ts_strategy_search(const TsProblem *problem, guint cg_splits);
