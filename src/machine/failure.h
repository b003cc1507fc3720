/* Where ts_fail() leads. It is called from anywhere, with no handle, so like the engine it is one a process.
 */
#pragma once

#include "taihusim.h"

/* It must not return. */
typedef void TsOnFailure(TsError code, const char *message, gpointer data);

void ts_on_failure(TsOnFailure *handler, gpointer data);
