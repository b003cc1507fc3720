/* Variables on a CPE's stack that other CPEs can reach by RMA. */
#pragma once

#include "compiler/ir.h"

/* Before optimising: makes LLVM take it that their addresses are known from the start of their function.
 * `has_remote_addresses` is what ts_remote_addresses_tag() has returned. */
void ts_exposed_mark(LLVMModuleRef module, gboolean has_remote_addresses);
/* After it: removes the marks. */
void ts_exposed_unmark(LLVMModuleRef module);
