/* Inline assembly. */
#pragma once

#include "compiler/ir.h"

/* Replaces every asm statement of a module by IR and calls of the runtime, or names the first that it cannot.
 */
gboolean ts_assembly_lower(LLVMModuleRef module, gboolean slave, GError **error);
