/* What a function does with volatile and atomic words. A flag orders only those who act on what they read in
 * it, and a volatile that is read, changed and stored again is no atomic update. */
#pragma once

#include "compiler/lowering.h"

/* From each such access of the function to its TsSiteFlags. An atomic addition whose result the program does
 * not act on is made to call "ts.add", and a CPE's test of a count to call "ts.await". */
GHashTable *ts_signals_find(TsLoweredFunction *function);
