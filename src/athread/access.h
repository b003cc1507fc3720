/* Blocks of memory that the C library reads and writes for a program. */
#pragma once

#include "athread/runtime.h"

/* Waits as long as loading or storing these bytes takes, and under --check judges them. */
void ts_access_block(TsProcessor *self, const char *address, gsize bytes, gboolean writes);
