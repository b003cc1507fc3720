/* What a debugger needs to show a slave function's variables.
 *
 * They lie in the LDM, and the host's code keeps their addresses only as long as it needs them. So each
 * address is also stored in the host's frame, and the variable is described as lying where that points. Debug
 * information gives a global one address, and a __thread_local one has 64. So it is also declared as a local
 * of each slave function, at its offset in the LDM of the CPE that runs the function.
 *
 * LLVM's C interface can rewrite a declaration only as a call of llvm.dbg.declare, which LLVM 21 has dropped.
 */
#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <string.h>

#include "compiler/assembly/written.h"
#include "compiler/passes.h"

/* Of DWARF 4, sections 7.7.1 and 7.8. */
enum {
    DW_OP_deref = 0x06,
    DW_OP_plus_uconst = 0x23,
    DW_ATE_signed = 0x05,
};

/* Operands of LLVM's DIVariable and DISubprogram, which its C interface has no calls to read. */
enum {
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    SUBPROGRAM_UNIT = 5,
};

typedef struct {
    const TsLoweredFunction *function;
    LLVMMetadataRef subprogram;
    LLVMDIBuilderRef debug;
    GHashTable *names; /* that its outermost scope has so far */
} Describer;

static LLVMValueRef as_value(LLVMMetadataRef node)
{
    return LLVMMetadataAsValue(LLVMGetGlobalContext(), node);
}

static LLVMMetadataRef operand_of(LLVMMetadataRef node, unsigned index)
{
    return LLVMValueAsMetadata(LLVMGetOperand(as_value(node), index));
}

static char *name_of(LLVMMetadataRef variable)
{
    unsigned length = 0;
    LLVMValueRef name = LLVMGetOperand(as_value(variable), VARIABLE_NAME);
    const char *text = name != NULL ? LLVMGetMDString(name, &length) : "";
    return g_strndup(text, length);
}

/* Declares that a variable lies `offset` bytes after where `address`, an instruction, points. */
static void declare(const Describer *describer, LLVMValueRef address, guint64 offset,
                    LLVMMetadataRef variable)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(describer->function->ir);
    g_auto(LLVMBuilderRef) first = ts_ir_builder_before(LLVMGetFirstInstruction(entry));
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(LLVMGetNextInstruction(address));
    LLVMValueRef slot = LLVMBuildAlloca(first, LLVMTypeOf(address), "");
    LLVMBuildStore(builder, address, slot);
    uint64_t steps[] = {DW_OP_deref, DW_OP_plus_uconst, offset};
    LLVMValueRef arguments[] = {
        as_value(LLVMValueAsMetadata(slot)), as_value(variable),
        as_value(LLVMDIBuilderCreateExpression(describer->debug, steps, G_N_ELEMENTS(steps)))};
    LLVMSetCurrentDebugLocation2(builder,
                                 LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), 0, 0,
                                                                  LLVMDIVariableGetScope(variable), NULL));
    ts_ir_call(builder, "llvm.dbg.declare", LLVMVoidType(), arguments, G_N_ELEMENTS(arguments));
}

static void describe_locals(const Describer *describer)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(describer->function->ir);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i];
        if (!ts_ir_calls(call, "llvm.dbg.declare") ||
            LLVMDILocationGetInlinedAt(LLVMInstructionGetDebugLoc(call)) != NULL)
            continue;
        LLVMValueRef wrapped = LLVMGetOperand(call, 0);
        LLVMValueRef address = LLVMGetNumOperands(wrapped) == 1 ? LLVMGetOperand(wrapped, 0) : NULL;
        LLVMMetadataRef variable = LLVMValueAsMetadata(LLVMGetOperand(call, 1));
        if (LLVMDIVariableGetScope(variable) == describer->subprogram)
            g_hash_table_add(describer->names, name_of(variable));
        if (LLVMIsAInstruction(address)) {
            declare(describer, address, 0, variable);
            LLVMInstructionEraseFromParent(call);
        }
    }
}

/* NULL for a global that has no debug information, such as _MYID. */
static LLVMMetadataRef description_of(LLVMValueRef global)
{
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef variable = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == LLVMGetMDKindID("dbg", strlen("dbg")))
            variable =
                LLVMDIGlobalVariableExpressionGetVariable(LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}

/* Those that the function or its file defines, or else those of other files and of the LDM's header. */
static void describe_globals(const Describer *describer, gboolean own)
{
    const TsLowering *program = describer->function->program;
    LLVMMetadataRef subprogram = describer->subprogram;
    TS_FOR_GLOBALS (global, program->module) {
        guint row = GPOINTER_TO_UINT(g_hash_table_lookup(program->placed, global));
        if (row == 0)
            continue;
        const TsImageVariable *placed =
            TS_IMAGE_ROW(program->image, TS_TABLE_VARIABLES, TsImageVariable, row - 1);
        LLVMMetadataRef variable = description_of(global);
        LLVMMetadataRef scope = variable != NULL ? LLVMDIVariableGetScope(variable) : NULL;
        gboolean is_own = scope == subprogram || scope == operand_of(subprogram, SUBPROGRAM_UNIT);
        if (!ts_variable_is_in_ldm(placed) || is_own != own ||
            (variable == NULL && placed->offset >= sizeof(TsLdmHeader)))
            continue;
        char *name = variable != NULL ? name_of(variable) : g_strdup(ts_ir_name(global));
        if (!g_hash_table_add(describer->names, name))
            continue;
        LLVMMetadataRef type =
            variable != NULL ? operand_of(variable, VARIABLE_TYPE)
                             : LLVMDIBuilderCreateBasicType(describer->debug, "int", strlen("int"),
                                                            8 * placed->bytes, DW_ATE_signed, LLVMDIFlagZero);
        declare(describer, describer->function->ldm, placed->offset,
                LLVMDIBuilderCreateAutoVariable(describer->debug, subprogram, name, strlen(name),
                                                LLVMDIScopeGetFile(subprogram), 0, type, FALSE,
                                                LLVMDIFlagZero, 0));
    }
}

void ts_describe_ldm(const TsLoweredFunction *function)
{
    LLVMModuleRef module = function->program->module;
    if (LLVM_VERSION_MAJOR > 20 || !function->slave || LLVMGetSubprogram(function->ir) == NULL ||
        ts_written_label(function->ir) != NULL)
        return;
#if LLVM_VERSION_MAJOR == 19 || LLVM_VERSION_MAJOR == 20
    LLVMSetIsNewDbgInfoFormat(module, FALSE);
#endif
    /* What comes before the body has no line, so that a breakpoint on the function finds the addresses set.
     */
    for (LLVMValueRef step = function->body; step != NULL; step = LLVMGetPreviousInstruction(step))
        LLVMInstructionSetDebugLoc(step, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Describer describer = {function, LLVMGetSubprogram(function->ir), LLVMCreateDIBuilder(module),
                                 names};
    describe_locals(&describer);
    describe_globals(&describer, TRUE);
    describe_globals(&describer, FALSE);
    LLVMDisposeDIBuilder(describer.debug);
#if LLVM_VERSION_MAJOR == 19 || LLVM_VERSION_MAJOR == 20
    LLVMSetIsNewDbgInfoFormat(module, TRUE);
#endif
}
