/* From clang's raw IR for one source file to code of the shape that sw5cc would make.
 *
 * LLVM's own pipeline runs with no target, so the host leaves no mark on the code. It neither vectorises nor
 * unrolls by itself. That is asked of it loop by loop, as Open64, which sw5cc is, does: from -O2 a short
 * inner loop is unrolled by four, and with -O3 -msimd one that walks plain arrays is first vectorised for
 * the machine's lanes. */
#include "compiler/optimise.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "athread/image.h"
#include "compiler/aliases.h"
#include "compiler/assembly/functions.h"
#include "compiler/assembly/inline.h"
#include "compiler/exposed.h"
#include "compiler/flow.h"
#include "compiler/intents.h"
#include "compiler/linear.h"
#include "compiler/remote-addresses.h"
#include "compiler/shuffles.h"
#include "compiler/sums.h"
#include "compiler/volatiles.h"

#define UNROLL_COUNT 4
#define MOST_UNROLLED_OPERATIONS 32 /* in the body of a loop */
#define MOST_INLINED_FRAME_BYTES 1024

/* ---- Before optimising ---- */

static LLVMTypeRef innermost_type(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return type;
}

/* sw5cc aligns arrays for vector loads, and programs count on it. */
static void align_array(gsize alignment, LLVMModuleRef module, LLVMValueRef variable, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && ts_ir_size(module, type) >= TS_LEAST_VECTOR_BYTES)
        LLVMSetAlignment(variable, MAX(LLVMGetAlignment(variable), alignment));
}

/* Programs set only some fields of a descriptor, and count on zeros in the others. */
static void clear_descriptors(LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    if (innermost_type(type) != LLVMVectorType(LLVMInt32Type(), 4))
        return;
    LLVMValueRef place = variable;
    while (LLVMIsAAllocaInst(place))
        place = LLVMGetNextInstruction(place);
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(place);
    LLVMBuildStore(builder, LLVMConstNull(type), variable);
}

static void prepare_frame(const TsMachine *machine, LLVMModuleRef module, LLVMValueRef function,
                          gboolean slave)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
    guint64 frame_bytes = 0;
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        if (LLVMIsAAllocaInst(instruction)) {
            frame_bytes += ts_ir_size(module, LLVMGetAllocatedType(instruction));
            align_array(ts_ldm_alignment(machine), module, instruction, LLVMGetAllocatedType(instruction));
            clear_descriptors(instruction);
        } else if (slave && ts_ir_calls(instruction, "llvm.lifetime.")) {
            /* The mark has the line of the declaration. Left in, it would undo the zeros. */
            LLVMValueRef variable = LLVMIsAAllocaInst(ts_ir_base(LLVMGetOperand(instruction, 1)));
            if (variable != NULL && ts_ir_calls(instruction, "llvm.lifetime.start"))
                LLVMInstructionSetDebugLoc(variable, LLVMInstructionGetDebugLoc(instruction));
            LLVMInstructionEraseFromParent(instruction);
        }
    }
    /* Inlined, the buffers of kernels that run one after another would need the LDM all at once. */
    if (slave && frame_bytes > MOST_INLINED_FRAME_BYTES && !ts_ir_has_attribute(function, "alwaysinline"))
        ts_ir_set_attribute(function, "noinline", TRUE);
}

/* The array, if an access is to a local one that could be taken for a vector. */
static LLVMValueRef short_array_of(const TsMachine *machine, LLVMValueRef access)
{
    LLVMValueRef address = ts_ir_address(access);
    LLVMValueRef base = address != NULL ? LLVMIsAAllocaInst(ts_ir_base(address)) : NULL;
    if (base == NULL || !ts_ir_is_floating(ts_ir_accessed_type(access)))
        return NULL;
    LLVMTypeRef type = LLVMGetAllocatedType(base);
    gboolean is_short = LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
                        !ts_ir_is_vector(innermost_type(type)) &&
                        ts_ir_size(ts_ir_module_of(access), type) <= ts_ldm_alignment(machine);
    return is_short ? base : NULL;
}

/* Programs reach a vector's lanes by storing it to an array. To sw5cc the store is an intrinsic, which it
 * cannot see through, so the values do travel through the LDM. Volatile accesses keep LLVM from knowing
 * better. */
