/* Inline assembly: each Sunway instruction that programs use becomes IR, or a call of the runtime.
 *
 * A statement is a straight list of instructions. Its operands are the compiler's (%0) or registers ($1), and
 * each holds a value of whatever type was last put there. Labels and branches are refused. */
#include "compiler/assembly.h"

#include <stdlib.h>
#include <string.h>

#include "machine/mesh/core.h"

#define REGISTERS 32
#define ZERO_REGISTER 31
#define MOST_OPERANDS 60 /* gcc allows 30, and each output may be an input too */

enum {
    ROW_SCOPE,
    COLUMN_SCOPE
};

typedef struct {
    LLVMValueRef value; /* NULL while it is unset */
    LLVMTypeRef type;   /* of an output */
    gboolean in_memory; /* then `value` is its address */
} Operand;

typedef struct {
    LLVMBuilderRef builder;
    Operand operands[MOST_OPERANDS], registers[REGISTERS];
    int operand_count;
    char **fields;      /* the operands of the instruction in hand, as written */
    gboolean malformed; /* one of them made no sense */
} Statement;

/* ---- Operands ---- */

/* In IR, %0 is written $0 or ${0:modifier}, and $1 is written $$1. NULL for anything else. */
static Operand *find_operand(Statement *statement, const char *text)
{
    gboolean is_register = g_str_has_prefix(text, "$$");
    const char *digits = text + strspn(text, "${");
    long number = strtol(digits, NULL, 10);
    if (*text != '$' || !g_ascii_isdigit(*digits) ||
        number >= (is_register ? REGISTERS : statement->operand_count))
        return NULL;
    return is_register ? &statement->registers[number] : &statement->operands[number];
}

static LLVMValueRef read_text(Statement *statement, const char *text)
{
    const Operand *operand = find_operand(statement, text);
    if (operand != NULL)
        return operand->value != NULL ? operand->value : ts_ir_int64(0);
    char *end;
    gint64 number = g_ascii_strtoll(text, &end, 0);
    statement->malformed |= *end != '\0';
    return ts_ir_int64(number);
}

static LLVMValueRef as_type(Statement *statement, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    return ts_ir_from_register(statement->builder, ts_ir_to_register(statement->builder, value), type);
}

static LLVMValueRef read_field(Statement *statement, int field)
{
    return read_text(statement, statement->fields[field]);
}

static LLVMValueRef read_integer(Statement *statement, int field)
{
    return as_type(statement, read_field(statement, field), LLVMInt64Type());
}

/* An address is a memory operand, a number, or OFFSET(BASE). */
static LLVMValueRef read_address(Statement *statement, int field)
{
    g_auto(GStrv) parts = g_strsplit_set(statement->fields[field], "()", 3);
    LLVMValueRef address = as_type(statement, read_text(statement, g_strstrip(parts[0])), LLVMInt64Type());
    if (parts[1] == NULL)
        return address;
    LLVMValueRef base = as_type(statement, read_text(statement, g_strstrip(parts[1])), LLVMInt64Type());
    return LLVMBuildAdd(statement->builder, base, address, "");
}

static void write_field(Statement *statement, int field, LLVMValueRef value)
{
    Operand *operand = find_operand(statement, statement->fields[field]);
    if (operand == NULL || operand->in_memory)
        statement->malformed = TRUE;
    else if (operand != &statement->registers[ZERO_REGISTER])
        operand->value = value;
}

/* The type in which a result is wanted. */
static LLVMTypeRef type_for(Statement *statement, int field)
{
    const Operand *operand = find_operand(statement, statement->fields[field]);
    return operand != NULL && operand->type != NULL ? operand->type : LLVMVectorType(LLVMInt64Type(), 4);
}

/* ---- Instructions. Each takes a variant from its row of the table. ---- */

static void nothing(Statement *statement G_GNUC_UNUSED, int variant G_GNUC_UNUSED)
{
}

static void fence(Statement *statement, int variant G_GNUC_UNUSED)
{
    ts_ir_call(statement->builder, "ts.fence", LLVMVoidType(), NULL, 0);
}

static void load_immediate(Statement *statement, int variant G_GNUC_UNUSED)
{
    write_field(statement, 0, read_address(statement, 1));
}

static void move(Statement *statement, int variant G_GNUC_UNUSED)
{
    write_field(statement, 1, read_field(statement, 0));
}

