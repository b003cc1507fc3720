/* The state that a process has in the kernel and in the C library. All ranks run in one process, so each
 * one's is put in place whenever its turn comes. */
#pragma once

#include "athread/runtime.h"

/* Before any rank runs. It starts as the simulator stands now. */
void ts_process_open(TsProgramRank *rank);
/* Makes this the running rank. NULL gives the simulator its own state back. Takes no system call, unless a
 * rank has changed its folder or a standard stream. */
void ts_process_switch(TsExecution *execution, TsProgramRank *rank);
/* What stands for the system's random bits: each rank has a stream of its own, the same in every run. */
guint32 ts_process_entropy(TsProgramRank *rank);
