/* Where variables live.
 *
 * An LDM holds a header, the __thread_local variables, the heap and, from its far end, the stack. Code
 * reaches them from the base of the CPE that runs it. The original global stays, to give each copy its first
 * value. A slave function's arrays and other variables in memory are moved to that stack too, so they take
 * the room that they would on the machine, whatever the host's frames are like. */
#include <llvm-c/Target.h>
#include <string.h>

#include "compiler/assembly/written.h"
#include "compiler/cxx.h"
#include "compiler/passes.h"

#define LEAST_LISTED_FRAME_BYTES 256
#define SAVED_REGISTER_BYTES 64 /* in the frame of a function that calls another */

static guint64 round_up(guint64 bytes, guint64 unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static guint64 alignment_for(const TsLowering *program, guint64 bytes)
{
    return bytes >= TS_LEAST_VECTOR_BYTES ? ts_ldm_alignment(program->machine) : sizeof(guint64);
}

/* ---- Globals ---- */

typedef struct {
    TsStorage storage;
    const char *group; /* of an overlay; interned */
    gboolean initialised, is_uncached;
    TsSourceLine place;
} Mark;

static Mark *mark_of(GHashTable *marks, LLVMValueRef global)
{
    if (!g_hash_table_contains(marks, global)) {
        Mark *mark = g_new(Mark, 1);
        *mark = (Mark){.storage = TS_STORAGE_MAIN, .place.file = "?"};
        g_hash_table_insert(marks, global, mark);
    }
    return g_hash_table_lookup(marks, global);
}

/* Each annotation is a global, a text, a file and a line. */
static void read_annotations(LLVMModuleRef module, gboolean has_threads, GHashTable *marks)
{
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (annotations == NULL)
        return;
    LLVMValueRef list = LLVMGetInitializer(annotations);
    for (int i = 0; i < LLVMGetNumOperands(list); i++) {
        LLVMValueRef annotation = LLVMGetOperand(list, i);
        Mark *mark = mark_of(marks, ts_ir_base(LLVMGetOperand(annotation, 0)));
        const char *text = ts_ir_string(LLVMGetOperand(annotation, 1)),
                   *file = ts_ir_string(LLVMGetOperand(annotation, 2));
        mark->place = (TsSourceLine){.file = g_intern_string(file + (g_str_has_prefix(file, "./") ? 2 : 0)),
                                     .line = LLVMConstIntGetZExtValue(LLVMGetOperand(annotation, 3))};
        if (g_str_equal(text, "initialised")) {
            mark->initialised = TRUE;
        } else if (g_str_equal(text, "uncached")) {
            mark->is_uncached = TRUE;
        } else if (g_str_equal(text, "private") ||
                   (g_str_equal(text, "thread") && has_threads && mark->storage == TS_STORAGE_MAIN)) {
            mark->storage = TS_STORAGE_PRIVATE;
        } else if (g_str_equal(text, "shared")) {
            mark->storage = TS_STORAGE_SHARED;
        } else if (g_str_equal(text, "ldm")) {
            mark->storage = TS_STORAGE_LDM;
        } else if (g_str_has_prefix(text, "ldm ")) {
            mark->storage = TS_STORAGE_OVERLAY;
            mark->group = g_intern_string(text);
        }
    }
    LLVMDeleteGlobal(annotations);
}

/* The program's threads all run on one of the host's. */
static void mark_thread_locals(LLVMModuleRef module, GHashTable *marks)
{
    TS_FOR_GLOBALS (global, module) {
        if (!LLVMIsThreadLocal(global) || LLVMIsDeclaration(global))
            continue;
        LLVMSetThreadLocal(global, FALSE);
        mark_of(marks, global)->storage = TS_STORAGE_PRIVATE;
        mark_of(marks, global)->initialised = TRUE;
    }
}

static gboolean mentions_any(LLVMValueRef constant, gboolean (*matches)(GHashTable *, LLVMValueRef),
                             GHashTable *table)
{
    if (LLVMIsAGlobalValue(constant))
        return matches(table, constant);
    for (int i = 0;
         LLVMIsAConstant(constant) && !LLVMIsABlockAddress(constant) && i < LLVMGetNumOperands(constant); i++)
        if (mentions_any(LLVMGetOperand(constant, i), matches, table))
            return TRUE;
    return FALSE;
}

static gboolean is_marked(GHashTable *marks, LLVMValueRef global)
{
    return mark_of(marks, global)->storage != TS_STORAGE_MAIN;
}

static gboolean is_placed(GHashTable *placed, LLVMValueRef global)
{
    return g_hash_table_contains(placed, global);
}

/* The address of an LDM variable differs between CPEs on the host, so a table of such addresses needs copies
 * too. */
static void mark_tables_of_addresses(LLVMModuleRef module, GHashTable *marks)
{
    for (gboolean changed = TRUE; changed;) {
        changed = FALSE;
        TS_FOR_GLOBALS (global, module) {
            if (LLVMIsDeclaration(global) || g_str_has_prefix(ts_ir_name(global), "llvm.") ||
                is_marked(marks, global) || !mentions_any(LLVMGetInitializer(global), is_marked, marks))
                continue;
            mark_of(marks, global)->storage = TS_STORAGE_LDM;
            mark_of(marks, global)->initialised = changed = TRUE;
        }
    }
}

/* The variables of the LDM's header, which no file defines. Returns the offset, or -1. */
static gint64 header_offset(LLVMValueRef global)
{
    static const struct {
        const char *name;
        gint64 offset;
    } fields[] = {
        {"_MYID", offsetof(TsLdmHeader, id)},    {"_ROW", offsetof(TsLdmHeader, row)},
        {"_COL", offsetof(TsLdmHeader, column)}, {"_PEN", offsetof(TsLdmHeader, physical_id)},
        {"_CGN", offsetof(TsLdmHeader, cg)},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        if (LLVMIsDeclaration(global) && g_str_equal(ts_ir_name(global), fields[i].name))
            return fields[i].offset;
    return -1;
}

static void add_variable(TsLowering *program, LLVMValueRef global, const Mark *mark, guint64 offset,
                         GPtrArray *listed)
{
    TsImageVariable variable = {.name = ts_lowering_string(program, ts_cxx_demangle(ts_ir_name(global))),
                                .site = ts_lowering_site(program, mark->place, 0, 0),
                                .storage = mark->storage,
                                .initialised = mark->initialised,
                                .has_members = ts_ir_has_members(LLVMGlobalGetValueType(global)),
                                .is_uncached = mark->is_uncached,
                                .offset = offset,
                                .bytes = ts_ir_size(program->module, LLVMGlobalGetValueType(global))};
    guint32 row = ts_image_add(program->image, TS_TABLE_VARIABLES, &variable);
    if (mark->storage != TS_STORAGE_MAIN)
        g_hash_table_insert(program->placed, global, GUINT_TO_POINTER(row + 1));
    g_ptr_array_add(listed, global);
}

/* Lays out the variables of one kind and group from `offset` on, and returns their end. */
static guint64 lay_out(TsLowering *program, GHashTable *marks, TsStorage storage, const char *group,
                       guint64 offset, GPtrArray *listed)
{
    TS_FOR_GLOBALS (global, program->module) {
        const Mark *mark = mark_of(marks, global);
        if (mark->storage != storage || mark->group != group)
            continue;
        guint64 bytes = ts_ir_size(program->module, LLVMGlobalGetValueType(global));
        offset = round_up(offset, MAX(alignment_for(program, bytes), LLVMGetAlignment(global)));
        add_variable(program, global, mark, offset, listed);
        offset += bytes;
    }
    return offset;
}

/* The vendor's linker packs variables in their order, each at its declared alignment, after its libraries'
 * own. Those of swCandle's programs began 16 to 112 B past a line, and a DMA's time depends on that. So they
 * have sections of their own, which begin as its strided copy's did. */
static void open_main_memory(LLVMModuleRef module)
{
    static const char sections[] =
        ".pushsection .data.program,\"aw\",%progbits\n.balign 128\n.zero 80\n.popsection\n"
        ".pushsection .bss.program,\"aw\",%nobits\n.balign 128\n.zero 80\n.popsection\n";
    LLVMAppendModuleInlineAsm(module, sections, strlen(sections));
}

static void place_in_main_memory(LLVMValueRef global)
{
    const char *section = LLVMGetSection(global);
    if ((section == NULL || *section == '\0') && !LLVMIsThreadLocal(global))
        LLVMSetSection(global, LLVMIsNull(LLVMGetInitializer(global)) ? ".bss.program" : ".data.program");
}

void ts_place_variables(TsLowering *program)
{
    g_autoptr(GHashTable) marks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) listed = g_ptr_array_new(), groups = g_ptr_array_new();
    read_annotations(program->module, program->has_threads, marks);
    if (program->has_threads)
        mark_thread_locals(program->module, marks);
    mark_tables_of_addresses(program->module, marks);
    open_main_memory(program->module);

    guint64 fixed_bytes = lay_out(program, marks, TS_STORAGE_LDM, NULL, sizeof(TsLdmHeader), listed);
    lay_out(program, marks, TS_STORAGE_PRIVATE, NULL, 0, listed);
    lay_out(program, marks, TS_STORAGE_SHARED, NULL, 0, listed);
    TS_FOR_GLOBALS (global, program->module) {
        const Mark *mark = mark_of(marks, global);
        if (mark->storage == TS_STORAGE_OVERLAY && !g_ptr_array_find(groups, mark->group, NULL)) {
            g_ptr_array_add(groups, (gpointer)mark->group);
            lay_out(program, marks, TS_STORAGE_OVERLAY, mark->group, fixed_bytes, listed);
        } else if (header_offset(global) >= 0) {
            Mark field = {.storage = TS_STORAGE_LDM, .initialised = TRUE, .place.file = "slave.h"};
            add_variable(program, global, &field, header_offset(global), listed);
            LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
            LLVMSetLinkage(global, LLVMInternalLinkage);
        } else if (mark->storage == TS_STORAGE_MAIN && !LLVMIsDeclaration(global) &&
                   !LLVMIsGlobalConstant(global) && !g_str_has_prefix(ts_ir_name(global), "llvm.")) {
            place_in_main_memory(global);
            add_variable(program, global, mark, 0, listed);
        }
    }
    ts_lowering_define_addresses(program, TS_SYMBOL_VARIABLES, listed);
}

/* ---- Their addresses in a function ---- */

/* Rebuilds a constant from instructions, with the addresses of the running CPE's copies. */
static LLVMValueRef localise(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef constant)
{
    TsLowering *program = function->program;
    if (!mentions_any(constant, is_placed, program->placed))
        return constant;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAGlobalValue(constant)) {
        guint row = GPOINTER_TO_UINT(g_hash_table_lookup(program->placed, constant)) - 1;
        const TsImageVariable *variable =
            TS_IMAGE_ROW(program->image, TS_TABLE_VARIABLES, TsImageVariable, row);
        LLVMValueRef base = function->ldm;
        if (variable->storage == TS_STORAGE_PRIVATE)
            base = TS_LOAD_REGISTER(builder, function->processor, private_data, ts_ir_pointer_type());
        else if (variable->storage == TS_STORAGE_SHARED)
            base = TS_LOAD_REGISTER(builder, function->processor, shared_data, ts_ir_pointer_type());
        return ts_ir_offset(builder, base, (gint64)variable->offset, LLVMGlobalGetValueType(constant));
    }

    int count = LLVMGetNumOperands(constant);
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, MAX(count, 3));
    for (int i = 0; i < count; i++)
        operands[i] = localise(function, builder, LLVMGetOperand(constant, i));
    LLVMOpcode opcode = ts_ir_opcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0], operands + 1,
                             count - 1, "");
    if (opcode == LLVMICmp)
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(constant), operands[0], operands[1], "");
    if (opcode == LLVMSelect)
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    if (opcode != 0)
        return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                          : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");

    LLVMValueRef whole = LLVMGetUndef(type);
    for (int i = 0; i < count; i++)
        whole = ts_ir_is_vector(type)
                    ? LLVMBuildInsertElement(builder, whole, operands[i], ts_ir_int32(i), "")
                    : LLVMBuildInsertValue(builder, whole, operands[i], i, "");
    return whole;
}