static void read_cycles(Statement *statement, int variant G_GNUC_UNUSED)
{
    write_field(statement, 0, ts_ir_call(statement->builder, "ts.cycles", LLVMInt64Type(), NULL, 0));
}

static void read_status(Statement *statement, int variant)
{
    const guint64 cycle_counter = 4;
    LLVMValueRef number = read_integer(statement, 1);
    if (LLVMIsAConstantInt(number) && LLVMConstIntGetZExtValue(number) == cycle_counter)
        read_cycles(statement, variant);
    else
        write_field(statement, 0, ts_ir_call(statement->builder, "ts.status", LLVMInt64Type(), &number, 1));
}

static void send(Statement *statement, int axis, LLVMValueRef to, LLVMValueRef value)
{
    LLVMValueRef arguments[] = {ts_ir_int32(axis), to, value};
    ts_ir_call_overloaded(statement->builder, "ts.put", LLVMTypeOf(value), LLVMVoidType(), arguments, 3);
}

static void put(Statement *statement, int axis)
{
    send(statement, axis, read_integer(statement, 1), read_field(statement, 0));
}

static void get(Statement *statement, int axis)
{
    LLVMValueRef argument = ts_ir_int32(axis);
    LLVMTypeRef type = type_for(statement, 0);
    write_field(statement, 0, ts_ir_call_overloaded(statement->builder, "ts.get", type, type, &argument, 1));
}

static LLVMValueRef load(Statement *statement, LLVMTypeRef type)
{
    LLVMValueRef address =
        LLVMBuildIntToPtr(statement->builder, read_address(statement, 1), LLVMPointerType(type, 0), "");
    return LLVMBuildLoad2(statement->builder, type, address, "");
}

static void load_and_broadcast(Statement *statement, int axis)
{
    LLVMValueRef value = load(statement, LLVMVectorType(LLVMDoubleType(), 4));
    send(statement, axis, ts_ir_int64(TS_TO_ALL), value);
    write_field(statement, 0, value);
}

static void load_element_and_broadcast(Statement *statement, int axis)
{
    LLVMValueRef none = LLVMGetUndef(LLVMVectorType(LLVMDoubleType(), 4));
    LLVMValueRef first = LLVMBuildInsertElement(statement->builder, none, load(statement, LLVMDoubleType()),
                                                ts_ir_int32(0), "");
    LLVMValueRef value = LLVMBuildShuffleVector(statement->builder, first, none,
                                                LLVMConstNull(LLVMVectorType(LLVMInt32Type(), 4)), "");
    send(statement, axis, ts_ir_int64(TS_TO_ALL), value);
    write_field(statement, 0, value);
}

static void load_integer(Statement *statement, int bits)
{
    LLVMValueRef value = load(statement, LLVMIntType(bits));
    LLVMSetVolatile(value, TRUE);
    write_field(statement, 0, value);
}

static void store_integer(Statement *statement, int bits)
{
    LLVMValueRef value = as_type(statement, read_field(statement, 0), LLVMIntType(bits));
    LLVMValueRef address = LLVMBuildIntToPtr(statement->builder, read_address(statement, 1),
                                             LLVMPointerType(LLVMTypeOf(value), 0), "");
    LLVMSetVolatile(LLVMBuildStore(statement->builder, value, address), TRUE);
}

static LLVMValueRef combine(Statement *statement, LLVMOpcode opcode)
{
    LLVMValueRef right = read_integer(statement, 1);
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        right = LLVMBuildAnd(statement->builder, right, ts_ir_int64(63), "");
    return LLVMBuildBinOp(statement->builder, opcode, read_integer(statement, 0), right, "");
}

static void compute_long(Statement *statement, int opcode)
{
    write_field(statement, 2, combine(statement, opcode));
}

static void compute_word(Statement *statement, int opcode)
{
    write_field(statement, 2,
                LLVMBuildTrunc(statement->builder, combine(statement, opcode), LLVMInt32Type(), ""));
}

static void barrier(Statement *statement, int scope)
{
    LLVMValueRef arguments[] = {ts_ir_int32(scope),
                                as_type(statement, read_field(statement, 0), LLVMInt32Type())};
    ts_ir_call(statement->builder, "ts.barrier", LLVMInt32Type(), arguments, 2);
}

static void start_dma(Statement *statement, int variant G_GNUC_UNUSED)
{
    LLVMValueRef arguments[] = {
        as_type(statement, read_field(statement, 0), LLVMVectorType(LLVMInt32Type(), 4)),
        read_integer(statement, 1), read_integer(statement, 2)};
    ts_ir_call(statement->builder, "ts.dma", LLVMVoidType(), arguments, 3);
}

