/* The conditions under which other inputs make the CPEs go the way that they went in a trial. In these
 * functions, `spent_ticks` are the trial's in each segment. */
#pragma once

#include "athread/timing-only/conditions.h"
#include "athread/timing-only/trial.h"

/* Of the lines that its data could steer, leaves the trial one that was executed. */
void ts_path_find_data(TsTimingTrial *trial, const gint64 *spent_ticks);
/* Whether each integer that some CPE has loaded was loaded by a watched one too. */
gboolean ts_path_was_watched(const TsTimingTrial *trial, const gint64 *spent_ticks);
/* Of a trial that has been concluded. Returns a site that follows something other than inputs, or NULL. */
const TsProgramSite *ts_path_find_conditions(const TsTimingTrial *trial, const gint64 *spent_ticks,
                                             const TsInputs *inputs, TsConditions *conditions);
