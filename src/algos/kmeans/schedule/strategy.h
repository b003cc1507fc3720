/* From --strategy and --schedule to a plan. */
#pragma once

#include "plan.h"

/* A named strategy, or a schedule file. */
gboolean ts_strategy_read(const char *name, TsSchedule *schedule, GError **error);
/* What --strategy and --schedule ask for. */
gboolean ts_strategy_schedule(const TsProblem *problem, TsSchedule *schedule, GError **error);

/* A schedule's plan, or why it has none, in a message that begins with `name`. */
gboolean ts_strategy_plan_schedule(const TsProblem *problem, const char *name, const TsSchedule *schedule,
                                   TsPlan *plan, GError **error);
/* The plan of the job's own schedule, which is also reported; or why there is none. It sets
 * `problem->measured`. */
gboolean ts_strategy_plan(TsProblem *problem, TsPlan *plan, GError **error);
/* Under "schedule" and "partition". */
void ts_strategy_report(const TsProblem *problem, const TsPlan *plan);
