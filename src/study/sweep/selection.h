/* Points chosen by an entry such as `where = nodes=128, series=Level 2`. */
#pragma once

#include "study/sweep/sections.h"

/* Of TsPoint: those that have, for each key that the entry names, one of the values given for it. A NULL
 * entry chooses all. It is an error if an item, or the whole, matches no point. */
GPtrArray *ts_selection_points(const TsExperiment *experiment, const TsIniEntry *entry, GError **error);
/* Of char *: the keys that a valid entry names. */
GPtrArray *ts_selection_keys(const TsExperiment *experiment, const TsIniEntry *entry);
