/* The linker's work on a whole program.
 *
 * The code is first read as the SW26010 would run it, and made to count its time. Only then is it optimised
 * again, now for the host, which changes how fast it is simulated and never what is simulated. */
#include "compiler/link.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

#include "athread/system-headers.h"
#include "compiler/assembly/functions.h"
#include "compiler/assembly/inline.h"
#include "compiler/cxx.h"
#include "compiler/halves.h"
#include "compiler/intents.h"
#include "compiler/listing.h"
#include "compiler/origins.h"
#include "compiler/own-lines.h"
#include "compiler/passes.h"
#include "compiler/skips.h"
#include "compiler/values.h"

#define MOST_NEAR_DATA_BYTES (1 << 30) /* beyond this, addresses need 64 bits */

static const char host_passes[] =
    "always-inline,globaldce,function(sroa,early-cse<memssa>,simplifycfg,instcombine,"
    "loop-mssa(licm,simple-loop-unswitch<nontrivial>),simplifycfg,instcombine,"
    "loop(indvars,loop-deletion),jump-threading,early-cse<memssa>,instcombine,simplifycfg,adce)";

static gboolean is_for_debugger(LLVMModuleRef module)
{
    return LLVMGetNamedMetadataNumOperands(module, TS_DEBUG_MARK) > 0;
}

/* ---- Before the passes ---- */

/* Nothing of the program may be taken for a symbol of the simulator, nor the other way round. */
static void hide(LLVMValueRef value, gboolean keeps_symbols)
{
    if (LLVMIsDeclaration(value) || g_str_has_prefix(ts_ir_name(value), "llvm.") ||
        g_str_equal(ts_ir_name(value), "main"))
        return;
    LLVMLinkage linkage = LLVMGetLinkage(value);
    if (linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage ||
        linkage == LLVMAvailableExternallyLinkage)
        return;
    LLVMSetComdat(value, NULL);
    LLVMSetLinkage(value, keeps_symbols ? LLVMExternalLinkage : LLVMInternalLinkage);
    if (keeps_symbols)
        LLVMSetVisibility(value, LLVMHiddenVisibility);
}

/* Each entry of such a list is a priority and a function. */
static int by_priority(gconstpointer a, gconstpointer b)
{
    return (int)LLVMConstIntGetZExtValue(LLVMGetOperand(*(const LLVMValueRef *)a, 0)) -
           (int)LLVMConstIntGetZExtValue(LLVMGetOperand(*(const LLVMValueRef *)b, 0));
}

/* Constructors and destructors must run on the MPE, and not when the host loads or unloads the code. */
static void export_list(TsLowering *program, const char *name, const char *symbol)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    LLVMValueRef list = LLVMGetNamedGlobal(program->module, name);
    for (int i = 0; list != NULL && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++)
        g_ptr_array_add(entries, LLVMGetOperand(LLVMGetInitializer(list), i));
    g_ptr_array_sort(entries, by_priority);
    for (guint i = 0; i < entries->len; i++)
        entries->pdata[i] = LLVMGetOperand(entries->pdata[i], 1);
    ts_lowering_define_addresses(program, symbol, entries);
    if (list != NULL)
        LLVMDeleteGlobal(list);
}

static void export_kernels(TsLowering *program)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    TS_FOR_FUNCTIONS (function, program->module) {
        if (!ts_ir_is_address_taken(function) || !ts_ir_is_slave(function))
            continue;
        guint32 name =
            ts_lowering_string(program, ts_cxx_demangle(ts_ir_name(function) + strlen(TS_SLAVE_PREFIX)));
        ts_image_add(program->image, TS_TABLE_KERNELS, &name);
        g_ptr_array_add(kernels, function);
    }
    ts_lowering_define_addresses(program, TS_SYMBOL_KERNELS, kernels);
}

/* ---- Each function ---- */

/* The host passes a structure on its own stack, and a CPE in its LDM. */
static void copy_structure_parameters(LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder =
        ts_ir_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(
            function, i + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
        if (by_value == NULL)
            continue;
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
        LLVMValueRef copy = LLVMBuildAlloca(builder, type, ts_ir_name(parameter));
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(builder, copy, 1, parameter, 1, LLVMSizeOf(type));
    }
}

