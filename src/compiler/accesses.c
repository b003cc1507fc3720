/* Has a function tell the runtime of the loads and stores that take time or need checking.
 *
 * On a CPE those are the accesses of main memory, and under --check all. One comparison tells: whether the
 * pointer that the address is derived from lies in the LDM. In a loop of one block the comparisons are made
 * once, before it, and the host's compiler then makes a copy of the loop that has no calls.
 *
 * On the MPE they are the accesses that may miss the cache. Each looks its line up in a table of the
 * runtime's, and calls only if it is not there; or its loop reports them all when it ends. */
#include "compiler/early-loads.h"
#include "compiler/intents.h"
#include "compiler/linear.h"
#include "compiler/origins.h"
#include "compiler/passes.h"
#include "compiler/signals.h"
#include "compiler/values.h"
#include "compiler/walks.h"

#define MOST_CACHED_FRAME_BYTES 1024 /* a local variable up to this size is taken to be in the cache */

typedef struct {
    LLVMValueRef instruction, address, base;
    LLVMValueRef bound; /* the pointer that tells --check which object is meant */
    guint32 site;
} Access;

static gboolean is_atomic(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

static gboolean is_in_ldm(const TsLoweredFunction *function, LLVMValueRef base)
{
    guint row = GPOINTER_TO_UINT(g_hash_table_lookup(function->program->placed, base));
    if (row == 0)
        return LLVMIsAAllocaInst(base) != NULL;
    return ts_variable_is_in_ldm(
        TS_IMAGE_ROW(function->program->image, TS_TABLE_VARIABLES, TsImageVariable, row - 1));
}

static TsSiteFlags choose_bound(const TsLoweredFunction *function, Access *access)
{
    const TsOrigin *origin = g_hash_table_lookup(function->program->origins, access->instruction);
    access->bound = access->base;
    if (origin == NULL)
        return 0;
    if (origin->variable != NULL)
        access->bound = origin->variable;
    else if (origin->may_precede)
        access->bound = access->address;
    return origin->variable != NULL || origin->is_start ? TS_SITE_EXACT_BASE : 0;
}

/* `flags` are those that the caller knows of. */
static Access describe(TsLoweredFunction *function, LLVMValueRef instruction, TsSiteFlags flags)
{
    gboolean atomic = is_atomic(instruction);
    Access access = {.instruction = instruction,
                     .address = atomic ? LLVMGetOperand(instruction, 0) : ts_ir_address(instruction)};
    access.base = ts_ir_base(access.address);
    LLVMTypeRef type = atomic ? LLVMTypeOf(LLVMGetOperand(instruction, 1)) : ts_ir_accessed_type(instruction);
    guint32 bytes = ts_ir_size(function->program->module, type);
    flags |= choose_bound(function, &access);
    if (function->slave && !atomic)
        flags |= ts_intents_at(function->program->intents, instruction, instruction);
    if (!LLVMIsALoadInst(instruction))
        flags |= TS_SITE_WRITES;
    if (atomic || LLVMGetVolatile(instruction))
        flags |= TS_SITE_VOLATILE;
    if (!atomic && ts_ir_is_vector(type) && LLVMGetAlignment(instruction) >= bytes)
        flags |= TS_SITE_ALIGNED;
    if (is_in_ldm(function, access.base))
        flags |= TS_SITE_KNOWN_BASE | TS_SITE_EXACT_BASE;
    access.site = ts_lowering_site(function->program, ts_ir_line(instruction), bytes, flags);
    return access;
}

/* ---- On a CPE ---- */

static LLVMValueRef needs_call(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef plain_bytes,
                               LLVMValueRef base)
{
    LLVMValueRef offset = ts_ir_int64(0);
    if (!is_in_ldm(function, base))
        offset = LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, base, LLVMInt64Type(), ""),
                              LLVMBuildPtrToInt(builder, function->ldm, LLVMInt64Type(), ""), "");
    return LLVMBuildFreeze(builder, LLVMBuildICmp(builder, LLVMIntUGE, offset, plain_bytes, ""), "");
}

static gboolean is_outside(LLVMValueRef value, const TsFlowBlock *block)
{
    return !LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != block->ir;
}

/* The Pro's runtime may have the bytes in a cache, and says where. */
static void follow_runtime(const TsLoweredFunction *function, LLVMBuilderRef builder, const Access *access,
                           LLVMValueRef has_called)
{
    LLVMValueRef reached =
        TS_LOAD_REGISTER(builder, function->processor, reached, LLVMTypeOf(access->address));
    LLVMSetOperand(access->instruction, LLVMIsAStoreInst(access->instruction) != NULL,
                   LLVMBuildSelect(builder, has_called, reached, access->address, ""));
}

