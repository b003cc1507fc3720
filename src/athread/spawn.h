/* Starting and joining a rank's CPEs. */
#pragma once

#include "athread/runtime.h"

/* Maps the rank's LDMs, which cost the host nothing until they are touched. */
void ts_spawn_open(TsProgramRank *rank);
/* At the end of a rank: lets CPEs that were never joined do what they still can. */
void ts_spawn_abandon(TsProgramRank *rank);
