/* For --timing-only: the shapes of code whose time only grows, or only falls, as a number does. Between two
 * runs that took the same time, none can then take another. */
#pragma once

#include "compiler/flow.h"

/* A quotient, or a number that is rounded down. */
gboolean ts_arithmetic_is_monotone(LLVMValueRef instruction);
/* It cuts a number off at a limit, or is one step. The larger of two does not count: beside the smaller of
 * two others it makes the overlap of two ranges, which may be empty on all ranks but one. */
gboolean ts_select_is_monotone(LLVMValueRef select);
/* A conditional branch on a comparison of integers, which ends a loop or tests one limit. */
gboolean ts_branch_is_monotone(const TsFlow *flow, LLVMValueRef branch);
/* What LLVM adds for the few rounds that are left over by a loop which it has unrolled or vectorised. They
 * are part of that loop's time. Its passes name these values. */
gboolean ts_value_is_odd_rounds(LLVMValueRef value);