/* `accesses` are those of one block. */
static void instrument_block(TsLoweredFunction *function, const TsFlowBlock *block, const Access *accesses,
                             guint count, LLVMValueRef plain_bytes)
{
    LLVMValueRef any = NULL;
    const TsFlowBlock *before = ts_loop_preheader(block);
    if (before != NULL) {
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(LLVMGetBasicBlockTerminator(before->ir));
        any = LLVMConstInt(LLVMInt1Type(), FALSE, FALSE);
        for (const Access *access = accesses; access < accesses + count; access++)
            if (is_outside(access->base, block))
                any = LLVMBuildOr(builder, needs_call(function, builder, plain_bytes, access->base), any, "");
        any = LLVMBuildFreeze(builder, any, ""); /* so that it stays one condition */
    }
    for (const Access *access = accesses; access < accesses + count; access++) {
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(access->instruction);
        LLVMValueRef condition = any != NULL && is_outside(access->base, block)
                                     ? any
                                     : needs_call(function, builder, plain_bytes, access->base);
        LLVMValueRef arguments[] = {access->address, access->bound,
                                    ts_ir_int32(ts_values_node(function->program, access->instruction))};
        ts_lowering_call_if(function, builder, condition, "ts.access", access->site, arguments, 3);
        if (ts_has_pro_interface(function->program->machine) && !is_in_ldm(function, access->base))
            follow_runtime(function, builder, access, condition);
    }
}

/* ---- On the MPE ---- */

static gboolean is_always_cached(const TsLoweredFunction *function, LLVMValueRef base)
{
    return LLVMIsAAllocaInst(base) && LLVMIsAConstant(LLVMGetOperand(base, 0)) &&
           ts_ir_size(function->program->module, LLVMGetAllocatedType(base)) <= MOST_CACHED_FRAME_BYTES;
}

/* Whether one of the block's earlier addresses stands for this one's line. In a loop that walks an array,
 * each comes to every line in turn. If none does, the address is added. */
static gboolean shares_line(const TsLoweredFunction *function, const Access *access, GArray *addresses)
{
    const gint64 line_bytes = 1 << TS_CACHE_LINE_SHIFT;
    const TsFlowBlock *block = ts_flow_block(function->flow, LLVMGetInstructionParent(access->instruction));
    if (block == NULL)
        return TRUE; /* it cannot be reached */
    TsLinear own = ts_linear_of(access->address, block->ir);
    gint64 stride = ts_block_is_loop(block) ? ts_stride_of(access->address, block->ir) : 0;
    gboolean walks = stride != 0 && stride >= -line_bytes && stride <= line_bytes;
    for (guint i = 0; i < addresses->len; i++) {
        const TsLinear *other = &g_array_index(addresses, TsLinear, i);
        if (ts_linear_parallel(&own, other) &&
            ABS(own.constant - other->constant) < (walks ? line_bytes : TS_LEAST_VECTOR_BYTES))
            return TRUE;
    }
    g_array_append_val(addresses, own);
    return FALSE;
}

/* It works out ts_cache_hit_slot(). */
static LLVMValueRef may_miss(LLVMBuilderRef builder, LLVMValueRef address, LLVMValueRef hits)
{
    LLVMValueRef line = LLVMBuildLShr(builder, LLVMBuildPtrToInt(builder, address, LLVMInt64Type(), ""),
                                      ts_ir_int64(TS_CACHE_LINE_SHIFT), "");
    LLVMValueRef slot =
        LLVMBuildLShr(builder, LLVMBuildMul(builder, line, ts_ir_int64((gint64)TS_CACHE_HIT_FACTOR), ""),
                      ts_ir_int64(64 - TS_CACHE_HIT_BITS), "");
    LLVMValueRef hit = LLVMBuildLoad2(builder, LLVMInt64Type(),
                                      LLVMBuildGEP2(builder, LLVMInt64Type(), hits, &slot, 1, ""), "");
    return LLVMBuildICmp(builder, LLVMIntNE, line, hit, "");
}

/* For an access that costs nothing here: in a line that another has brought, in a loop that reports it later,
 * or of a small local variable whose address the CPEs may be given. */
