/* What the source means by a load or a store, where --check cannot tell that from the optimised code. It is
 * noted by line and column, which the optimiser hands on and does not look at. */
#pragma once

#include "athread/image.h"
#include "compiler/ir.h"

/* Adds the notes to a module of slave code, as clang has made it. */
void ts_intents_note(LLVMModuleRef module);

/* Those of a linked module. */
GHashTable *ts_intents_read(LLVMModuleRef module);
/* The flags for `access`, if it stood where `instruction` does. */
TsSiteFlags ts_intents_at(GHashTable *intents, LLVMValueRef instruction, LLVMValueRef access);
