/* Where ts_fail() leads. It is called from anywhere, with no handle, so like the engine it is one a process.
 */
#pragma once

#include "taihusim.h"

/* It must not return. */
typedef void TsOnFailure(TsError code, const char *message, gpointer data);

void ts_on_failure(TsOnFailure *handler, gpointer data);

/* GLib, SimGrid and C++ abort when they get no more memory, and OpenMP exits when it gets no thread. From
 * this call on, each of those is a ts_fail() of status 2, with a remedy. */
void ts_fail_without_memory(void);
#define TS_NO_MEMORY \
    "this computer has no memory left for the job; use fewer nodes or less data, or allow it more"
