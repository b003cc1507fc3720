/* The machine passes any argument in any register, but the host must know its type. A function of the program
 * has its own, those of the libraries are listed here, and printf's are read from its format. */
#include "compiler/assembly/convention.h"

#include <printf.h>
#include <string.h>

#include "compiler/assembly/written.h"
#include "compiler/linear.h"

#define REGISTER_ARGUMENTS 6
#define REGISTER_BYTES 32
#define MOST_ARGUMENTS 64

/* ---- Prototypes ---- */

static LLVMTypeRef type_called(LLVMValueRef call_or_function)
{
    return LLVMIsAFunction(call_or_function) ? LLVMGlobalGetValueType(call_or_function)
                                             : LLVMGetCalledFunctionType(call_or_function);
}

/* Index 0 is the result, and 1 the first parameter. */
static gboolean has_attribute(LLVMValueRef call_or_function, unsigned index, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return (LLVMIsAFunction(call_or_function) ? LLVMGetEnumAttributeAtIndex : LLVMGetCallSiteEnumAttribute)(
               call_or_function, index, kind) != NULL;
}

TsAsmPrototype ts_asm_prototype_of(LLVMValueRef call_or_function)
{
    TsAsmPrototype prototype = {.type = type_called(call_or_function)};
    for (unsigned i = 0; i < MIN(LLVMCountParamTypes(prototype.type), MOST_ARGUMENTS); i++)
        prototype.unsigned_parameters |= (guint64)has_attribute(call_or_function, i + 1, "zeroext") << i;
    return prototype;
}

gboolean ts_asm_fits_register(LLVMTypeRef type)
{
    LLVMTypeRef lane = ts_ir_lane_type(type);
    unsigned lanes = ts_ir_is_vector(type) ? LLVMGetVectorSize(type) : 1;
    if (LLVMGetTypeKind(lane) == LLVMIntegerTypeKind)
        return LLVMGetIntTypeWidth(lane) <= 64 && lanes * LLVMGetIntTypeWidth(lane) <= 8 * REGISTER_BYTES;
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind || (ts_ir_is_floating(lane) && lanes <= 4);
}

gboolean ts_asm_can_pass(LLVMValueRef call_or_function)
{
    LLVMTypeRef type = type_called(call_or_function), parameters[MOST_ARGUMENTS];
    unsigned count = LLVMCountParamTypes(type);
    if (count > MOST_ARGUMENTS ||
        (LLVMIsAFunction(call_or_function) ? LLVMIsFunctionVarArg(type)
                                           : LLVMGetNumArgOperands(call_or_function) != count))
        return FALSE;
    LLVMGetParamTypes(type, parameters);
    for (unsigned i = 0; i < count; i++)
        if (!ts_asm_fits_register(parameters[i]) || has_attribute(call_or_function, i + 1, "byval") ||
            has_attribute(call_or_function, i + 1, "sret"))
            return FALSE;
    return LLVMGetReturnType(type) == LLVMVoidType() || ts_asm_fits_register(LLVMGetReturnType(type));
}

/* Of a call from assembly to assembly: the six whole registers, and $sp in a type that no call of C has. */
static LLVMTypeRef type_between_files(void)
{
    LLVMTypeRef whole = ts_asm_type_of(TS_ASM_LONGS);
    LLVMTypeRef parameters[] = {whole, whole, whole, whole, whole, whole, LLVMIntType(63)};
    return LLVMFunctionType(whole, parameters, G_N_ELEMENTS(parameters), FALSE);
}

/* ---- Arguments ---- */

/* Takes the next slot of the stack for a value, and returns its offset. */
static gint64 next_slot(gint64 *end, LLVMTypeRef type)
{
    gint64 bytes = ts_ir_is_vector(type) ? REGISTER_BYTES : (gint64)sizeof(gint64);
    *end = (*end + bytes - 1) / bytes * bytes + bytes;
    return *end - bytes;
}

static LLVMValueRef extend(LLVMBuilderRef builder, LLVMValueRef value, gboolean is_unsigned)
{
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return value;
    return LLVMBuildIntCast2(builder, value, LLVMInt64Type(), !is_unsigned, "");
}

/* The slots are the only variable of the function's own, so they lie at the top of the stack. */
static LLVMValueRef fill_slots(LLVMBuilderRef builder, LLVMValueRef *arguments, unsigned count)
{
    gint64 offsets[MOST_ARGUMENTS], end = 0;
    for (unsigned i = REGISTER_ARGUMENTS; i < count; i++)
        offsets[i] = next_slot(&end, LLVMTypeOf(arguments[i]));
    LLVMValueRef slots = LLVMBuildAlloca(builder, LLVMArrayType(LLVMInt8Type(), MAX(end, 1)), "arguments");
    for (unsigned i = REGISTER_ARGUMENTS; i < count; i++)
        LLVMBuildStore(builder, arguments[i],
                       ts_ir_offset(builder, slots, offsets[i], LLVMTypeOf(arguments[i])));
    return slots;
}

