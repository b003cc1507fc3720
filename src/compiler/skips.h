/* For --timing-only: lets the runtime make a loop of the MPE begin at its last round. */
#pragma once

#include "compiler/lowering.h"

/* The loops that can, before any pass has changed the function. The caller frees the array. */
GPtrArray *ts_skips_find(const TsLoweredFunction *function);
/* Once the function counts its time. */
void ts_skips_add(TsLoweredFunction *function, const GPtrArray *loops);
