/* For a traced run: the line that a span of arithmetic belongs to. */
#pragma once

#include "athread/runtime.h"

/* Does nothing unless the rank has a log. */
void ts_places_open(TsProgramRank *rank);

/* The line that has taken most cycles of the rank's CPEs, or of its MPE, since that was last asked. NULL if
 * they have run no code. Only one of them runs between two calls of the runtime, so asking at each call tells
 * them apart. The cost is linear in the size of the program. */
const TsSite *ts_places_busiest(const TsProgramRank *rank, gboolean on_cpe);
