/* Loads that the optimiser makes sooner than the source does, and perhaps where the source makes none: before
 * a loop, or on both sides of a choice. They take their time where they stand, but --check hears of one only
 * when its value is used. */
#pragma once

#include "compiler/lowering.h"

/* Has the function call "ts.check" at those uses. Returns the set of such loads. */
GHashTable *ts_check_early_loads(TsLoweredFunction *function);