static void fetch_and_add(Statement *statement, int bytes)
{
    LLVMValueRef arguments[] = {read_address(statement, 1), ts_ir_int32(bytes), ts_ir_int64(1)};
    write_field(statement, 0, ts_ir_call(statement->builder, "ts.fetch_add", LLVMInt64Type(), arguments, 3));
}

static void square_root(Statement *statement, int lane_bits)
{
    LLVMTypeRef type = LLVMVectorType(lane_bits == 32 ? LLVMFloatType() : LLVMDoubleType(), 4);
    LLVMValueRef value = as_type(statement, read_field(statement, 0), type);
    write_field(statement, 1, ts_ir_call_intrinsic(statement->builder, "llvm.sqrt", &value, 1));
}

typedef struct {
    const char *mnemonic;
    guint fields;
    void (*lower)(Statement *statement, int variant);
    int variant;
    gboolean on_mpe_too;
} Mnemonic;

static const Mnemonic mnemonics[] = {
    {.mnemonic = "nop", .fields = 0, .lower = nothing, .on_mpe_too = TRUE},
    {.mnemonic = "unop", .fields = 0, .lower = nothing, .on_mpe_too = TRUE},
    {.mnemonic = "memb", .fields = 0, .lower = fence, .on_mpe_too = TRUE},
    {.mnemonic = "ldi", .fields = 2, .lower = load_immediate, .on_mpe_too = TRUE},
    {.mnemonic = "mov", .fields = 2, .lower = move, .on_mpe_too = TRUE},
    {.mnemonic = "ldw", .fields = 2, .lower = load_integer, .variant = 32, .on_mpe_too = TRUE},
    {.mnemonic = "ldl", .fields = 2, .lower = load_integer, .variant = 64, .on_mpe_too = TRUE},
    {.mnemonic = "stw", .fields = 2, .lower = store_integer, .variant = 32, .on_mpe_too = TRUE},
    {.mnemonic = "stl", .fields = 2, .lower = store_integer, .variant = 64, .on_mpe_too = TRUE},
    {.mnemonic = "addw", .fields = 3, .lower = compute_word, .variant = LLVMAdd, .on_mpe_too = TRUE},
    {.mnemonic = "subw", .fields = 3, .lower = compute_word, .variant = LLVMSub, .on_mpe_too = TRUE},
    {.mnemonic = "addl", .fields = 3, .lower = compute_long, .variant = LLVMAdd, .on_mpe_too = TRUE},
    {.mnemonic = "subl", .fields = 3, .lower = compute_long, .variant = LLVMSub, .on_mpe_too = TRUE},
    {.mnemonic = "and", .fields = 3, .lower = compute_long, .variant = LLVMAnd, .on_mpe_too = TRUE},
    {.mnemonic = "bis", .fields = 3, .lower = compute_long, .variant = LLVMOr, .on_mpe_too = TRUE},
    {.mnemonic = "xor", .fields = 3, .lower = compute_long, .variant = LLVMXor, .on_mpe_too = TRUE},
    {.mnemonic = "sll", .fields = 3, .lower = compute_long, .variant = LLVMShl, .on_mpe_too = TRUE},
    {.mnemonic = "srl", .fields = 3, .lower = compute_long, .variant = LLVMLShr, .on_mpe_too = TRUE},
    {.mnemonic = "sra", .fields = 3, .lower = compute_long, .variant = LLVMAShr, .on_mpe_too = TRUE},
    {.mnemonic = "rtc", .fields = 1, .lower = read_cycles, .on_mpe_too = TRUE},
    {.mnemonic = "vsqrtd", .fields = 2, .lower = square_root, .variant = 64, .on_mpe_too = TRUE},
    {.mnemonic = "vsqrts", .fields = 2, .lower = square_root, .variant = 32, .on_mpe_too = TRUE},
    {.mnemonic = "rcsr", .fields = 2, .lower = read_status},
    {.mnemonic = "wcsr", .fields = 2, .lower = nothing}, /* it sets up event counters, which read 0 */
    {.mnemonic = "putr", .fields = 2, .lower = put, .variant = TS_AXIS_ROW},
    {.mnemonic = "putc", .fields = 2, .lower = put, .variant = TS_AXIS_COLUMN},
    {.mnemonic = "getr", .fields = 1, .lower = get, .variant = TS_AXIS_ROW},
    {.mnemonic = "getc", .fields = 1, .lower = get, .variant = TS_AXIS_COLUMN},
    {.mnemonic = "vldr", .fields = 2, .lower = load_and_broadcast, .variant = TS_AXIS_ROW},
    {.mnemonic = "vldc", .fields = 2, .lower = load_and_broadcast, .variant = TS_AXIS_COLUMN},
    {.mnemonic = "ldder", .fields = 2, .lower = load_element_and_broadcast, .variant = TS_AXIS_ROW},
    {.mnemonic = "lddec", .fields = 2, .lower = load_element_and_broadcast, .variant = TS_AXIS_COLUMN},
    {.mnemonic = "synr", .fields = 1, .lower = barrier, .variant = ROW_SCOPE},
    {.mnemonic = "sync", .fields = 1, .lower = barrier, .variant = COLUMN_SCOPE},
    {.mnemonic = "dma", .fields = 3, .lower = start_dma},
    {.mnemonic = "faaw", .fields = 2, .lower = fetch_and_add, .variant = 4},
    {.mnemonic = "faal", .fields = 2, .lower = fetch_and_add, .variant = 8},
};

