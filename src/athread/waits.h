/* Spins, and the message for a wait that nothing can end. */
#pragma once

#include "athread/runtime.h"

/* Ends the run: the MPE waits, as `how` says, and its CPEs are stuck. */
G_GNUC_NORETURN void ts_report_deadlock(const TsProgramRank *rank, const char *how);
