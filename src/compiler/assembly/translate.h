/* Turns instructions into blocks of IR, as written.h describes. */
#pragma once

#include <llvm-c/DebugInfo.h>

#include "compiler/assembly/emitter.h"

/* Where the lines of a file's instructions go. */
typedef struct {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef subprogram;
} TsAsmLines;

/* Adds all that can be reached from `first` to the emitter's block, and leaves the emitter in a new block, to
 * which the code comes when it ends or returns. Without `lines`, all stands at the builder's line. */
gboolean ts_asm_translate(TsAsmEmitter *emitter, const TsAsmInstruction *first, const TsAsmLines *lines,
                          GError **error);

/* Marks the IR of this block, and of those after it up to the emitter's, as written. */
void ts_asm_mark_written(const TsAsmEmitter *emitter, LLVMBasicBlockRef first);