static gboolean lower_instruction(Statement *statement, const char *text, LLVMValueRef call, gboolean slave,
                                  GError **error)
{
    g_autofree char *name = g_strndup(text, strcspn(text, " \t$"));
    const Mnemonic *row = mnemonics, *end = mnemonics + G_N_ELEMENTS(mnemonics);
    while (row < end && g_ascii_strcasecmp(row->mnemonic, name) != 0)
        row++;
    if (row == end && strchr(name, ':') != NULL)
        return ts_ir_refuse(call, error,
                            "labels are not supported in inline assembly; write the loop or the branch in C");
    if (row == end)
        return ts_ir_refuse(call, error,
                            "'%s' is not supported in inline assembly; write this statement in C, with the "
                            "operators and intrinsics of simd.h",
                            name);
    if (!slave && !row->on_mpe_too)
        return ts_ir_refuse(call, error, "only a CPE has the instruction '%s'; compile this file with -slave",
                            name);

    g_autofree char *rest = g_strstrip(g_strdup(text + strlen(name)));
    g_auto(GStrv) fields = g_strsplit(rest, ",", -1);
    statement->fields = fields;
    statement->malformed = g_strv_length(fields) != row->fields;
    for (char **field = fields; *field != NULL; field++)
        statement->malformed |= *g_strstrip(*field) == '\0';
    if (!statement->malformed)
        row->lower(statement, row->variant);
    statement->fields = NULL;
    if (statement->malformed)
        return ts_ir_refuse(
            call, error, "cannot read the operands of '%s'; it takes %u, each such as %%0, $1, 8 or 0(%%1)",
            name, row->fields);
    return TRUE;
}

/* ---- Statements ---- */

/* LLVM 14 gives an asm value's two strings only in print, as "...", "..." with \XX escapes. */
static char *next_quoted(const char **cursor)
{
    GString *text = g_string_new(NULL);
    const char *next = strchr(*cursor, '"') + 1;
    for (; *next != '"'; next++) {
        if (*next != '\\') {
            g_string_append_c(text, *next);
        } else if (*++next == '\\') {
            g_string_append_c(text, '\\');
        } else {
            g_string_append_c(text, 16 * g_ascii_xdigit_value(next[0]) + g_ascii_xdigit_value(next[1]));
            next++;
        }
    }
    *cursor = next + 1;
    return g_string_free(text, FALSE);
}

static gboolean has_many_results(LLVMValueRef call)
{
    return LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMStructTypeKind;
}

/* Outputs come first. Those in registers are the call's results, and all else is an argument. */
static void bind_operands(Statement *statement, LLVMValueRef call, char **constraints)
{
    unsigned arguments = 0, results = 0;
    for (; *constraints != NULL && **constraints != '~' && statement->operand_count < MOST_OPERANDS;
         constraints++) {
        Operand *operand = &statement->operands[statement->operand_count++];
        operand->in_memory = strchr(*constraints, '*') != NULL;
        if (**constraints == '=' && !operand->in_memory) {
            LLVMTypeRef type = LLVMTypeOf(call);
            operand->type = has_many_results(call) ? LLVMStructGetTypeAtIndex(type, results++) : type;
            continue;
        }
        operand->value = LLVMGetOperand(call, arguments++);
        if (g_ascii_isdigit(**constraints))
            statement->operands[strtol(*constraints, NULL, 10)].value = operand->value;
    }
}

