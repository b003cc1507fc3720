/* A statement is issued as it is written. It stays a call that the optimiser cannot see into, and becomes IR
 * at the link. But one that is a single instruction of the runtime or of memory, such as the headers have,
 * becomes IR at once, and is scheduled with the compiled code around it. */
#include "compiler/assembly/inline.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/assembly/convention.h"
#include "compiler/assembly/parse.h"
#include "compiler/assembly/translate.h"
#include "compiler/assembly/written.h"

#define MOST_OPERANDS (TS_ASM_REGISTERS - TS_ASM_FIRST_OPERAND)
#define NO_ARGUMENT (-1)

typedef struct {
    LLVMValueRef call;
    TsAsmOperand operands[MOST_OPERANDS];
    int arguments[MOST_OPERANDS]; /* the call's, of each operand that is an input by itself */
    gboolean is_immediate[MOST_OPERANDS];
    int operand_count;
    TsAsmUnit *unit;
} Statement;

static void clear_statement(Statement *statement)
{
    g_clear_pointer(&statement->unit, ts_asm_unit_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, clear_statement)

/* ---- Reading ---- */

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
static void bind_operands(Statement *statement, char **constraints)
{
    LLVMValueRef call = statement->call;
    int arguments = 0, results = 0;
    for (; *constraints != NULL && **constraints != '~' && statement->operand_count < MOST_OPERANDS;
         constraints++) {
        int number = statement->operand_count++;
        TsAsmOperand *operand = &statement->operands[number];
        operand->in_memory = strchr(*constraints, '*') != NULL;
        statement->arguments[number] = NO_ARGUMENT;
        if (**constraints == '=' && !operand->in_memory) {
            LLVMTypeRef type = LLVMTypeOf(call);
            operand->type = has_many_results(call) ? LLVMStructGetTypeAtIndex(type, results++) : type;
            continue;
        }
        operand->value = LLVMGetOperand(call, arguments);
        if (g_ascii_isdigit(**constraints)) {
            statement->operands[strtol(*constraints, NULL, 10)].value = operand->value;
        } else {
            statement->arguments[number] = arguments;
            statement->is_immediate[number] =
                LLVMIsAConstantInt(operand->value) && !strchr(*constraints, 'r');
        }
        arguments++;
    }
}

/* In IR, %0 is written $0 or ${0:modifier}, %= is ${:uid}, and $1 is $$1. An immediate becomes its number. */
static char *restore_text(const Statement *statement, const char *template)
{
    GString *text = g_string_new(NULL);
    while (*template != '\0') {
        if (*template != '$' || template[1] == '$') {
            g_string_append_c(text, *template);
            template += *template == '$' ? 2 : 1;
            continue;
        }
        gboolean is_braced = template[1] == '{';
        const char *digits = template + 1 + is_braced;
        char *end;
        long number = strtol(digits, &end, 10);
        if (end > digits && number >= 0 && number < statement->operand_count &&
            statement->is_immediate[number])
            g_string_append_printf(text, "%lld", LLVMConstIntGetSExtValue(statement->operands[number].value));
        else
            g_string_append_printf(text, end > digits ? "%%%ld" : "%ld", number);
        template = is_braced &&strchr(end, '}') != NULL ? strchr(end, '}') + 1 : end;
    }
    return g_string_free(text, FALSE);
}

static gboolean is_statement(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static gboolean read_statement(Statement *statement, gboolean slave, GError **error)
{
    char *printed = LLVMPrintValueToString(LLVMGetCalledValue(statement->call));
    const char *cursor = strstr(printed, "asm ");
    g_autofree char *template = next_quoted(&cursor), *constraint_list = next_quoted(&cursor);
    LLVMDisposeMessage(printed);
    g_auto(GStrv) constraints = g_strsplit(constraint_list, ",", -1);
    bind_operands(statement, constraints);
    g_autofree char *text = restore_text(statement, template);
    TsSourceLine line = ts_ir_line(statement->call);
    statement->unit = ts_asm_parse_statement((TsAsmPlace){.file = line.file, .line = line.line}, text,
                                             statement->operand_count, slave, error);
    return statement->unit != NULL;
}

static const TsAsmInstruction *first_instruction(const Statement *statement)
{
    return &g_array_index(statement->unit->instructions, TsAsmInstruction, 0);
}

/* `take` gives the value of the output in a register. */
static LLVMValueRef collect_results(const Statement *statement, TsAsmEmitter *emitter,
                                    LLVMValueRef (*take)(TsAsmEmitter *, int reg, LLVMTypeRef))
{
    gboolean are_many = has_many_results(statement->call);
    LLVMValueRef all = are_many ? LLVMGetUndef(LLVMTypeOf(statement->call)) : NULL;
    unsigned results = 0;
    for (int i = 0; i < statement->operand_count; i++) {
        if (statement->operands[i].type == NULL)
            continue;
        LLVMValueRef value = take(emitter, TS_ASM_FIRST_OPERAND + i, statement->operands[i].type);
        all = are_many ? LLVMBuildInsertValue(emitter->builder, all, value, results++, "") : value;
    }
    return all;
}

/* ---- When its file is compiled ---- */

/* The instructions are the SW26010's, whose registers have four lanes of floats or 256 bits of integers. */
static gboolean check_operands(const Statement *statement, GError **error)
{
    for (const TsAsmOperand *operand = statement->operands;
         operand < statement->operands + statement->operand_count; operand++)
        if (!ts_asm_fits_register(operand->type != NULL ? operand->type : LLVMTypeOf(operand->value)))
            return ts_ir_refuse(statement->call, error,
                                "register messages and inline assembly take no vector that is wider than the "
                                "types of simd.h, and no number of over 64 bits; split it into those");
    for (const TsAsmInstruction *each = first_instruction(statement); each->mnemonic != NULL; each++) {
        const char *shape = each->mnemonic->shape, *result = strchr(shape, 'd');
        int number = result != NULL ? each->fields[result - shape].reg - TS_ASM_FIRST_OPERAND : -1;
        if (number >= 0 && statement->operands[number].in_memory)
            return ts_ir_refuse(
                statement->call, error,
                "'%s' gives its result to %%%d, which is in memory; use the constraint \"=r\"",
                each->mnemonic->name, number);
    }
    return TRUE;
}

static gboolean is_own_register(int reg)
{
    return reg != TS_ASM_NO_REGISTER && reg < TS_ASM_ZERO;
}

static gboolean stands_alone(const Statement *statement)
{
    const TsAsmInstruction *first = first_instruction(statement);
    if (statement->unit->instructions->len != 1 || (first->mnemonic->traits & TS_ASM_STANDS_ALONE) == 0)
        return FALSE;
    for (int i = 0; i < TS_ASM_MOST_FIELDS; i++)
        if (is_own_register(first->fields[i].reg) || is_own_register(first->fields[i].base))
            return FALSE;
    return TRUE;
}

/* Whether the statement surely writes a register before it reads it. */
static gboolean is_scratch(const Statement *statement, int reg)
{
    for (const TsAsmInstruction *each = first_instruction(statement);
         each->mnemonic != NULL && each->mnemonic->flow == TS_ASM_GOES_ON; each++) {
        gboolean writes = FALSE;
        for (int i = 0; each->mnemonic->shape[i] != '\0'; i++) {
            if (each->fields[i].reg != reg && each->fields[i].base != reg)
                continue;
            if (each->mnemonic->shape[i] != 'd')
                return FALSE;
            writes = TRUE;
        }
        if (writes)
            return TRUE;
    }
    return FALSE;
}

/* At -O0 nothing else would drop the load of an input that is not used, and --check would see it. */
static void drop_if_unused(LLVMValueRef input)
{
    if (LLVMIsALoadInst(input) && !LLVMGetVolatile(input) && LLVMGetFirstUse(input) == NULL)
        LLVMInstructionEraseFromParent(input);
}

/* An empty statement hides its operands from the optimiser, and stops it from moving accesses. */
static void hide_operands(Statement *statement, LLVMBuilderRef builder)
{
    ts_ir_call(builder, "ts.opaque", LLVMVoidType(), NULL, 0);
    for (TsAsmOperand *operand = statement->operands;
         operand < statement->operands + statement->operand_count; operand++) {
        if (operand->value == NULL)
            continue;
        LLVMTypeRef type = LLVMTypeOf(operand->value);
        operand->value = ts_ir_call_overloaded(builder, "ts.opaque", type, type, &operand->value, 1);
    }
}

static void lower_in_place(Statement *statement, gboolean slave)
{
    LLVMValueRef call = statement->call;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
    TsAsmEmitter emitter = {.builder = builder,
                            .instruction = first_instruction(statement),
                            .unit = statement->unit,
                            .operands = statement->operands,
                            .slave = slave};
    if (emitter.instruction->mnemonic != NULL)
        emitter.instruction->mnemonic->emit(&emitter);
    else
        hide_operands(statement, builder);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (!g_ptr_array_find(inputs, LLVMGetOperand(call, i), NULL))
            g_ptr_array_add(inputs, LLVMGetOperand(call, i));
    ts_ir_replace(call, collect_results(statement, &emitter, ts_asm_get));
    for (guint i = 0; i < inputs->len; i++)
        drop_if_unused(inputs->pdata[i]);
}

/* Programs often leave out volatile and the clobber of memory, so each statement is given both. */
static void keep_for_link(const Statement *statement)
{
    ts_ir_forget_effects(statement->call);
    for (int i = 0; i < statement->operand_count; i++) {
        LLVMValueRef input = statement->operands[i].value;
        if (statement->arguments[i] == NO_ARGUMENT || !is_scratch(statement, TS_ASM_FIRST_OPERAND + i))
            continue;
        LLVMSetOperand(statement->call, statement->arguments[i], LLVMConstNull(LLVMTypeOf(input)));
        drop_if_unused(input);
    }
}

static gboolean prepare_statement(LLVMValueRef call, gboolean slave, GError **error)
{
    g_auto(Statement) statement = {.call = call};
    if (!read_statement(&statement, slave, error))
        return FALSE;
    gboolean is_empty = statement.unit->instructions->len == 0;
    if (!is_empty && !check_operands(&statement, error))
        return FALSE;
    if (is_empty || stands_alone(&statement))
        lower_in_place(&statement, slave);
    else
        keep_for_link(&statement);
    return TRUE;
}

static GPtrArray *statements_of(LLVMValueRef function)
{
    GPtrArray *statements = g_ptr_array_new();
    TS_FOR_BLOCKS (block, function)
        TS_FOR_INSTRUCTIONS (instruction, block)
            if (is_statement(instruction) || LLVMIsACallBrInst(instruction))
                g_ptr_array_add(statements, instruction);
    return statements;
}

gboolean ts_asm_prepare_statements(LLVMModuleRef module, gboolean slave, GError **error)
{
    size_t length;
    LLVMGetModuleInlineAsm(module, &length);
    if (length > 0) {
        g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                    "%s: assembly outside a function is not supported; move it to a .S file",
                    LLVMGetSourceFileName(module, &length));
        return FALSE;
    }
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) statements = statements_of(function);
        for (guint i = 0; i < statements->len; i++) {
            if (LLVMIsACallBrInst(statements->pdata[i]))
                return ts_ir_refuse(
                    statements->pdata[i], error,
                    "asm goto is not supported; branch to a label inside the statement, or in C");
            if (!prepare_statement(statements->pdata[i], slave, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* ---- At the link ---- */

/* Moves an instruction and the rest of its block to a new one, which the C interface has no call for. When a
 * block's uses are replaced, so are the mentions in its successors' phis; and the empty one has no
 * successors. */
static LLVMBasicBlockRef split_before(LLVMValueRef instruction)
{
    LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction),
                      tail = LLVMAppendBasicBlock(LLVMGetBasicBlockParent(head), "");
    LLVMMoveBasicBlockAfter(tail, head);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(head), LLVMBasicBlockAsValue(tail));
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilder();
    LLVMPositionBuilderAtEnd(builder, tail);
    while (instruction != NULL) {
        LLVMValueRef next = LLVMGetNextInstruction(instruction);
        g_autofree char *name = g_strdup(ts_ir_name(instruction));
        LLVMInstructionRemoveFromParent(instruction);
        LLVMInsertIntoBuilderWithName(builder, instruction, name);
        instruction = next;
    }
    return tail;
}

static void give_inputs(const Statement *statement, TsAsmEmitter *emitter)
{
    LLVMValueRef none = ts_asm_get_token(emitter, TS_ASM_ZERO);
    for (int i = 0; i < statement->operand_count; i++) {
        LLVMValueRef value = statement->operands[i].value;
        int reg = TS_ASM_FIRST_OPERAND + i;
        ts_asm_set(emitter, reg, LLVMConstNull(ts_asm_type_of(TS_ASM_LONGS)));
        if (value != NULL)
            ts_asm_set(emitter, reg, value);
        ts_asm_set_token(emitter, reg, value != NULL ? ts_written_pass(emitter->builder, none, value) : none);
    }
}

static LLVMValueRef take_output(TsAsmEmitter *emitter, int reg, LLVMTypeRef type)
{
    LLVMValueRef value = ts_asm_get(emitter, reg, type);
    return ts_written_pass(emitter->builder, value, ts_asm_get_token(emitter, reg));
}

/* Each of several results is handed on by itself, so that it waits only for its own register. */
static void replace_results(LLVMValueRef call, LLVMValueRef results)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    TS_FOR_USES (use, call)
        if (LLVMIsAExtractValueInst(LLVMGetUser(use)))
            g_ptr_array_add(parts, LLVMGetUser(use));
    for (guint i = 0; i < parts->len; i++) {
        LLVMValueRef insertion = results;
        while (*LLVMGetIndices(insertion) != *LLVMGetIndices(parts->pdata[i]))
            insertion = LLVMGetOperand(insertion, 0);
        ts_ir_replace(parts->pdata[i], LLVMGetOperand(insertion, 1));
    }
    ts_ir_replace(call, results);
}

static gboolean translate_statement(LLVMValueRef call, TsAsmVariables *variables, gboolean slave,
                                    GError **error)
{
    g_auto(Statement) statement = {.call = call};
    if (!read_statement(&statement, slave, error))
        return FALSE;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(call);
    TsAsmEmitter emitter = {.builder = builder,
                            .unit = statement.unit,
                            .operands = statement.operands,
                            .variables = variables,
                            .slave = slave};
    LLVMBasicBlockRef head = LLVMGetInstructionParent(call), tail = split_before(call),
                      first = LLVMInsertBasicBlock(tail, "");
    LLVMPositionBuilderAtEnd(builder, head);
    LLVMBuildBr(builder, first);
    LLVMPositionBuilderAtEnd(builder, first);
    give_inputs(&statement, &emitter);
    if (!ts_asm_translate(&emitter, first_instruction(&statement), NULL, error))
        return FALSE;
    replace_results(call, collect_results(&statement, &emitter, take_output));
    LLVMBuildBr(builder, tail);
    ts_asm_mark_written(&emitter, first);
    return TRUE;
}

/* The statements of a function share the registers that they name. */
gboolean ts_asm_link_statements(LLVMModuleRef module, GError **error)
{
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) statements = statements_of(function);
        if (statements->len == 0)
            continue;
        g_autoptr(TsAsmVariables) variables = ts_asm_variables_new(TS_ASM_VARIABLES);
        for (guint i = 0; i < statements->len; i++)
            if (!translate_statement(statements->pdata[i], variables, ts_ir_is_slave(function), error))
                return FALSE;
        ts_asm_variables_finish(variables, function);
    }
    return TRUE;
}
