/* Which volatile accesses hold other accesses back. */
#pragma once

#include "compiler/flow.h"

/* Whether a volatile access may be how the program learns, or tells, that other memory is ready. Many
 * programs also make a CPE's number or a counter volatile, and no compiler loads other variables again for
 * those. */
gboolean ts_poll_may_signal(const TsFlow *flow, LLVMValueRef access);
/* Lets LLVM move other accesses across a call of "ts.poll". */
void ts_poll_let_memory_pass(LLVMValueRef poll);
