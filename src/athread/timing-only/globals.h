/* One copy of the program serves all ranks, so each one's small globals are put in place when its turn comes.
 */
#pragma once

#include "athread/timing-only/state.h"

/* Before any rank runs. `rank` has the program loaded. */
void ts_globals_open(const TsProgramRank *rank);
/* Gives the program the globals of this rank. Costs two copies of them, unless they are there already. */
void ts_globals_switch(TsProgramRank *rank);