static void begin_function(TsLoweredFunction *function)
{
    gboolean throws = FALSE;
    for (guint i = 0; i < function->instructions->len; i++) {
        LLVMValueRef instruction = function->instructions->pdata[i];
        throws |= LLVMIsAInvokeInst(instruction) != NULL || ts_ir_calls(instruction, "_setjmp");
        function->calls_others |= LLVMIsACallInst(instruction) && !ts_ir_calls(instruction, "llvm.") &&
                                  !ts_ir_calls(instruction, "ts.");
    }
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(function->instructions->pdata[0]);
    LLVMTypeRef pointer = ts_ir_pointer_type();
    function->ticks = LLVMBuildAlloca(builder, LLVMInt64Type(), "ticks");
    function->processor = LLVMBuildLoad2(
        builder, pointer, ts_lowering_row(function->program, TS_SYMBOL_CURRENT, 0, pointer), "processor");
    LLVMBuildStore(builder, TS_LOAD_REGISTER(builder, function->processor, ticks, LLVMInt64Type()),
                   function->ticks);
    /* Where a call can come back in two places, the count stays in memory. */
    if (throws && !function->slave)
        function->ticks = TS_REGISTER(builder, function->processor, ticks, LLVMInt64Type());
    function->checks = LLVMBuildIsNotNull(
        builder, TS_LOAD_REGISTER(builder, function->processor, checks, LLVMInt32Type()), "");
    function->watches = LLVMBuildIsNotNull(
        builder, TS_LOAD_REGISTER(builder, function->processor, watches, LLVMInt32Type()), "");
    function->ldm = TS_LOAD_REGISTER(builder, function->processor, ldm, pointer);
    function->body = LLVMBuildFreeze(builder, function->ldm, "body");
}

/* Optimising for the host takes most of a link, and a program in C++ is mostly code that runs a few times:
 * what cleans up after exceptions, and either has no loop or is a library's. */
static gboolean is_seldom_run(const TsLoweredFunction *function)
{
    gboolean has_loop = FALSE;
    for (guint i = 0; i < function->flow->blocks->len; i++)
        has_loop |= ((const TsFlowBlock *)function->flow->blocks->pdata[i])->depth > 0;
    return !function->slave && LLVMHasPersonalityFn(function->ir) &&
           (!has_loop || ts_is_system_header(ts_ir_line(function->ir).file));
}

static void lower_function(TsLowering *program, LLVMValueRef ir)
{
    gboolean slave = ts_ir_is_slave(ir);
    if (slave)
        copy_structure_parameters(ir);
    g_autoptr(TsFlow) flow = ts_flow_new(ir);
    g_autoptr(GPtrArray) instructions = ts_ir_instructions(ir);
    TsLoweredFunction function = {
        .program = program, .ir = ir, .slave = slave, .flow = flow, .instructions = instructions};
    g_autoptr(GPtrArray) skips = ts_skips_find(&function);
    if (is_seldom_run(&function)) {
        ts_ir_set_attribute(ir, "optsize", FALSE);
        ts_ir_set_attribute(ir, "noinline", TRUE);
        ts_ir_set_attribute(ir, "optnone", TRUE);
    }
    begin_function(&function);
    ts_add_timing(&function);
    ts_instrument_accesses(&function);
    ts_skips_add(&function, skips);
    ts_add_watches(&function);
    ts_track_callers(&function);
    ts_lend_cached_memory(&function);
    ts_lower_calls(&function);
    ts_shorten_moves(&function);
    ts_move_through_cache(&function);
    ts_lower_storage(&function);
    if (is_for_debugger(program->module))
        ts_describe_ldm(&function);
}

/* A function that stands for an instruction is timed where it is called, and its body is only the host's. */
static void inline_instruction(LLVMValueRef function)
{
    ts_ir_set_attribute(function, "noinline", FALSE);
    ts_ir_set_attribute(function, "alwaysinline", TRUE);
}

static void lower_program(TsLowering *program)
{
    ts_lowering_site(program, (TsSourceLine){.file = "?"}, 0, 0);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    TS_FOR_FUNCTIONS (function, program->module)
        if (g_str_has_prefix(ts_ir_name(function), TS_INSTRUCTION_PREFIX))
            inline_instruction(function);
        else if (!LLVMIsDeclaration(function))
            g_ptr_array_add(functions, function);
    g_autoptr(GHashTable) own_lines = ts_own_lines_find(program->module);
    ts_listing_list_sources(program);
    export_list(program, "llvm.global_ctors", TS_SYMBOL_CONSTRUCTORS);
    export_list(program, "llvm.global_dtors", TS_SYMBOL_DESTRUCTORS);
    export_kernels(program);
    ts_place_variables(program);
    ts_values_list(program);
    for (guint i = 0; i < functions->len; i++) {
        program->own_line = g_hash_table_lookup(own_lines, functions->pdata[i]);
        lower_function(program, functions->pdata[i]);
    }
    program->own_line = NULL;
    ts_values_finish(program);
    ts_define_import_thunks(program);

    /* Programs run a little beyond their last array, where the machine has its heap. */
    LLVMTypeRef spare_type = LLVMArrayType(LLVMInt8Type(), TS_SPARE_BYTES);
    LLVMSetInitializer(LLVMAddGlobal(program->module, spare_type, "ts_program_spare"),
                       LLVMConstNull(spare_type));

    GArray *const *tables = program->image->tables;
    ts_lowering_define(program, TS_SYMBOL_CURRENT, LLVMConstNull(LLVMInt64Type()));
    ts_lowering_define(program, TS_SYMBOL_IMPORTS,
                       LLVMConstNull(LLVMArrayType(LLVMInt64Type(), tables[TS_TABLE_IMPORTS]->len + 1)));
    ts_lowering_define(program, TS_SYMBOL_COSTS,
                       LLVMConstNull(LLVMArrayType(LLVMInt64Type(), tables[TS_TABLE_PATHS]->len + 1)));
    ts_lowering_define(program, TS_SYMBOL_SPENT,
                       LLVMConstNull(LLVMArrayType(LLVMInt64Type(), program->segments + 1)));
}

