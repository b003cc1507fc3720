/* Which jobs have been timed on the real machine. */
#pragma once

#include <taihusim.h>

G_BEGIN_DECLS

/* Whether published/sc18.csv gives a time for this problem's n, d, k and nodes, at f32, under `strategy`,
 * such as "level2-released". An algorithm's check may set TsProblem.measured from it. It reads that file on
 * each call. */
TS_API gboolean ts_has_published_time(const TsProblem *problem, const char *strategy);

G_END_DECLS
