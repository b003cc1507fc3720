/* The runtime knows which bytes a function of athread/library.c touches. Any other is taken to read and to
 * write all the objects that it is given. */
#include "compiler/library-values.h"

#include <string.h>

#include "athread/imports.h"
#include "athread/library.h"
#include "athread/timing-only/library.h"
#include "compiler/select.h"

typedef struct {
    const char *names; /* a pattern */
    TsFileUse use;
    int file; /* the argument that is a FILE, a descriptor or a stream of C++ */
    gboolean is_steady;
} FileFunction;

static const FileFunction file_functions[] = {
    {"v?printf|puts|putchar", TS_FILE_UNUSED, 0, TRUE},
    {"v?[fd]printf|p?write(64)?", TS_FILE_WRITTEN, 0, TRUE},
    {"fputs|f?putc", TS_FILE_WRITTEN, 1, TRUE},
    {"fwrite", TS_FILE_WRITTEN, 3, TRUE},
    {"p?read(64)?", TS_FILE_READ, 0, TRUE},
    {"fread", TS_FILE_READ, 3, TRUE},
    {"v?fscanf|f?getc", TS_FILE_READ, 0},
    {"fgets|getline", TS_FILE_READ, 2},
    {"getdelim", TS_FILE_READ, 3},
    {"mmap(64)?", TS_FILE_READ, 4},
    {"_Z(NSo|St16__ostream_insert|Stls|St4endl|St5flush).*", TS_FILE_STREAM_WRITTEN, 0, TRUE},
    {"_Z(NSi|St7getline|Strs).*", TS_FILE_STREAM_READ, 0},
};

/* The host's headers give scanf() a name for each standard. NULL for any other call. */
static const FileFunction *file_function(LLVMValueRef call)
{
    static GRegex *patterns[G_N_ELEMENTS(file_functions)];
    LLVMValueRef callee = ts_ir_callee(call);
    for (gsize i = 0; callee != NULL && LLVMIsDeclaration(callee) && i < G_N_ELEMENTS(patterns); i++) {
        if (patterns[i] == NULL) {
            g_autofree char *text = g_strdup_printf("^(__isoc\\d+_)?(%s)$", file_functions[i].names);
            patterns[i] = g_regex_new(text, G_REGEX_RAW, 0, NULL);
        }
        if (g_regex_match(patterns[i], ts_ir_name(callee), 0, NULL) &&
            file_functions[i].file < (int)LLVMGetNumArgOperands(call))
            return &file_functions[i];
    }
    return NULL;
}

gboolean ts_library_result_is_steady(LLVMValueRef value)
{
    const FileFunction *function = file_function(value);
    return function != NULL && function->is_steady;
}

/* ---- Streams of C++ ---- */

/* Each << returns its stream. */
static LLVMValueRef stream_of(LLVMValueRef call)
{
    while (ts_library_result_is_steady(call))
        call = ts_ir_base(LLVMGetOperand(call, 0));
    return call;
}

static gboolean is_terminal(LLVMValueRef stream)
{
    static const char *const names[] = {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", NULL};
    return g_strv_contains(names, ts_ir_name(stream));
}

static gboolean writes_string(LLVMValueRef stream)
{
    LLVMTypeRef type = LLVMIsAAllocaInst(stream) ? LLVMGetAllocatedType(stream) : NULL;
    const char *name =
        type != NULL && LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    return name != NULL && strstr(name, "stringstream") != NULL;
}

/* ---- Reports ---- */

static void report_object(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef call,
                          LLVMValueRef pointer)
{
    LLVMValueRef base = ts_ir_base(pointer);
    if (LLVMGetTypeKind(LLVMTypeOf(pointer)) != LLVMPointerTypeKind || LLVMIsNull(pointer) ||
        LLVMIsAFunction(base) || (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)))
        return;
    LLVMValueRef arguments[] = {pointer, ts_ir_int64(0)};
    if (LLVMIsAAllocaInst(base) && LLVMIsAConstant(LLVMGetOperand(base, 0))) {
        arguments[0] = base;
        arguments[1] = ts_ir_int64((gint64)ts_ir_size(function->program->module, LLVMGetAllocatedType(base)));
    }
    ts_lowering_call_if(function, builder, function->watches, "ts.given",
                        ts_values_site(function->program, call), arguments, 2);
}

/* The file is a FILE or a descriptor, and the other of the two is left NULL or -1. */
static void report_end(TsLoweredFunction *function, LLVMBuilderRef builder, LLVMValueRef call, TsFileUse use,
                       LLVMValueRef file)
{
    LLVMValueRef arguments[] = {ts_ir_int32(ts_values_node(function->program, call)), ts_ir_int32(use),
                                LLVMConstNull(ts_ir_pointer_type()), ts_ir_int32(-1)};
    if (file != NULL && LLVMGetTypeKind(LLVMTypeOf(file)) == LLVMPointerTypeKind)
        arguments[2] = file;
    else if (file != NULL && LLVMTypeOf(file) == LLVMInt32Type())
        arguments[3] = file;
    ts_lowering_call_if(function, builder, function->watches, "ts.called",
                        ts_values_site(function->program, call), arguments, G_N_ELEMENTS(arguments));
}

/* The containers of C++ have these link their nodes, whatever those hold. */
static gboolean ignores_values(LLVMValueRef call, const char *name)
{
    return ts_call_is_arithmetic(call) || g_str_has_prefix(name, "llvm.") || g_str_has_prefix(name, "ts.") ||
           strstr(name, "_Rb_tree_") != NULL || strstr(name, "_List_node_base") != NULL;
}

void ts_library_watch_call(TsLoweredFunction *function, LLVMValueRef call)
{
    const char *name = ts_ir_name(ts_ir_callee(call));
    const FileFunction *listed = file_function(call);
    gboolean has_touches = (ts_library_takes_arguments(ts_library_row(name)) || g_str_equal(name, "qsort")) &&
                           !g_str_equal(name, "bsearch") && LLVMIsACallInst(call);
    if (ignores_values(call, name) || (ts_import_find(name) != NULL && !has_touches && listed == NULL))
        return;
    TsFileUse use = listed != NULL ? listed->use : TS_FILE_UNUSED;
    LLVMValueRef file = use == TS_FILE_READ || use == TS_FILE_WRITTEN ? LLVMGetOperand(call, listed->file)
                                                                      : NULL,
                 stream = use == TS_FILE_STREAM_WRITTEN ? stream_of(call) : NULL;
    if (stream != NULL && is_terminal(stream))
        return;

    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(has_touches ? LLVMGetNextInstruction(call) : call);
    for (unsigned i = stream != NULL; !has_touches && i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetOperand(call, i) != file)
            report_object(function, builder, call, LLVMGetOperand(call, i));
    if (stream != NULL && writes_string(stream)) {
        report_object(function, builder, call, stream);
        use = TS_FILE_UNUSED;
    }
    report_end(function, builder, call, use, file);
}
