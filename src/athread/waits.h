/* Spins, and the message for a wait that nothing can end. */
#pragma once

#include "athread/runtime.h"

/* Ends the run: the MPE waits, as `how` says, and its CPEs are stuck. A team knows how its threads wait. */
G_GNUC_NORETURN void ts_report_deadlock(const TsProgramRank *rank, const char *how);
/* A thread of a team sleeps as in ts_turns_block(), or ends the run in a deadlock. Returns whether it was
 * woken before the deadline. */
gboolean ts_wait_for_thread(TsProcessor *self, gconstpointer awaited, const char *wait, double deadline_s);
/* If its rank has a team, the MPE lets that run until each CPE of a CG waits so, or has finished. */
void ts_wait_for_mesh(TsProcessor *self, const TsProgramRank *cg, TsWait state, const char *wait);
/* The MPE waits until this time on the clock of the CPEs that it has spawned. */
void ts_wait_for_cpes(TsProgramRank *rank, double until_s);
