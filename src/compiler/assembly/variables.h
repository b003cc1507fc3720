/* Variables of a function that is being built, kept in SSA form: the registers of its assembly. */
#pragma once

#include "compiler/ir.h"

typedef struct TsAsmVariables TsAsmVariables;

/* They are numbered below `count`, and each has one type. All begin as zero. */
TsAsmVariables *ts_asm_variables_new(int count);
void ts_asm_variables_free(TsAsmVariables *variables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsAsmVariables, ts_asm_variables_free)

/* These act at the end of what `block` has so far. */
LLVMValueRef ts_asm_variable_get(TsAsmVariables *variables, LLVMBasicBlockRef block, int variable,
                                 LLVMTypeRef type);
void ts_asm_variable_set(TsAsmVariables *variables, LLVMBasicBlockRef block, int variable,
                         LLVMValueRef value);

/* Once all branches are built: completes the phis, and removes the written IR whose results nothing uses. */
void ts_asm_variables_finish(TsAsmVariables *variables, LLVMValueRef function);
