/* A run within the memory of the computer that simulates it. Running out is never the program's fault. */
#pragma once

#include "athread/execution.h"

/* For the host's frames of a CPE, the C library's among them. Only touched pages count. */
#define TS_CPE_HOST_STACK_BYTES (512 << 10)

/* Under a limit on the address space, makes the MPEs' stacks small enough for all ranks to fit; or refuses.
 */
gboolean ts_host_limits_fit(TsExecutionSettings *settings, GError **error);

/* Under --timing-only: the least that a block has which the ranks share. */
gsize ts_host_limits_shared_bytes(const TsExecutionSettings *settings);
/* Likewise, and often: ends the run before the host's memory does. */
void ts_host_limits_watch(void);

/* Ends the run with status 2 and the remedy. `what` ends the sentence "this computer has no memory left for".
 */
G_GNUC_NORETURN void ts_host_limits_fail(const char *what);
