/* The line of the program that a template of the library works for. */
#pragma once

#include "compiler/ir.h"

/* From each function of a library's header that only one line of the program leads to, to that
 * TsSourceLine. */
GHashTable *ts_own_lines_find(LLVMModuleRef module);
