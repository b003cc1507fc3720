/* Inline assembly. */
#pragma once

#include "compiler/ir.h"

/* Before a module is optimised: checks each asm statement, or names the first that is wrong. */
gboolean ts_asm_prepare_statements(LLVMModuleRef module, gboolean slave, GError **error);

/* Replaces those that are left in a linked module by IR, as written.h describes. */
gboolean ts_asm_link_statements(LLVMModuleRef module, GError **error);
