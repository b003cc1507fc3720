/* What sw5cc assumes of two pointers that it cannot tell apart. */
#pragma once

#include "compiler/ir.h"
#include "compiler/options.h"

/* Keeps the rule, and the types that clang has seen, with a function that no pass has changed yet. */
void ts_aliases_set_rule(LLVMValueRef function, TsAliasRule rule);
/* Whether the rule of their function takes two accesses to be of different bytes. */
gboolean ts_aliases_assumed_apart(LLVMValueRef a, LLVMValueRef b);

/* Tells LLVM's passes what the rules say of each access, until it is taken back. */
void ts_aliases_declare(LLVMModuleRef module);
void ts_aliases_take_back(LLVMModuleRef module);