static void instrument_free(TsLoweredFunction *function, const Access *access, LLVMValueRef checks)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(access->instruction);
    LLVMValueRef arguments[] = {access->address, access->bound};
    ts_lowering_call_if(function, builder, checks, "ts.check", access->site, arguments, 2);
}

/* `accesses` are those of one block that may miss. */
static void instrument_cached(TsLoweredFunction *function, const TsFlowBlock *block, const Access *accesses,
                              guint count, LLVMValueRef hits)
{
    g_autofree TsWalker *walkers = g_new(TsWalker, count);
    for (guint i = 0; i < count; i++)
        walkers[i] = (TsWalker){.address = accesses[i].address, .site = accesses[i].site};
    LLVMValueRef is_reported = ts_walks_report(function, block, walkers, count), is_unreported = NULL,
                 checks = NULL;
    if (is_reported != NULL) {
        g_auto(LLVMBuilderRef) builder =
            ts_ir_builder_before(LLVMGetBasicBlockTerminator(ts_loop_preheader(block)->ir));
        is_unreported = LLVMBuildNot(builder, is_reported, "");
        checks = LLVMBuildAnd(builder, is_reported, function->checks, "");
    }
    for (const Access *access = accesses; access < accesses + count; access++) {
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(access->instruction);
        LLVMValueRef calls = may_miss(builder, access->address, hits),
                     arguments[] = {access->address, access->bound};
        if (is_reported != NULL) {
            calls = LLVMBuildAnd(builder, is_unreported, calls, "");
            instrument_free(function, access, checks);
        }
        ts_lowering_call_if(function, builder, calls, "ts.cache", access->site, arguments, 2);
    }
}

static GHashTable *escaping_locals(const TsLoweredFunction *function)
{
    GHashTable *locals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < function->instructions->len; i++)
        if (LLVMIsAAllocaInst(function->instructions->pdata[i]) &&
            ts_variable_escapes(function->instructions->pdata[i]))
            g_hash_table_add(locals, function->instructions->pdata[i]);
    return locals;
}

/* ---- Both ---- */

/* The host need not fault where the machine would not, and has no use for a volatile that only shaped the
 * code. */
static void relax(const TsLoweredFunction *function, const Access *access)
{
    if (is_atomic(access->instruction))
        return;
    if (LLVMGetOrdering(access->instruction) == LLVMAtomicOrderingNotAtomic)
        LLVMSetAlignment(access->instruction, 1);
    if (function->slave && LLVMIsAAllocaInst(access->base) &&
        ts_ir_is_floating(ts_ir_accessed_type(access->instruction)))
        LLVMSetVolatile(access->instruction, FALSE);
}

void ts_instrument_accesses(TsLoweredFunction *function)
{
    /* These look at the uses of values, so they come before anything that adds some. */
    g_autoptr(GHashTable) escaping = escaping_locals(function), signals = ts_signals_find(function);
    g_autoptr(GHashTable) early = ts_check_early_loads(function);
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(function->body);
    LLVMValueRef plain_bytes = TS_LOAD_REGISTER(builder, function->processor, plain_bytes, LLVMInt64Type());
    LLVMValueRef hits =
        TS_LOAD_REGISTER(builder, function->processor, cache_hits, LLVMPointerType(LLVMInt64Type(), 0));
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(TsLinear));
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(Access));
    for (guint i = 0; i < function->instructions->len; i++) {
        LLVMValueRef instruction = function->instructions->pdata[i];
        if (ts_ir_address(instruction) != NULL || is_atomic(instruction)) {
            TsSiteFlags flags = GPOINTER_TO_UINT(g_hash_table_lookup(signals, instruction));
            Access access = describe(function, instruction,
                                     flags | (g_hash_table_contains(early, instruction) ? TS_SITE_EARLY : 0));
            relax(function, &access);
            if (function->slave ||
                (!is_always_cached(function, access.base) && !shares_line(function, &access, addresses)))
                g_array_append_val(accesses, access);
            else if (!is_always_cached(function, access.base) || g_hash_table_contains(escaping, access.base))
                instrument_free(function, &access, function->checks);
        }
        if (LLVMIsATerminatorInst(instruction) && accesses->len > 0) {
            const TsFlowBlock *block = ts_flow_block(function->flow, LLVMGetInstructionParent(instruction));
            if (function->slave)
                instrument_block(function, block, (Access *)accesses->data, accesses->len, plain_bytes);
            else
                instrument_cached(function, block, (Access *)accesses->data, accesses->len, hits);
            g_array_set_size(accesses, 0);
            g_array_set_size(addresses, 0);
        }
    }
}
