/* Labs of prediction. A student's number is held to what the simulator gives on that student's machine, so a
 * course stores no answers. */
#pragma once

#include "course/labs.h"

/* Runs the job of each question, unless `simulated`, a table from a command to its result, has it already. */
gboolean ts_predictions_simulate(const TsAssignment *assignment, GHashTable *simulated, GError **error);

/* How many of the answers in `folder` are near enough. `remarks` gains a line for each question. */
guint ts_predictions_judge(const TsAssignment *assignment, const char *folder, GHashTable *simulated,
                           GString *remarks);
