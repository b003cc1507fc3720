/* A variable of a CPE's own, whose address goes nowhere, can be changed only by that CPE, or by the MPE
 * through h2ldm; and a CPE waits for the MPE in a spin. */
#include "compiler/volatiles.h"

#include <string.h>

/* The global of an annotation is its first field. Only the variables that each CPE has a copy of have one. */
static gboolean is_annotation(LLVMValueRef constant)
{
    LLVMValueRef list = LLVMIsAConstantStruct(constant) ? ts_ir_only_user(constant) : NULL;
    LLVMValueRef holder = list != NULL ? ts_ir_only_user(list) : NULL;
    return holder != NULL && LLVMIsAGlobalVariable(holder) &&
           g_str_equal(ts_ir_name(holder), "llvm.global.annotations");
}

/* Also sets `is_annotated` if it comes upon an annotation. */
static gboolean escapes(LLVMValueRef pointer, gboolean *is_annotated)
{
    TS_FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (ts_ir_opcode(user) == LLVMBitCast || ts_ir_opcode(user) == LLVMGetElementPtr) {
            if (escapes(user, is_annotated))
                return TRUE;
        } else if (is_annotation(user)) {
            if (g_str_equal(ts_ir_string(LLVMGetOperand(user, 1)), "shared"))
                return TRUE;
            *is_annotated = TRUE;
        } else if (LLVMIsAStoreInst(user)) {
            if (LLVMGetOperand(user, 0) == pointer)
                return TRUE;
        } else if (!LLVMIsALoadInst(user) && !ts_ir_calls(user, "ts.poll") &&
                   !ts_ir_calls(user, "llvm.lifetime.")) {
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean is_in_spin(const TsFlow *flow, LLVMValueRef access)
{
    const TsFlowBlock *block = ts_flow_block(flow, LLVMGetInstructionParent(access));
    for (guint i = 0; i < flow->blocks->len; i++) {
        const TsFlowBlock *header = flow->blocks->pdata[i];
        if (header->loop != NULL && g_ptr_array_find(header->loop, block, NULL) &&
            ts_flow_spin(flow, header) != TS_SPIN_NONE)
            return TRUE;
    }
    return FALSE;
}

gboolean ts_poll_may_signal(const TsFlow *flow, LLVMValueRef access)
{
    LLVMValueRef variable = ts_ir_base(ts_ir_address(access));
    gboolean is_annotated = FALSE;
    if (LLVMIsAAllocaInst(variable))
        return escapes(variable, &is_annotated);
    if (!LLVMIsAGlobalVariable(variable) || escapes(variable, &is_annotated) || !is_annotated)
        return TRUE;
    return LLVMIsAStoreInst(access) || is_in_spin(flow, access);
}

void ts_poll_let_memory_pass(LLVMValueRef poll)
{
    /* LLVM 16 merged the first into the second. Its value has two bits, to read and to write, for each kind
     * of memory, and the second kind is the one that the program cannot reach. */
    static const struct {
        const char *name;
        guint64 value;
    } attributes[] = {{"inaccessiblememonly"}, {"memory", 3 << 2}, {"nounwind"}, {"willreturn"}};
    for (gsize i = 0; i < G_N_ELEMENTS(attributes); i++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(attributes[i].name, strlen(attributes[i].name));
        if (kind != 0)
            LLVMAddCallSiteAttribute(
                poll, LLVMAttributeFunctionIndex,
                LLVMCreateEnumAttribute(LLVMGetGlobalContext(), kind, attributes[i].value));
    }
}
