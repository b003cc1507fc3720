/* After Braun et al., Simple and Efficient Construction of Static Single Assignment Form, 2013: a block that
 * reads a variable before it sets it gets a phi, whose operands are looked up when all blocks are known.
 * LLVM's own pass for this takes a whole module, and would also optimise the C around an inline statement. */
#include "compiler/assembly/variables.h"

#include "compiler/assembly/written.h"

typedef struct {
    LLVMValueRef ir;
    int variable;
} Phi;

struct TsAsmVariables {
    int count;
    GHashTable *values; /* from a block to an array of each variable's latest, or NULL */
    GArray *phis;
};

TsAsmVariables *ts_asm_variables_new(int count)
{
    TsAsmVariables *variables = g_new(TsAsmVariables, 1);
    *variables = (TsAsmVariables){.count = count,
                                  .values = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  .phis = g_array_new(FALSE, FALSE, sizeof(Phi))};
    return variables;
}

void ts_asm_variables_free(TsAsmVariables *variables)
{
    g_hash_table_unref(variables->values);
    g_array_unref(variables->phis);
    g_free(variables);
}

static LLVMValueRef *values_in(TsAsmVariables *variables, LLVMBasicBlockRef block)
{
    if (!g_hash_table_contains(variables->values, block))
        g_hash_table_insert(variables->values, block, g_new0(LLVMValueRef, variables->count));
    return g_hash_table_lookup(variables->values, block);
}

LLVMValueRef ts_asm_variable_get(TsAsmVariables *variables, LLVMBasicBlockRef block, int variable,
                                 LLVMTypeRef type)
{
    LLVMValueRef *values = values_in(variables, block), first = LLVMGetFirstInstruction(block);
    if (values[variable] != NULL)
        return values[variable];
    g_auto(LLVMBuilderRef) builder = first != NULL ? ts_ir_builder_before(first) : LLVMCreateBuilder();
    if (first == NULL)
        LLVMPositionBuilderAtEnd(builder, block);
    Phi phi = {.ir = LLVMBuildPhi(builder, type, ""), .variable = variable};
    ts_written_set(phi.ir);
    g_array_append_val(variables->phis, phi);
    return values[variable] = phi.ir;
}

void ts_asm_variable_set(TsAsmVariables *variables, LLVMBasicBlockRef block, int variable, LLVMValueRef value)
{
    values_in(variables, block)[variable] = value;
}

static void complete(TsAsmVariables *variables, Phi phi)
{
    TS_FOR_USES (use, LLVMBasicBlockAsValue(LLVMGetInstructionParent(phi.ir))) {
        if (!LLVMIsATerminatorInst(LLVMGetUser(use)))
            continue;
        LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
        LLVMValueRef value = ts_asm_variable_get(variables, from, phi.variable, LLVMTypeOf(phi.ir));
        LLVMAddIncoming(phi.ir, &value, &from, 1);
    }
}

/* What a phi always is, or NULL if it does choose. */
static LLVMValueRef only_value(LLVMValueRef phi)
{
    LLVMValueRef only = NULL;
    for (unsigned way = 0; way < LLVMCountIncoming(phi); way++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, way);
        if (value == phi || value == only)
            continue;
        if (only != NULL)
            return NULL;
        only = value;
    }
    return only != NULL ? only : LLVMConstNull(LLVMTypeOf(phi));
}

static gboolean only_computes(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && ts_is_written(value) && !LLVMIsACallInst(value) &&
           !LLVMIsATerminatorInst(value) && !LLVMIsAAllocaInst(value) && ts_ir_address(value) == NULL;
}

/* Phis may feed only each other, so what is used is found from what has an effect. */
static void drop_unused(LLVMValueRef function)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function), work = g_ptr_array_new();
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < instructions->len; i++)
        if (!only_computes(instructions->pdata[i]))
            g_ptr_array_add(work, instructions->pdata[i]);
    for (guint i = 0; i < work->len; i++) {
        for (int index = 0; index < LLVMGetNumOperands(work->pdata[i]); index++) {
            LLVMValueRef operand = LLVMGetOperand(work->pdata[i], index);
            if (only_computes(operand) && g_hash_table_add(used, operand))
                g_ptr_array_add(work, operand);
        }
    }
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        if (only_computes(instruction) && !g_hash_table_contains(used, instruction))
            ts_ir_replace(instruction, LLVMGetUndef(LLVMTypeOf(instruction)));
    }
}

void ts_asm_variables_finish(TsAsmVariables *variables, LLVMValueRef function)
{
    GArray *phis = variables->phis;
    for (guint i = 0; i < phis->len; i++)
        complete(variables, g_array_index(phis, Phi, i));
    for (guint before = 0; before != phis->len;) {
        before = phis->len;
        for (guint i = phis->len; i-- > 0;) {
            LLVMValueRef phi = g_array_index(phis, Phi, i).ir, only = only_value(phi);
            if (only == NULL)
                continue;
            ts_ir_replace(phi, only);
            g_array_remove_index_fast(phis, i);
        }
    }
    drop_unused(function);
}
