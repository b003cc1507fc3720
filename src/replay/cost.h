/* Prices, beyond ts_charged_bytes() and ts_cost_cycles() of taihusim.h. */
#pragma once

#include "replay/rank.h"

gint64 ts_array_charged_bytes(const TsProblem *problem, const TsArray *array);

/* Whether code or a constant is this program's own, and no plug-in's. */
gboolean ts_is_built_in(gconstpointer address);
/* Lists `name` in the result if `origin`, an operation or a caller, is a plug-in's: nothing checks its cost.
 */
void ts_cost_note_origin(TsSession *session, gconstpointer origin, const char *name, double cycles);