void ts_asm_enter(TsAsmEmitter *emitter, TsAsmPrototype prototype)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(emitter->builder));
    LLVMValueRef arguments[MOST_ARGUMENTS];
    unsigned count = LLVMCountParams(function);
    for (unsigned i = 0; i < count; i++) {
        arguments[i] =
            extend(emitter->builder, LLVMGetParam(function, i), prototype.unsigned_parameters >> i & 1);
        if (i < REGISTER_ARGUMENTS)
            ts_asm_set(emitter, TS_ASM_FIRST_ARGUMENT + (int)i, arguments[i]);
    }
    ts_asm_set(emitter, TS_ASM_SP,
               prototype.type == type_between_files() ? LLVMGetLastParam(function)
                                                      : fill_slots(emitter->builder, arguments, count));
}

static LLVMValueRef as_pointer(TsAsmEmitter *emitter, LLVMValueRef address, LLVMTypeRef type)
{
    return LLVMBuildIntToPtr(emitter->builder, ts_asm_widen_address(emitter, address), type, "");
}

void ts_asm_leave(TsAsmEmitter *emitter, TsAsmPrototype prototype)
{
    LLVMTypeRef type = LLVMGetReturnType(prototype.type);
    LLVMValueRef result = NULL;
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        result = as_pointer(emitter, ts_asm_get(emitter, TS_ASM_RESULT, LLVMInt64Type()), type);
    else if (type != LLVMVoidType())
        result = ts_asm_get(emitter, TS_ASM_RESULT, type);
    LLVMBuildRet(emitter->builder, result);
}

static LLVMValueRef take_argument(TsAsmEmitter *emitter, unsigned index, LLVMTypeRef type, gint64 *slots_end)
{
    LLVMBuilderRef builder = emitter->builder;
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return as_pointer(emitter, take_argument(emitter, index, LLVMInt64Type(), slots_end), type);
    if (index < REGISTER_ARGUMENTS)
        return ts_asm_get(emitter, TS_ASM_FIRST_ARGUMENT + (int)index, type);
    LLVMValueRef top = ts_asm_get(emitter, TS_ASM_SP, ts_ir_pointer_type());
    return LLVMBuildLoad2(builder, type, ts_ir_offset(builder, top, next_slot(slots_end, type), type), "");
}

/* ---- The libraries ---- */

/* The result and then each parameter: void, int, long, pointer, float or double. A dot stands for what the
 * last one, a format, asks for. */
static const struct {
    const char *signature, *names;
} library[] = {
    {"iippipiii", "athread_get"},
    {"iippipii", "athread_put"},
    {"iii", "athread_syn"},
    {"v", "athread_dma_barrier|abort"},
    {"l", "get_allocatable_size|random"},
    {"ll", "ldm_malloc|malloc|labs"},
    {"vpl", "ldm_free"},
    {"vp", "free"},
    {"vi", "exit|srand"},
    {"i", "rand"},
    {"ii", "abs|putchar"},
    {"ip", "puts|fflush|atoi|penv_\\w+"},
    {"ipp", "fputs|strcmp|gettimeofday"},
    {"lp", "strlen"},
    {"pppl", "memcpy|memmove"},
    {"ppil", "memset"},
    {"ippl", "memcmp"},
    {"ip.", "printf"},
    {"ipp.", "fprintf|sprintf"},
    {"iplp.", "snprintf"},
#define OF_ONE_REAL \
    "(sqrt|cbrt|fabs|floor|ceil|round|trunc|exp|exp2|expm1|log|log2|log10|log1p|erf|a?(sin|cos|tan)h?)"
#define OF_TWO_REALS "(pow|atan2|fmod|hypot|fmin|fmax)"
    {"dd", OF_ONE_REAL},
    {"ff", OF_ONE_REAL "f"},
    {"ddd", OF_TWO_REALS},
    {"fff", OF_TWO_REALS "f"},
};

static const char *signature_of(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(library); i++) {
        g_autofree char *pattern = g_strdup_printf("^(%s)$", library[i].names);
        if (g_regex_match_simple(pattern, name, G_REGEX_RAW, 0))
            return library[i].signature;
    }
    return NULL;
}

static LLVMTypeRef type_of_letter(char letter)
{
    static const char letters[] = "vilpfd";
    LLVMTypeRef types[] = {LLVMVoidType(),       LLVMInt32Type(), LLVMInt64Type(),
                           ts_ir_pointer_type(), LLVMFloatType(), LLVMDoubleType()};
    return types[strchr(letters, letter) - letters];
}

static LLVMTypeRef type_of_signature(const char *signature)
{
    LLVMTypeRef parameters[MOST_ARGUMENTS];
    unsigned count = strcspn(signature + 1, ".");
    for (unsigned i = 0; i < count; i++)
        parameters[i] = type_of_letter(signature[i + 1]);
    return LLVMFunctionType(type_of_letter(*signature), parameters, count, signature[count + 1] == '.');
}

