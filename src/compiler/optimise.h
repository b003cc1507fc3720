/* From clang's raw IR for one source file to code of the shape that sw5cc would make. */
#pragma once

#include "compiler/ir.h"
#include "compiler/options.h"

/* Lowers the assembly, optimises for the options, and gives a slave file's functions their prefix. */
gboolean ts_optimise(LLVMModuleRef module, const TsCompilerOptions *options, const TsMachine *machine,
                     gboolean slave, GError **error);