static void localise_globals(TsLoweredFunction *function)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(LLVMGetNextInstruction(function->ldm));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function->ir);
    for (guint i = 0; i < instructions->len; i++) {
        for (int index = 0; index < LLVMGetNumOperands(instructions->pdata[i]); index++) {
            LLVMValueRef operand = LLVMGetOperand(instructions->pdata[i], index);
            if (!LLVMIsAConstant(operand))
                continue;
            if (!g_hash_table_contains(known, operand))
                g_hash_table_insert(known, operand, localise(function, builder, operand));
            LLVMSetOperand(instructions->pdata[i], index, g_hash_table_lookup(known, operand));
        }
    }
}

/* ---- Frames ---- */

static LLVMValueRef stack_register(const TsLoweredFunction *function, LLVMBuilderRef builder)
{
    return TS_REGISTER(builder, function->processor, stack, ts_ir_pointer_type());
}

/* Lowers the stack by `bytes`, and returns its new top. The runtime hears of it if that may be a new peak, or
 * if the frame is one to list. */
static LLVMValueRef push(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef bytes,
                         const TsImageFrame *frame)
{
    LLVMValueRef old_top =
        LLVMBuildLoad2(builder, ts_ir_pointer_type(), stack_register(function, builder), "");
    LLVMValueRef room =
        LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, old_top, LLVMInt64Type(), ""),
                     TS_LOAD_REGISTER(builder, function->processor, stack_limit, LLVMInt64Type()), "");
    LLVMValueRef offset = LLVMBuildNeg(builder, bytes, "");
    LLVMValueRef top = LLVMBuildGEP2(builder, LLVMInt8Type(), old_top, &offset, 1, "");
    LLVMBuildStore(builder, top, stack_register(function, builder));
    LLVMValueRef arguments[] = {ts_ir_int64(ts_image_add(function->program->image, TS_TABLE_FRAMES, frame)),
                                bytes};
    LLVMValueRef is_large =
        LLVMBuildICmp(builder, LLVMIntUGE, bytes, ts_ir_int64(LEAST_LISTED_FRAME_BYTES), "");
    LLVMValueRef calls =
        LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntSGT, bytes, room, ""), is_large, "");
    ts_lowering_call_if(function, builder, calls, "ts.frame", frame->site, arguments, 2);
    return top;
}

