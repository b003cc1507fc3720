/* Which object a pointer is meant for, as far as the whole program shows. An optimiser would find much of
 * this by itself, but --check must know it at -O0 too. */
#pragma once

#include "compiler/ir.h"

typedef struct {
    LLVMValueRef variable; /* the global or the local that it always comes from, or NULL */
    gboolean is_start;     /* it is always the start of a variable, or of an allocated block */
    gboolean may_precede;  /* something has been taken off it, as in p = buffer - first */
} TsOrigin;

/* For each load and store of the module, the TsOrigin of its base pointer. */
GHashTable *ts_origins_find(LLVMModuleRef module);

/* Whether others may reach a local variable, as its address is stored or passed. */
gboolean ts_variable_escapes(LLVMValueRef variable);
/* The loads and stores of a variable that is only used whole, by its name. NULL for any other. */
GPtrArray *ts_variable_accesses(LLVMValueRef variable);
