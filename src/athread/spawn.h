/* Starting and joining a rank's CPEs. */
#pragma once

#include "athread/runtime.h"

/* Before the rank runs. */
void ts_spawn_open(TsProgramRank *rank);
/* At the end of a rank: lets CPEs that were never joined do what they still can. */
void ts_spawn_abandon(TsProgramRank *rank);

/* ---- The steps of a spawn. Under --timing-only a rank has no CPEs, until it is given some. ---- */

/* They cost the host nothing until they are touched. */
void ts_spawn_map_ldms(TsProgramRank *rank);
void ts_spawn_open_cpes(TsProgramRank *rank);
/* Makes the CPEs ready for the rank's spawn. */
void ts_spawn_start(TsProgramRank *rank);
/* Simulates them to their end, and sets the spawn's time. */
void ts_spawn_finish(TsProgramRank *rank);
/* The MPE waits out that time. `began_s` is from ts_clock_begin_wait(). */
void ts_spawn_end(TsProcessor *self, double began_s);
