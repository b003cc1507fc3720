/* For --timing-only: lists what the CPEs' code computes, as athread/operations.h describes it. The nodes are
 * those of values.h. */
#pragma once

#include "athread/operations.h"
#include "compiler/nodes.h"

/* Of any instruction but a call. */
void ts_operations_list(TsLowering *program, const TsFlow *flow, LLVMValueRef instruction);
/* Of a call of something that the program does not define. `messages` is the node of all that CPEs send. */
void ts_operations_list_call(TsLowering *program, LLVMValueRef call, guint32 messages);
/* Whether it adds to a word of main memory, and returns what that held. */
gboolean ts_operations_call_adds(LLVMValueRef call);
/* The node of the memory that this call uses. The calls of one site have the same. */
guint32 ts_operations_memory_of(TsLowering *program, LLVMValueRef call);
/* The call reads the structure at this address. */
void ts_operations_point(TsLowering *program, LLVMValueRef pointer, LLVMValueRef call);

/* A call passes a value to a parameter; or a return to a function, which stands for its result. */
void ts_operations_pass(TsLowering *program, LLVMValueRef instruction, LLVMValueRef from, LLVMValueRef to);
/* The call's result may be that of this function. */
void ts_operations_return(TsLowering *program, LLVMValueRef function, LLVMValueRef call);
/* The function may be spawned. */
void ts_operations_list_kernel(TsLowering *program, LLVMValueRef function);
/* The time of the call follows the value. */
void ts_operations_steer(TsLowering *program, LLVMValueRef value, LLVMValueRef call, TsFlowKind kind);
/* Of a conditional branch, or a switch. */
void ts_operations_branch(TsLowering *program, const TsFlow *flow, LLVMValueRef branch, TsFlowKind kind);

/* Before the block gets its segments. */
void ts_operations_place_block(TsLowering *program, LLVMBasicBlockRef block);
/* Once there will be no more nodes. */
void ts_operations_finish(TsLowering *program);
