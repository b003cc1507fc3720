/* The keys of the results that an experiment names for its table and its plots. */
#pragma once

#include "study/sweep/sections.h"

/* Refuses an entry that lists a key which no result can have. */
gboolean ts_result_keys_check(const TsExperiment *experiment, const TsIniEntry *entry, GError **error);
/* Of char *: the keys that `entry` lists, with each object of the results replaced by its members. */
GPtrArray *ts_result_keys(const TsExperiment *experiment, const TsIniEntry *entry, GError **error);
