/* For a graph of neighbours that has more components than clusters. */
#pragma once

#include "plan.h"

#define TS_PIC_MOST_JOINED 2000 /* components, and about as many samples that stand for them */

/* Joins `count` components into k groups, on one MPE. Component i has the `sizes[i]` samples that
 * `members[i]` lists. Returns for each component the lowest one of its group; g_free() that. */
gint64 *ts_pic_join(const TsShard *shard, const gint32 *const *members, const gint64 *sizes, gint64 count);