static void keep_stored_vectors(const TsMachine *machine, LLVMValueRef function)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < instructions->len; i++)
        if (short_array_of(machine, instructions->pdata[i]) != NULL &&
            ts_ir_is_vector(ts_ir_accessed_type(instructions->pdata[i])))
            g_hash_table_add(arrays, short_array_of(machine, instructions->pdata[i]));
    for (guint i = 0; i < instructions->len; i++)
        if (g_hash_table_contains(arrays, short_array_of(machine, instructions->pdata[i])))
            LLVMSetVolatile(instructions->pdata[i], TRUE);
}

/* sw5cc reloads the word that an empty loop waits for, even if it is not volatile. */
static void reload_in_spins(LLVMValueRef function)
{
    g_autoptr(TsFlow) flow = ts_flow_new(function);
    for (guint i = 0; i < flow->blocks->len; i++) {
        const TsFlowBlock *header = flow->blocks->pdata[i];
        if (ts_flow_spin(flow, header) != TS_SPIN_PURE)
            continue;
        for (guint j = 0; j < header->loop->len; j++)
            TS_FOR_INSTRUCTIONS (instruction, ((TsFlowBlock *)header->loop->pdata[j])->ir)
                if (LLVMIsALoadInst(instruction))
                    LLVMSetVolatile(instruction, TRUE);
    }
}

/* A volatile access is where a program meets what others have done. The call before it lets their time pass,
 * and keeps the reads of a buffer behind the wait for it. */
static void mark_polls(const TsMachine *machine, LLVMValueRef function)
{
    g_autoptr(TsFlow) flow = ts_flow_new(function);
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef access = instructions->pdata[i], address = ts_ir_address(access);
        if (address == NULL || !LLVMGetVolatile(access) || short_array_of(machine, access) != NULL)
            continue;
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(access);
        LLVMValueRef arguments[] = {LLVMBuildPointerCast(builder, address, ts_ir_pointer_type(), ""),
                                    ts_ir_int32(LLVMIsAStoreInst(access) != NULL)};
        LLVMValueRef poll = ts_ir_call(builder, "ts.poll", LLVMVoidType(), arguments, 2);
        if (!ts_poll_may_signal(flow, access))
            ts_poll_let_memory_pass(poll);
    }
}

/* ---- Loops ---- */

static gboolean calls_function(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && !ts_ir_calls(instruction, TS_INSTRUCTION_PREFIX) &&
           (!ts_ir_calls(instruction, "llvm.") || LLVMIsAMemIntrinsic(instruction));
}

/* A store must meet the loop's other accesses only at the same element: sw5cc adds no test for overlap. */
static gboolean stands_alone(LLVMValueRef store, LLVMBasicBlockRef loop)
{
    TsLinear own = ts_linear_of(ts_ir_address(store), loop);
    TS_FOR_INSTRUCTIONS (other, loop) {
        if (ts_ir_address(other) == NULL || ts_accesses_are_apart(store, other) ||
            ts_aliases_assumed_apart(store, other))
            continue;
        TsLinear theirs = ts_linear_of(ts_ir_address(other), loop);
        if (!ts_linear_parallel(&own, &theirs) || own.constant != theirs.constant)
            return FALSE;
    }
    return TRUE;
}

/* The rounds that one vector instruction can do: the fewest lanes among the arrays that the loop walks. 0 if
 * it cannot be vectorised. */
static unsigned vector_lanes(const TsMachine *machine, LLVMBasicBlockRef loop, gboolean reorders_sums)
{
    gboolean slave = ts_ir_is_slave(LLVMGetBasicBlockParent(loop));
    unsigned lanes = 0;
    TS_FOR_INSTRUCTIONS (instruction, loop) {
        LLVMTypeRef type = LLVMTypeOf(instruction);
        if (calls_function(instruction) || ts_ir_is_vector(type))
            return 0;
        if (LLVMIsAPHINode(instruction) && ts_ir_is_floating(type) && !reorders_sums)
            return 0;
        if (ts_ir_address(instruction) == NULL)
            continue;
        type = ts_ir_accessed_type(instruction);
        gint64 stride = ts_stride_of(ts_ir_address(instruction), loop);
        if (!ts_ir_is_floating(type) || ts_ir_is_vector(type) || LLVMGetVolatile(instruction) ||
            stride != (gint64)ts_ir_size(ts_ir_module_of(instruction), type))
            return 0;
        if (LLVMIsAStoreInst(instruction) && !stands_alone(instruction, loop))
            return 0;
        if (lanes == 0 || ts_ir_lanes(machine, slave, type) < lanes)
            lanes = ts_ir_lanes(machine, slave, type);
    }
    return lanes;
}

