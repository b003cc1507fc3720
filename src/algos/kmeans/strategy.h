/* From --strategy and --schedule to a plan, and the search behind `auto` and the tuner. */
#pragma once

#include "plan.h"

#define TS_AUTO_CG_SPLITS 3 /* that `auto` looks into */

/* A named strategy, or a schedule file. */
gboolean ts_strategy_read(const char *name, TsSchedule *schedule, GError **error);
/* What --strategy and --schedule ask for. */
gboolean ts_strategy_schedule(const TsProblem *problem, TsSchedule *schedule, GError **error);

/* Its plan, which is also reported; or why there is none. It sets `problem->measured`. */
gboolean ts_strategy_plan(TsProblem *problem, TsPlan *plan, GError **error);
/* Under "schedule" and "partition". */
void ts_strategy_report(const TsProblem *problem, const TsPlan *plan);

typedef struct {
    TsSchedule schedule;
    double estimate_s;
} TsCandidate;

typedef struct {
    GArray *candidates; /* of TsCandidate, the most promising first; no two have the same plan */
    gint64 over_ldm, over_memory, pruned; /* schedules that were turned down, and splits of the CGs */
    gboolean overflows;                   /* no schedule keeps within main memory, so the candidates do not */
} TsSearch;

/* Tries the schedules of the `cg_splits` most promising ways to cut the job over the CGs. */
TsSearch ts_strategy_search(const TsProblem *problem, guint cg_splits);
/* Tries the schedules that differ from `schedule` in one key. */
TsSearch ts_strategy_neighbours(const TsProblem *problem, const TsSchedule *schedule);

/* Equal for schedules whose rules come to the same sizes. */
GBytes *ts_plan_identity(TsPlan plan);