static LLVMValueRef collect_results(Statement *statement, LLVMValueRef call)
{
    LLVMValueRef all = has_many_results(call) ? LLVMGetUndef(LLVMTypeOf(call)) : NULL;
    unsigned results = 0;
    for (const Operand *operand = statement->operands;
         operand < statement->operands + statement->operand_count; operand++) {
        if (operand->type == NULL)
            continue;
        LLVMValueRef value = operand->value != NULL ? as_type(statement, operand->value, operand->type)
                                                    : LLVMConstNull(operand->type);
        all = has_many_results(call) ? LLVMBuildInsertValue(statement->builder, all, value, results++, "")
                                     : value;
    }
    return all;
}

/* An empty statement hides its operands from the optimiser, and stops it from moving accesses. */
static void hide_operands(Statement *statement)
{
    ts_ir_call(statement->builder, "ts.opaque", LLVMVoidType(), NULL, 0);
    for (Operand *operand = statement->operands; operand < statement->operands + statement->operand_count;
         operand++) {
        if (operand->value == NULL)
            continue;
        LLVMTypeRef type = LLVMTypeOf(operand->value);
        operand->value =
            ts_ir_call_overloaded(statement->builder, "ts.opaque", type, type, &operand->value, 1);
    }
}

/* An input that is only scratch room need not be read, and at -O0 nothing else would drop its load. */
static void replace_statement(LLVMValueRef call, LLVMValueRef results)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef input = LLVMGetOperand(call, i);
        if (LLVMIsALoadInst(input) && !LLVMGetVolatile(input) && input != results &&
            ts_ir_only_user(input) == call)
            g_ptr_array_add(loads, input);
    }
    ts_ir_replace(call, results);
    for (guint i = 0; i < loads->len; i++)
        LLVMInstructionEraseFromParent(loads->pdata[i]);
}

/* The instructions are the SW26010's, whose registers have four lanes of floats or 256 bits of integers. */
static gboolean has_wider_operand(const Statement *statement, LLVMModuleRef module)
{
    for (const Operand *operand = statement->operands;
         operand < statement->operands + statement->operand_count; operand++) {
        LLVMTypeRef type = operand->type != NULL ? operand->type : LLVMTypeOf(operand->value);
        if (ts_ir_is_vector(type) &&
            (ts_ir_is_floating(type) ? LLVMGetVectorSize(type) > 4 : ts_ir_size(module, type) > 32))
            return TRUE;
    }
    return FALSE;
}

static gboolean lower_statement(LLVMValueRef call, gboolean slave, GError **error)
{
    char *printed = LLVMPrintValueToString(LLVMGetCalledValue(call));
    const char *cursor = strstr(printed, "asm ");
    g_autofree char *template = next_quoted(&cursor), *constraint_list = next_quoted(&cursor);
    LLVMDisposeMessage(printed);

    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
    Statement statement = {.builder = builder};
    g_auto(GStrv) constraints = g_strsplit(constraint_list, ",", -1),
                  lines = g_strsplit_set(template, "\n;", -1);
    bind_operands(&statement, call, constraints);
    gboolean empty = TRUE;
    for (char **line = lines; *line != NULL; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        if (*g_strstrip(*line) == '\0')
            continue;
        empty = FALSE;
        if (has_wider_operand(&statement, ts_ir_module_of(call)))
            return ts_ir_refuse(call, error,
                                "register messages and inline assembly take no vector that is wider than the "
                                "types of simd.h; split it into those");
        if (!lower_instruction(&statement, *line, call, slave, error))
            return FALSE;
    }
    if (empty)
        hide_operands(&statement);
    replace_statement(call, collect_results(&statement, call));
    return TRUE;
}

gboolean ts_assembly_lower(LLVMModuleRef module, gboolean slave, GError **error)
{
    size_t length;
    LLVMGetModuleInlineAsm(module, &length);
    if (length > 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: assembly outside a function is not supported; write it in C",
                    LLVMGetSourceFileName(module, &length));
        return FALSE;
    }
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++) {
            LLVMValueRef call = instructions->pdata[i];
            if (LLVMIsACallBrInst(call))
                return ts_ir_refuse(call, error, "asm goto is not supported; write the branch in C");
            if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(LLVMGetCalledValue(call)) &&
                !lower_statement(call, slave, error))
                return FALSE;
        }
    }
    return TRUE;
}