/* LLVM adds suffixes to the names of inlined and split variables. */
static guint32 add_local(TsLoweredFunction *function, LLVMValueRef alloca, guint64 offset, guint64 bytes)
{
    g_autofree char *name = g_strndup(ts_ir_name(alloca), strcspn(ts_ir_name(alloca), "."));
    TsSourceLine place = ts_ir_line(LLVMGetDebugLocLine(alloca) != 0 ? alloca : function->ir);
    TsImageVariable local = {.name = ts_lowering_string(function->program, name),
                             .site = ts_lowering_site(function->program, place, 0, 0),
                             .storage = TS_STORAGE_STACK,
                             .has_members = ts_ir_has_members(LLVMGetAllocatedType(alloca)),
                             .offset = offset,
                             .bytes = bytes};
    ts_image_add(function->program->image, TS_TABLE_LOCALS, &local);
    return local.site;
}

static TsImageFrame begin_frame(TsLoweredFunction *function)
{
    const char *name = ts_cxx_demangle(ts_ir_name(function->ir) + strlen(TS_SLAVE_PREFIX));
    return (TsImageFrame){.name = ts_lowering_string(function->program, name),
                          .site = ts_lowering_site(function->program, ts_ir_line(function->ir), 0, 0),
                          .first_variable = function->program->image->tables[TS_TABLE_LOCALS]->len};
}

