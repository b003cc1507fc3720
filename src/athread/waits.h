/* Spins, and the message for a wait that nothing can end. */
#pragma once

#include "athread/runtime.h"

/* Ends the run: the MPE waits, as `how` says, and its CPEs are stuck. */
G_GNUC_NORETURN void ts_report_deadlock(const TsProgramRank *rank, const char *how);
/* The MPE waits until this time on the clock of the CPEs that it has spawned. */
void ts_wait_for_cpes(TsProgramRank *rank, double until_s);
