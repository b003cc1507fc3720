/* How the passes of the linker know code that was written in assembly.
 *
 * Such an instruction becomes a mark, which says what the machine issues, and after it the IR that computes
 * the result, which takes no time. The marks pass tokens to each other as the instructions pass registers, so
 * the same code that finds what compiled instructions wait for finds it for these. They are opaque calls: no
 * pass moves or merges them, and the lowering of calls drops them. */
#pragma once

#include "compiler/ir.h"
#include "machine/mesh/pipeline.h"

/* Its operands are the token that it overwrites, and those of its sources. */
#define TS_WRITTEN_ISSUE "ts.opaque.issue"
/* It gives its first operand, once its second is ready: a value of C becomes a token so, and back. */
#define TS_WRITTEN_PASS "ts.opaque.pass"

/* The label at which a function of an assembly file begins. NULL for a function of C. */
const char *ts_written_label(LLVMValueRef function);
void ts_written_set_label(LLVMValueRef function, const char *label);

LLVMTypeRef ts_written_token_type(void);

/* The conditional branches among these go to their first successor when they go as predicted. */
gboolean ts_is_written(LLVMValueRef instruction);
void ts_written_set(LLVMValueRef instruction);

/* Adds a mark, and returns the token of its result. */
LLVMValueRef ts_written_issue(LLVMBuilderRef builder, TsInstructionKind kind, const char *text,
                              LLVMValueRef tokens[1 + TS_MAX_SOURCES]);
LLVMValueRef ts_written_pass(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef awaited);

/* Of a mark. */
TsInstructionKind ts_written_kind(LLVMValueRef issue);
char *ts_written_text(LLVMValueRef issue);
