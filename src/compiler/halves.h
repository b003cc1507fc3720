/* _Float16 on the host. */
#pragma once

#include "compiler/ir.h"

/* Rewrites the operations that the host's code generator would round twice, or leave to a library that it
 * may not have. It comes after the last optimisation. */
void ts_round_halves(LLVMModuleRef module);