static gboolean has_hint(LLVMBasicBlockRef loop, const char *name)
{
    LLVMValueRef hints =
        LLVMGetMetadata(LLVMGetBasicBlockTerminator(loop), LLVMGetMDKindID("llvm.loop", strlen("llvm.loop")));
    for (int i = 1; hints != NULL && i < LLVMGetNumOperands(hints); i++) {
        LLVMValueRef hint = LLVMGetOperand(hints, i);
        LLVMValueRef first = hint != NULL && LLVMGetNumOperands(hint) > 0 ? LLVMGetOperand(hint, 0) : NULL;
        unsigned length;
        const char *text = first != NULL ? LLVMGetMDString(first, &length) : NULL;
        if (text != NULL && length == strlen(name) && strncmp(text, name, length) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_unrollable(LLVMBasicBlockRef loop)
{
    int operations = 0;
    gboolean has_vectors = FALSE;
    TS_FOR_INSTRUCTIONS (instruction, loop) {
        if (calls_function(instruction))
            return FALSE;
        has_vectors |= ts_ir_is_vector(LLVMTypeOf(instruction));
        /* Notes for a debugger are instructions only before LLVM 19. */
        operations += !LLVMIsAPHINode(instruction) && !LLVMIsADbgInfoIntrinsic(instruction) &&
                      !LLVMIsACastInst(instruction) && !LLVMIsAGetElementPtrInst(instruction);
    }
    gboolean is_remainder = has_hint(loop, "llvm.loop.isvectorized") && !has_vectors;
    return operations <= MOST_UNROLLED_OPERATIONS && !is_remainder &&
           !has_hint(loop, "llvm.loop.unroll.disable");
}

static LLVMMetadataRef hint_of(const char *name, LLVMValueRef value)
{
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(LLVMGetGlobalContext(), name, strlen(name)),
                                LLVMValueAsMetadata(value)};
    return LLVMMDNodeInContext2(LLVMGetGlobalContext(), fields, G_N_ELEMENTS(fields));
}

/* A loop's list of hints begins with itself. */
static void set_hints(LLVMBasicBlockRef loop, LLVMMetadataRef first, LLVMMetadataRef second)
{
    LLVMContextRef context = LLVMGetGlobalContext();
    LLVMMetadataRef fields[] = {LLVMTemporaryMDNode(context, NULL, 0), first, second};
    LLVMMetadataRef hints = LLVMMDNodeInContext2(context, fields, second != NULL ? 3 : 2);
    LLVMMetadataReplaceAllUsesWith(fields[0], hints);
    LLVMSetMetadata(LLVMGetBasicBlockTerminator(loop), LLVMGetMDKindID("llvm.loop", strlen("llvm.loop")),
                    LLVMMetadataAsValue(context, hints));
}

/* The loops of one block that end by a count. */
static GPtrArray *counted_loops(LLVMModuleRef module)
{
    GPtrArray *loops = g_ptr_array_new();
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(TsFlow) flow = ts_flow_new(function);
        for (guint i = 0; i < flow->blocks->len; i++) {
            const TsFlowBlock *block = flow->blocks->pdata[i];
            if (ts_block_is_loop(block) && ts_loop_is_counted(block->ir))
                g_ptr_array_add(loops, block->ir);
        }
    }
    return loops;
}

static void vectorise(const TsMachine *machine, LLVMModuleRef module, gboolean reorders_sums)
{
    g_autoptr(GPtrArray) loops = counted_loops(module);
    for (guint i = 0; i < loops->len; i++) {
        unsigned lanes = vector_lanes(machine, loops->pdata[i], reorders_sums);
        if (lanes > 1)
            set_hints(loops->pdata[i],
                      hint_of("llvm.loop.vectorize.enable", LLVMConstInt(LLVMInt1Type(), 1, FALSE)),
                      hint_of("llvm.loop.vectorize.width", ts_ir_int32(lanes)));
    }
    ts_ir_run_passes(
        module,
        "function(loop-vectorize<interleave-forced-only;vectorize-forced-only>,instcombine,simplifycfg)");
}

/* The rounds of a loop that counts from one constant to another, or 0. */
static gint64 constant_rounds(LLVMBasicBlockRef loop)
{
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop));
    TsLinear count = ts_linear_of(LLVMGetOperand(test, 0), loop),
             end = ts_linear_of(LLVMGetOperand(test, 1), loop);
    gint64 stride = ts_stride_of(LLVMGetOperand(test, 0), loop);
    LLVMValueRef phi =
        count.count == 1 && count.terms[0].factor == 1 ? LLVMIsAPHINode(count.terms[0].value) : NULL;
    if (phi == NULL || LLVMCountIncoming(phi) != 2 || end.count != 0 || stride == 0 ||
        stride == TS_STRIDE_UNKNOWN)
        return 0;
    TsLinear start = ts_linear_of(LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 0) == loop), loop);
    gboolean stops_at_end =
        LLVMGetICmpPredicate(test) == LLVMIntEQ || LLVMGetICmpPredicate(test) == LLVMIntNE;
    return start.count == 0 && stops_at_end ? (end.constant - start.constant - count.constant) / stride + 1
                                            : 0;
}