static void lower_variable_array(TsLoweredFunction *function, LLVMValueRef alloca)
{
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(alloca);
    TsImageFrame frame = begin_frame(function);
    frame.site = add_local(function, alloca, 0, 0);
    frame.variables = 1;
    LLVMValueRef count = LLVMBuildIntCast2(builder, LLVMGetOperand(alloca, 0), LLVMInt64Type(), FALSE, "");
    LLVMValueRef bytes = LLVMBuildMul(
        builder, count,
        ts_ir_int64((gint64)ts_ir_size(function->program->module, LLVMGetAllocatedType(alloca))), "");
    gint64 alignment = (gint64)ts_ldm_alignment(function->program->machine);
    bytes = LLVMBuildAnd(builder, LLVMBuildAdd(builder, bytes, ts_ir_int64(alignment - 1), ""),
                         ts_ir_int64(-alignment), "");
    ts_ir_replace(alloca, LLVMBuildPointerCast(builder, push(function, builder, bytes, &frame),
                                               LLVMTypeOf(alloca), ""));
}

static gboolean is_local(const TsLoweredFunction *function, LLVMValueRef instruction)
{
    return LLVMIsAAllocaInst(instruction) && instruction != function->ticks &&
           !g_str_has_prefix(ts_ir_name(instruction), TS_HOST_SLOT_NAME);
}