/* The string of this file that a register is known to point to, or NULL. */
static char *string_in(TsAsmEmitter *emitter, int reg)
{
    TsLinear address =
        ts_linear_of(ts_asm_get(emitter, reg, LLVMInt64Type()), LLVMGetInsertBlock(emitter->builder));
    const GPtrArray *symbols = emitter->unit->symbols;
    for (guint i = 0; address.count == 1 && i < symbols->len; i++) {
        const TsAsmSection *section = ((TsAsmSymbol *)symbols->pdata[i])->section;
        if (section == NULL || emitter->symbols[i] == NULL ||
            ts_ir_base(emitter->symbols[i]) != address.terms[0].value)
            continue;
        for (guint j = 0; j < section->pieces->len; j++) {
            const TsAsmPiece *piece = &g_array_index(section->pieces, TsAsmPiece, j);
            guint64 skipped = (guint64)address.constant - piece->offset;
            if (piece->bytes != NULL && skipped < piece->bytes->len)
                return g_strndup((char *)piece->bytes->data + skipped, piece->bytes->len - skipped);
        }
    }
    return NULL;
}

/* Appends the types that the format in the last of the `count` parameters asks for. */
static gboolean add_formatted(TsAsmEmitter *emitter, LLVMTypeRef *parameters, unsigned *count)
{
    g_autofree char *format = string_in(emitter, TS_ASM_FIRST_ARGUMENT + (int)*count - 1);
    int kinds[MOST_ARGUMENTS] = {0};
    gsize room = MOST_ARGUMENTS - *count;
    gsize asked = format != NULL ? parse_printf_format(format, room, kinds) : G_MAXSIZE;
    for (gsize i = 0; asked <= room && i < asked; i++) {
        int kind = kinds[i] & ~PA_FLAG_MASK;
        parameters[(*count)++] = type_of_letter(kind == PA_DOUBLE ? 'd' : kind == PA_STRING ? 'p' : 'l');
    }
    return asked <= room;
}

/* ---- Calls ---- */

static gboolean call_as(TsAsmEmitter *emitter, LLVMValueRef callee, LLVMTypeRef type, GError **error)
{
    LLVMTypeRef parameters[MOST_ARGUMENTS];
    LLVMValueRef arguments[MOST_ARGUMENTS];
    unsigned count = LLVMCountParamTypes(type);
    LLVMGetParamTypes(type, parameters);
    if (LLVMIsFunctionVarArg(type) && !add_formatted(emitter, parameters, &count))
        return ts_asm_refuse(
            emitter->instruction->place, error,
            "the format of this call is not known; load the address of a string of this file "
            "before it, with no branch between");
    gint64 slots_end = 0;
    for (unsigned i = 0; i < count; i++)
        arguments[i] = type == type_between_files() && i == REGISTER_ARGUMENTS
                           ? ts_asm_get(emitter, TS_ASM_SP, parameters[i])
                           : take_argument(emitter, i, parameters[i], &slots_end);
    LLVMValueRef result = LLVMBuildCall2(
        emitter->builder, type, LLVMConstPointerCast(callee, LLVMPointerType(type, 0)), arguments, count, "");
    if (LLVMGetReturnType(type) != LLVMVoidType())
        ts_asm_set(emitter, TS_ASM_RESULT,
                   extend(emitter->builder, result, has_attribute(callee, 0, "zeroext")));
    return TRUE;
}

/* slave.h has it inline. */
static void get_id(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef word = LLVMInt32Type();
    LLVMValueRef asked = ts_asm_get(emitter, TS_ASM_FIRST_ARGUMENT, word);
    LLVMValueRef own = LLVMBuildLoad2(
        builder, word, LLVMBuildIntToPtr(builder, ts_asm_ldm_start(emitter), LLVMPointerType(word, 0), ""),
        "");
    ts_asm_set(emitter, TS_ASM_RESULT,
               LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSLT, asked, ts_ir_int32(0), ""), own,
                               asked, ""));
}

gboolean ts_asm_call(TsAsmEmitter *emitter, LLVMValueRef callee, GError **error)
{
    TsAsmPlace place = emitter->instruction->place;
    if (!LLVMIsAFunction(callee))
        return ts_asm_refuse(place, error, "%s is data, and cannot be called",
                             ts_asm_destination(emitter->instruction));
    if (ts_written_label(callee) != NULL)
        return call_as(emitter, callee, type_between_files(), error);
    const char *name = ts_ir_name(callee) + strlen(TS_SLAVE_PREFIX);
    if (!LLVMIsDeclaration(callee)) {
        if (!ts_asm_can_pass(callee))
            return ts_asm_refuse(
                place, error,
                "assembly cannot call %s, which takes or returns a structure or has a list of "
                "any length; pass pointers",
                name);
        return call_as(emitter, callee, LLVMGlobalGetValueType(callee), error);
    }
    if (g_str_equal(name, "athread_get_id") || g_str_equal(name, "athread_get_core")) {
        get_id(emitter);
        return TRUE;
    }
    if (signature_of(name) == NULL)
        return ts_asm_refuse(
            place, error,
            "there is no label %s, no slave file defines it, and assembly can call no function "
            "of that name in the libraries; link its file, or call it from C",
            name);
    return call_as(emitter, callee, type_of_signature(signature_of(name)), error);
}