/* ---- Host code ---- */

static LLVMTargetMachineRef host_machine(LLVMModuleRef module)
{
    guint64 data_bytes = 0;
    TS_FOR_GLOBALS (global, module)
        if (!LLVMIsDeclaration(global))
            data_bytes += ts_ir_size(module, LLVMGlobalGetValueType(global));
    /* clang was given a fixed processor, so that the IR is the same on every host. */
    TS_FOR_FUNCTIONS (function, module) {
        static const char *const keys[] = {"target-cpu", "target-features", "tune-cpu"};
        for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, keys[i], strlen(keys[i]));
        ts_ir_set_attribute(function, "sanitize_address", FALSE);
        /* A large frame must not step over the guard page, into another rank's memory. */
        LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
    }

    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    LLVMTargetRef target;
    char *fault = NULL, *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    if (LLVMGetTargetFromTriple(LLVMGetTarget(module), &target, &fault))
        g_error("%s", fault);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
        target, LLVMGetTarget(module), cpu, features,
        is_for_debugger(module) ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault, LLVMRelocPIC,
        data_bytes > MOST_NEAR_DATA_BYTES ? LLVMCodeModelLarge : LLVMCodeModelDefault);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return machine;
}

static gboolean emit_object(LLVMModuleRef module, const char *path, GError **error)
{
    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    LLVMTargetMachineRef machine = host_machine(module);
    ts_ir_run_passes_for(machine, module, is_for_debugger(module) ? "always-inline" : host_passes);
    ts_round_halves(module);

    char *fault = NULL;
    gboolean failed = LLVMTargetMachineEmitToFile(machine, module, (char *)path, LLVMObjectFile, &fault);
    if (failed)
        g_set_error(error, TS_ERROR, TS_ERROR_FAILED, "cannot write %s: %s", path, fault);
    LLVMDisposeMessage(fault);
    LLVMDisposeTargetMachine(machine);
    return !failed;
}

gboolean ts_link(LLVMModuleRef module, const TsMachine *machine, gboolean keeps_symbols,
                 const char *object_path, TsImage *image, GPtrArray *warnings, GError **error)
{
    LLVMValueRef entry = LLVMGetNamedFunction(module, "main");
    if (entry == NULL || LLVMIsDeclaration(entry)) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "no host file defines main(); link the one that does, or give -c to compile only");
        return FALSE;
    }
    if (!ts_asm_link_files(module, error) || !ts_asm_link_statements(module, error))
        return FALSE;
    ts_cxx_prepare_link(module);
    TS_FOR_FUNCTIONS (function, module) {
        hide(function, keeps_symbols);
        ts_ir_set_attribute(function, "optnone", FALSE);
        ts_ir_set_attribute(function, "alwaysinline", FALSE);
    }
    TS_FOR_GLOBALS (global, module)
        hide(global, keeps_symbols);
    ts_ir_run_passes(module, "globaldce,function(simplifycfg,loop-simplify)");
    gboolean has_threads = ts_starts_threads(module);
    if ((has_threads && !ts_prepare_threads(module, error)) || !ts_resolve_symbols(module, warnings, error))
        return FALSE;
    ts_mark_polling_loops(module);

    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) imports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL), nodes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) intents = ts_intents_read(module), origins = ts_origins_find(module);
    TsLowering program = {.module = module,
                          .image = image,
                          .machine = machine,
                          .has_threads = has_threads,
                          .strings = strings,
                          .sites = sites,
                          .imports = imports,
                          .placed = placed,
                          .nodes = nodes,
                          .intents = intents,
                          .origins = origins};
    lower_program(&program);
    return emit_object(module, object_path, error);
}
