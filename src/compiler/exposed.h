/* Variables on a CPE's stack that other CPEs can reach by RMA. */
#pragma once

#include "compiler/ir.h"

/* Before optimising: makes LLVM take it that their addresses are known from the start of their function. */
void ts_exposed_mark(LLVMModuleRef module);
/* After it: removes the marks. */
void ts_exposed_unmark(LLVMModuleRef module);