static gboolean is_fixed(const TsLoweredFunction *function, LLVMValueRef instruction)
{
    return is_local(function, instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
           LLVMGetInstructionParent(instruction) == LLVMGetEntryBasicBlock(function->ir);
}

/* The frame is named by the line of its largest variable, which is the one to shrink. */
static void lower_fixed_frame(TsLoweredFunction *function, LLVMBuilderRef builder,
                              const GPtrArray *instructions)
{
    TsImageFrame frame = begin_frame(function);
    guint64 frame_bytes = 0, largest = 0;
    g_autoptr(GPtrArray) allocas = g_ptr_array_new();
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef alloca = instructions->pdata[i];
        if (!is_fixed(function, alloca))
            continue;
        guint64 bytes = ts_ir_size(function->program->module, LLVMGetAllocatedType(alloca)) *
                        LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
        frame_bytes = round_up(frame_bytes, alignment_for(function->program, bytes));
        guint32 site = add_local(function, alloca, frame_bytes, bytes);
        if (bytes > largest)
            frame.site = site;
        largest = MAX(largest, bytes);
        frame_bytes += bytes;
        g_ptr_array_add(allocas, alloca);
    }
    frame.variables = allocas->len;
    gboolean saves_registers = function->calls_others && ts_written_label(function->ir) == NULL;
    frame_bytes = round_up(frame_bytes + (saves_registers ? SAVED_REGISTER_BYTES : 0),
                           ts_ldm_alignment(function->program->machine));
    if (frame_bytes == 0)
        return;
    LLVMValueRef top = push(function, builder, ts_ir_int64((gint64)frame_bytes), &frame);
    for (guint i = 0; i < allocas->len; i++) {
        const TsImageVariable *local = TS_IMAGE_ROW(function->program->image, TS_TABLE_LOCALS,
                                                    TsImageVariable, frame.first_variable + i);
        LLVMValueRef alloca = allocas->pdata[i];
        LLVMReplaceAllUsesWith(
            alloca, ts_ir_offset(builder, top, (gint64)local->offset, LLVMGetAllocatedType(alloca)));
    }
}

static void lower_stack(TsLoweredFunction *function)
{
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(function->ir);
    g_auto(LLVMBuilderRef) entry = ts_ir_builder_before(function->body);
    LLVMValueRef old_top = LLVMBuildLoad2(entry, ts_ir_pointer_type(), stack_register(function, entry), "");
    lower_fixed_frame(function, entry, instructions);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(instruction);
        if (LLVMIsAReturnInst(instruction)) {
            LLVMBuildStore(builder, old_top, stack_register(function, builder));
        } else if (ts_ir_calls(instruction, "llvm.stacksave")) {
            ts_ir_replace(instruction, LLVMBuildLoad2(builder, ts_ir_pointer_type(),
                                                      stack_register(function, builder), ""));
        } else if (ts_ir_calls(instruction, "llvm.stackrestore")) {
            ts_ir_replace(instruction, LLVMBuildStore(builder, LLVMGetOperand(instruction, 0),
                                                      stack_register(function, builder)));
        } else if (ts_ir_calls(instruction, "llvm.lifetime.")) {
            ts_ir_replace(instruction, NULL);
        } else if (is_local(function, instruction) && !is_fixed(function, instruction)) {
            lower_variable_array(function, instruction);
        }
    }
}

void ts_lower_storage(TsLoweredFunction *function)
{
    if (function->slave)
        lower_stack(function);
    localise_globals(function);
}
