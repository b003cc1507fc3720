/* The functions of assembly files, at the link. */
#pragma once

#include "compiler/ir.h"

/* A pointer to a function does not keep its type through the link. So a module of the CPEs' C notes the
 * prototype of each foreign function whose address it takes. */
void ts_asm_note_prototypes(LLVMModuleRef module);

/* Replaces the stubs of object.h by code: a copy for each prototype by which a function is called. */
gboolean ts_asm_link_files(LLVMModuleRef module, GError **error);
