/* For --timing-only: the values that pass through the MPE's calls of a library, and through files. */
#pragma once

#include "compiler/nodes.h"

/* Whether it is a call whose result does not follow what is printed or read, such as fwrite()'s count. */
gboolean ts_library_result_is_steady(LLVMValueRef value);
/* Has a call of the MPE report what athread/timing-only/library.h needs, if it is one of a library. */
void ts_library_watch_call(TsLoweredFunction *function, LLVMValueRef call);
