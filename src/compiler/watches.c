/* Under --timing-only, the MPE's code reports each load and store with its node of values.h, so that the
 * runtime can follow uncomputed values through memory. Otherwise that costs a test of a register. */
#include <string.h>

#include "compiler/library-values.h"
#include "compiler/passes.h"
#include "compiler/values.h"

#define LEAST_SHORTENED_BYTES \
    4096 /* the host's compiler makes better code for a short copy if it knows its size */

/* The arguments of MPI that are arrays of counts, which the runtime reads. Each name also has a form with I.
 */
static const struct {
    const char *name;
    unsigned argument;
    gboolean is_for_each_rank; /* of any other, only the first is looked at */
} counts[] = {
    {"Gatherv", 4, TRUE},        {"Scatterv", 1, TRUE},       {"Allgatherv", 4, TRUE},
    {"Alltoallv", 1, TRUE},      {"Alltoallv", 5, TRUE},      {"Alltoallw", 1, TRUE},
    {"Alltoallw", 5, TRUE},      {"Reduce_scatter", 2, TRUE}, {"Type_indexed", 1},
    {"Type_create_hindexed", 1}, {"Type_create_struct", 1},   {"Type_create_subarray", 3},
};

static void report_bytes(TsLoweredFunction *function, LLVMValueRef before, const char *name,
                         LLVMValueRef address, LLVMValueRef bytes, guint32 node)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(before);
    LLVMValueRef arguments[] = {address, bytes, ts_ir_int32(node)};
    ts_lowering_call_if(function, builder, function->watches, name, ts_values_site(function->program, before),
                        arguments, 3);
}

static void report(TsLoweredFunction *function, LLVMValueRef before, const char *name, LLVMValueRef address,
                   guint64 bytes, guint32 node)
{
    report_bytes(function, before, name, address, ts_ir_int64((gint64)bytes), node);
}

static void report_access(TsLoweredFunction *function, LLVMValueRef access)
{
    LLVMValueRef address = ts_ir_address(access), base = ts_ir_base(address);
    if (ts_values_is_plain_local(address))
        return;
    if (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base))
        return;
    report(function, access, LLVMIsALoadInst(access) ? "ts.loaded" : "ts.stored", address,
           ts_ir_size(function->program->module, ts_ir_accessed_type(access)),
           ts_values_node(function->program, access));
}

/* For memory that the call reads, and that its time follows. */
static guint32 new_steering_node(TsLowering *program, LLVMValueRef call)
{
    TsImageFlow flow = {ts_values_new_node(program), ts_values_site(program, call), TS_FLOW_ARGUMENT};
    ts_image_add(program->image, TS_TABLE_FLOWS, &flow);
    return flow.from;
}

static void report_counts(TsLoweredFunction *function, LLVMValueRef call)
{
    const char *name = ts_ir_name(ts_ir_callee(call)) + strlen("MPI_");
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        if (g_ascii_strcasecmp(name + (*name == 'I'), counts[i].name) == 0 &&
            counts[i].argument < LLVMGetNumArgOperands(call))
            report(function, call, counts[i].is_for_each_rank ? "ts.counts" : "ts.loaded",
                   LLVMGetOperand(call, counts[i].argument), sizeof(int),
                   new_steering_node(function->program, call));
}

static void report_sort(TsLoweredFunction *function, LLVMValueRef call)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
    LLVMValueRef count = LLVMBuildIntCast2(builder, LLVMGetOperand(call, 1), LLVMInt64Type(), FALSE, ""),
                 size = LLVMBuildIntCast2(builder, LLVMGetOperand(call, 2), LLVMInt64Type(), FALSE, "");
    report_bytes(function, call, "ts.loaded", LLVMGetOperand(call, 0), LLVMBuildMul(builder, count, size, ""),
                 new_steering_node(function->program, call));
}

/* The host copies a structure that is passed by value unseen. On the MPE, all of the copy is as any part of
 * the original is. */
