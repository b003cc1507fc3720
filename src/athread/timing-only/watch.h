/* What the runtime tells --timing-only of a program's accesses. Only ts_watch_imports is used without it. */
#pragma once

#include "athread/timing-only/cpes.h"

/* A copy, or a fill if there is no source, on either side. */
void ts_watch_block(TsProcessor *self, const char *to, const char *from, gsize bytes);