/* LLVM leaves a known count of rounds in mid-loop, and not by a second loop. On the MPE a loop is worth more
 * as one block, whose misses can be priced together. */
static int copies_of(LLVMBasicBlockRef loop, gboolean slave)
{
    gint64 rounds = slave ? 0 : constant_rounds(loop);
    int copies = UNROLL_COUNT;
    while (rounds > UNROLL_COUNT && rounds % copies != 0)
        copies--;
    return copies;
}

static void unroll(LLVMModuleRef module, gboolean slave)
{
    g_autoptr(GPtrArray) loops = counted_loops(module);
    for (guint i = 0; i < loops->len; i++)
        if (is_unrollable(loops->pdata[i]))
            set_hints(loops->pdata[i],
                      hint_of("llvm.loop.unroll.count", ts_ir_int32(copies_of(loops->pdata[i], slave))),
                      NULL);
    ts_ir_run_passes(module, "function(loop-unroll,instcombine,simplifycfg,loop-mssa(licm),early-cse)");
}

/* ---- Names ---- */

static void add_slave_prefix(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    TS_FOR_FUNCTIONS (function, module) {
        const char *name = ts_ir_name(function);
        if (g_str_has_prefix(name, "llvm.") || g_str_has_prefix(name, "ts.") ||
            g_str_has_prefix(name, TS_SLAVE_PREFIX))
            continue;
        g_autofree char *prefixed = g_strconcat(TS_SLAVE_PREFIX, name, NULL);
        LLVMValueRef twin = LLVMGetNamedFunction(module, prefixed);
        if (twin != NULL && LLVMIsDeclaration(function)) {
            LLVMReplaceAllUsesWith(function, LLVMConstPointerCast(twin, LLVMTypeOf(function)));
            g_ptr_array_add(merged, function);
            continue;
        }
        if (twin != NULL && LLVMIsDeclaration(twin)) {
            LLVMReplaceAllUsesWith(twin, LLVMConstPointerCast(function, LLVMTypeOf(twin)));
            LLVMDeleteFunction(twin);
        }
        ts_ir_rename(function, prefixed);
    }
    for (guint i = 0; i < merged->len; i++)
        LLVMDeleteFunction(merged->pdata[i]);
}

static void prepare_function(const TsMachine *machine, LLVMModuleRef module, LLVMValueRef function,
                             gboolean slave)
{
    if (LLVMIsDeclaration(function))
        return;
    /* A bare "inline" in a header defines the function in every file that includes it. */
    if (ts_ir_has_attribute(function, "inlinehint") && LLVMGetLinkage(function) == LLVMExternalLinkage)
        LLVMSetLinkage(function, LLVMWeakODRLinkage);
    prepare_frame(machine, module, function, slave);
    if (!slave)
        return;
    LLVMAddTargetDependentFunctionAttr(function, TS_SLAVE_ATTRIBUTE, "");
    /* This keeps LLVM from making a load that the source does not, which --check would then report. */
    ts_ir_set_attribute(function, "sanitize_address", TRUE);
    keep_stored_vectors(machine, function);
}