static void report_structures(TsLoweredFunction *function, LLVMValueRef call)
{
    TsLowering *program = function->program;
    LLVMValueRef callee = ts_ir_callee(call);
    for (unsigned i = 0; i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); i++) {
        if (ts_values_copied_type(callee, i) == NULL)
            continue;
        report(function, call, function->slave ? "ts.structure" : "ts.loaded", LLVMGetOperand(call, i),
               ts_ir_size(program->module, ts_values_copied_type(callee, i)),
               ts_values_node(program, LLVMGetParam(callee, i)));
    }
}

static void report_call(TsLoweredFunction *function, LLVMValueRef call)
{
    if (!LLVMIsDeclaration(ts_ir_callee(call))) {
        report_structures(function, call);
        return;
    }
    if (function->slave)
        return;
    if (ts_ir_calls(call, "MPI_"))
        report_counts(function, call);
    if (ts_ir_calls(call, "qsort") && LLVMGetNumArgOperands(call) > 2)
        report_sort(function, call);
    ts_library_watch_call(function, call);
}

/* Its place on the stack may have held an uncomputed value, and a library may now fill it. */
static void report_birth(TsLoweredFunction *function, LLVMValueRef before, LLVMValueRef variable)
{
    if (LLVMIsAAllocaInst(variable) && !ts_values_is_plain_local(variable))
        report(function, before, "ts.stored", variable,
               ts_ir_size(function->program->module, LLVMGetAllocatedType(variable)), 0);
}

/* A call between the variables of the first block would part them, and the later ones would be made each
 * time. */
static LLVMValueRef first_after_variables(const TsLoweredFunction *function, guint index)
{
    while (LLVMIsAAllocaInst(function->instructions->pdata[index]))
        index++;
    return function->instructions->pdata[index];
}

void ts_add_watches(TsLoweredFunction *function)
{
    for (unsigned i = 0; !function->slave && i < LLVMCountParams(function->ir); i++)
        if (ts_values_copied_type(function->ir, i) != NULL)
            report(function, function->body, "ts.stored", LLVMGetParam(function->ir, i),
                   ts_ir_size(function->program->module, ts_values_copied_type(function->ir, i)), 0);
    for (guint i = 0; i < function->instructions->len; i++) {
        LLVMValueRef instruction = function->instructions->pdata[i];
        if (ts_ir_callee(instruction) != NULL)
            report_call(function, instruction);
        if (function->slave)
            continue;
        if (ts_ir_address(instruction) != NULL)
            report_access(function, instruction);
        else if (LLVMIsAAllocaInst(instruction))
            report_birth(function, first_after_variables(function, i), instruction);
        else if (ts_ir_calls(instruction, "llvm.lifetime.start"))
            report_birth(function, LLVMGetNextInstruction(instruction),
                         ts_ir_base(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1)));
    }
}

void ts_shorten_moves(TsLoweredFunction *function)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function->ir);
    for (guint i = 0; !function->slave && i < instructions->len; i++) {
        LLVMValueRef move = instructions->pdata[i];
        if (!LLVMIsAMemIntrinsic(move))
            continue;
        LLVMValueRef bytes = LLVMGetOperand(move, 2), arguments[] = {LLVMGetOperand(move, 0), bytes};
        if (LLVMIsAConstantInt(bytes) && LLVMConstIntGetZExtValue(bytes) < LEAST_SHORTENED_BYTES)
            continue;
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(move);
        LLVMSetOperand(move, 2,
                       ts_lowering_call(function->program, builder, function->processor, "ts.moved",
                                        LLVMTypeOf(bytes), arguments, 2));
        for (unsigned parameter = 1; parameter <= 2; parameter++)
            LLVMRemoveCallSiteEnumAttribute(
                move, parameter,
                LLVMGetEnumAttributeKindForName("dereferenceable", strlen("dereferenceable")));
    }
}
