/* A plan as the constants of the athread program in templates/kmeans. */
#pragma once

#include "../schedule/plan.h"

/* The schedule's plan, if the program can carry it out. Where its buffers would leave no LDM for the stack,
 * it is planned again with more of it in reserve. What the program lacks is a TS_ERROR_INPUT, and what does
 * not fit a TS_ERROR_FIT. `name` begins their messages. */
gboolean ts_emit_plan(const TsProblem *problem, const char *name, const TsSchedule *schedule, TsPlan *plan,
                      GError **error);

/* The text of its schedule.h. */
char *ts_emit_header(const TsProblem *problem, const TsPlan *plan);
