/* An assembly file as an object file.
 *
 * Its data are globals. Its code stays text until the link, since only the callers and the callees in C know
 * the types of the arguments. Meanwhile each function is a stub, so that LLVM's linker and archives treat it
 * like any other. */
#pragma once

#include "compiler/assembly/unit.h"
#include "compiler/ir.h"

/* The section of a global that stands for a label inside another, and holds that label's address. */
#define TS_ASM_ALIAS_SECTION "taihusim.alias"

/* A stub returns the address of a structure that all of its file share. After these fields, that has the
 * address of each of the unit's symbols, or null if it is not used. */
enum {
    TS_ASM_FIELD_PATH,
    TS_ASM_FIELD_TEXT,
    TS_ASM_FIELD_SYMBOLS,
};

/* `text` has been preprocessed, if it needs to be. */
LLVMModuleRef ts_asm_assemble(const char *path, const GString *text, const TsMachine *machine, gboolean slave,
                              GError **error);