static void note_assumptions(const TsCompilerOptions *options, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function))
        return;
    ts_aliases_set_rule(function, options->optimisation >= 2 ? options->alias_rule : TS_ALIAS_ANY);
    if (options->splits_sums && options->optimisation >= 2)
        LLVMAddTargetDependentFunctionAttr(function, TS_SPLITS_SUMS_ATTRIBUTE, "");
}

/* A pointer that has left a loop names its array there, so the rule is applied twice. */
static void shape_loops(const TsMachine *machine, LLVMModuleRef module, const TsCompilerOptions *options,
                        gboolean slave)
{
    for (int round = 0; round < 2; round++) {
        ts_aliases_declare(module);
        ts_ir_run_passes(
            module,
            "function(loop-mssa(licm),early-cse,loop(indvars,loop-deletion),instcombine,simplifycfg)");
    }
    if (options->optimisation == 3 && options->simd)
        vectorise(machine, module, options->reorders_sums);
    unroll(module, slave);
    ts_aliases_take_back(module);
}

/* Clang tests each complex product for NaN, and then calls a function that recovers infinities. The vendor's
 * compiler does not: the butterflies of an FFT's log take half the time that they would. */
static void keep_plain_product(LLVMModuleRef module, const char *recovery_name)
{
    LLVMValueRef recovery = LLVMGetNamedFunction(module, recovery_name);
    if (recovery == NULL)
        return;
    TS_FOR_USES (use, recovery) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsAInstruction(call))
            continue;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(call), before = LLVMGetPreviousBasicBlock(block);
        LLVMValueRef branch = before != NULL ? LLVMGetBasicBlockTerminator(before) : NULL;
        if (LLVMIsABranchInst(branch) && LLVMIsConditional(branch) && LLVMGetSuccessor(branch, 0) == block &&
            LLVMGetFCmpPredicate(LLVMGetCondition(branch)) == LLVMRealUNO)
            LLVMSetCondition(branch, LLVMConstNull(LLVMTypeOf(LLVMGetCondition(branch))));
    }
}

gboolean ts_optimise(LLVMModuleRef module, const TsCompilerOptions *options, const TsMachine *machine,
                     gboolean slave, GError **error)
{
    ts_shuffles_lower(module);
    if (!ts_asm_prepare_statements(module, slave, error))
        return FALSE;
    if (slave) {
        ts_intents_note(module);
        ts_asm_note_prototypes(module);
    }
    TS_FOR_GLOBALS (global, module)
        if (!LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global) &&
            !g_str_has_prefix(ts_ir_name(global), "llvm."))
            align_array(MAX(ts_ldm_alignment(machine), options->array_alignment), module, global,
                        LLVMGlobalGetValueType(global));
    TS_FOR_FUNCTIONS (function, module) {
        prepare_function(machine, module, function, slave);
        note_assumptions(options, function);
    }

    keep_plain_product(module, "__mulsc3");
    keep_plain_product(module, "__muldc3");

    /* At -O0, clang has marked all but the headers' intrinsics as not to be optimised. */
    ts_ir_run_passes(module, "function(sroa),always-inline,function(sroa,instsimplify,simplifycfg)");
    TS_FOR_FUNCTIONS (function, module) {
        reload_in_spins(function);
        mark_polls(machine, function);
    }
    if (slave && ts_has_pro_interface(machine)) {
        gboolean has_remote_addresses = ts_remote_addresses_tag(module);
        if (options->optimisation > 0)
            ts_exposed_mark(module, has_remote_addresses);
    }
    if (options->optimisation > 0)
        ts_ir_run_passes(module, options->optimisation == 1 ? "default<O1>" : "default<O2>");
    if (options->optimisation >= 2)
        shape_loops(machine, module, options, slave);
    ts_exposed_unmark(module);
    if (slave)
        add_slave_prefix(module);
    return TRUE;
}
