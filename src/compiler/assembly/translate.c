/* A routine that its own file calls is copied to each call. So it shares all registers with its caller, as on
 * the machine, and its return is a plain jump. Only recursion needs a call of the host's. */
#include "compiler/assembly/translate.h"

#include <string.h>

#include "compiler/assembly/convention.h"
#include "compiler/assembly/instructions.h"
#include "compiler/assembly/written.h"
#include "compiler/select.h"

#define MOST_COPIED_INSTRUCTIONS 20000 /* of one function. After so many, its routines are called */

/* The code that is reached under one chain of calls. */
typedef struct Routine {
    struct Routine *caller;
    const TsAsmInstruction *first, *after_call;
    LLVMMetadataRef call_location;
    GHashTable *blocks; /* from the instruction that each begins with */
} Routine;

typedef struct {
    Routine *routine;
    const TsAsmInstruction *first;
    LLVMBasicBlockRef block;
} Start;

typedef struct {
    TsAsmEmitter *emitter;
    const TsAsmLines *lines;
    LLVMBasicBlockRef exit;
    GPtrArray *routines;
    GArray *starts; /* of the blocks, in the order in which they are filled */
    guint instruction_count;
} Translation;

static void free_routine(gpointer routine)
{
    g_hash_table_unref(((Routine *)routine)->blocks);
    g_free(routine);
}

static Routine *add_routine(Translation *translation, Routine routine)
{
    routine.blocks = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(translation->routines, g_memdup2(&routine, sizeof routine));
    return translation->routines->pdata[translation->routines->len - 1];
}

static LLVMBasicBlockRef block_at(Translation *translation, Routine *routine, const TsAsmInstruction *first)
{
    if (first->mnemonic == NULL)
        return translation->exit;
    if (!g_hash_table_contains(routine->blocks, first)) {
        Start start = {routine, first, LLVMInsertBasicBlock(translation->exit, "")};
        g_array_append_val(translation->starts, start);
        g_hash_table_insert(routine->blocks, (gpointer)first, start.block);
    }
    return g_hash_table_lookup(routine->blocks, first);
}

/* ---- One instruction ---- */

static void set_line(const Translation *translation, const Routine *routine, TsAsmPlace place)
{
    const TsAsmLines *lines = translation->lines;
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(lines->builder, place.file, strlen(place.file), ".", 1);
    LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(lines->builder, lines->subprogram, file, 0);
    LLVMSetCurrentDebugLocation2(translation->emitter->builder,
                                 LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), place.line, 0,
                                                                  scope, routine->call_location));
}

static void issue(TsAsmEmitter *emitter)
{
    const TsAsmInstruction *instruction = emitter->instruction;
    const char *shape = instruction->mnemonic->shape;
    int registers[1 + TS_MAX_SOURCES] = {TS_ASM_NO_REGISTER}, count = 1;
    for (int i = 0; shape[i] != '\0'; i++) {
        if (shape[i] == 'd')
            registers[0] = instruction->fields[i].reg;
        else if (shape[i] != 'l')
            registers[count++] = instruction->fields[i].reg;
        if (shape[i] == 'a')
            registers[count++] = instruction->fields[i].base;
    }
    LLVMValueRef tokens[1 + TS_MAX_SOURCES];
    for (int i = 0; i <= TS_MAX_SOURCES; i++)
        tokens[i] = ts_asm_get_token(emitter, i < count ? registers[i] : TS_ASM_NO_REGISTER);
    ts_asm_set_token(
        emitter, registers[0],
        ts_written_issue(emitter->builder, instruction->mnemonic->kind, instruction->text, tokens));
}

/* ---- Control ---- */

/* A branch backwards is predicted to be taken, and one forwards not to be. */
static void branch(Translation *translation, Routine *routine, const TsAsmInstruction *target)
{
    TsAsmEmitter *emitter = translation->emitter;
    gboolean goes_back = target <= emitter->instruction;
    LLVMBasicBlockRef next = block_at(translation, routine, emitter->instruction + 1),
                      taken = block_at(translation, routine, target);
    LLVMValueRef as_predicted =
        goes_back ? emitter->condition : LLVMBuildNot(emitter->builder, emitter->condition, "");
    LLVMBuildCondBr(emitter->builder,
                    ts_written_pass(emitter->builder, as_predicted, ts_asm_get_token(emitter, TS_ASM_ZERO)),
                    goes_back ? taken : next, goes_back ? next : taken);
}

static gboolean can_copy(const Translation *translation, const Routine *routine,
                         const TsAsmInstruction *first)
{
    while (routine != NULL && routine->first != first)
        routine = routine->caller;
    return routine == NULL && translation->instruction_count < MOST_COPIED_INSTRUCTIONS;
}

/* Ends the block with an instruction that does not simply go on. */
static gboolean transfer(Translation *translation, Routine *routine, GError **error)
{
    TsAsmEmitter *emitter = translation->emitter;
    const TsAsmInstruction *instruction = emitter->instruction, *next = instruction + 1;
    TsAsmFlow flow = instruction->mnemonic->flow;
    const TsAsmSymbol *label =
        flow != TS_ASM_RETURNS ? ts_asm_symbol(emitter->unit, ts_asm_destination(instruction)) : NULL;
    const TsAsmInstruction *target =
        label != NULL && ts_asm_is_code(label) ? ts_asm_instruction_at(emitter->unit, label) : NULL;
    if (flow == TS_ASM_BRANCHES && target != NULL) {
        branch(translation, routine, target);
        return TRUE;
    }
    if (flow == TS_ASM_JUMPS && target != NULL) {
        next = target;
    } else if (target != NULL && can_copy(translation, routine, target)) {
        routine = add_routine(translation,
                              (Routine){.caller = routine,
                                        .first = target,
                                        .after_call = next,
                                        .call_location = LLVMGetCurrentDebugLocation2(emitter->builder)});
        next = target;
    } else {
        if (label != NULL && !ts_asm_call(emitter, emitter->symbols[label->index], error))
            return FALSE;
        /* A jump to another file's function returns when that does. */
        if (flow != TS_ASM_CALLS) {
            next = routine->after_call;
            routine = routine->caller;
        }
    }
    LLVMBuildBr(emitter->builder, routine != NULL ? block_at(translation, routine, next) : translation->exit);
    return TRUE;
}

static gboolean fill_block(Translation *translation, Start start, GError **error)
{
    TsAsmEmitter *emitter = translation->emitter;
    LLVMPositionBuilderAtEnd(emitter->builder, start.block);
    for (const TsAsmInstruction *instruction = start.first;; instruction++) {
        if (instruction->mnemonic == NULL || (instruction->is_target && instruction != start.first)) {
            LLVMBuildBr(emitter->builder, block_at(translation, start.routine, instruction));
            return TRUE;
        }
        if (!ts_asm_check_simulated(instruction, error))
            return FALSE;
        if (translation->lines != NULL)
            set_line(translation, start.routine, instruction->place);
        translation->instruction_count++;
        emitter->instruction = instruction;
        issue(emitter);
        instruction->mnemonic->emit(emitter);
        if (instruction->mnemonic->flow != TS_ASM_GOES_ON)
            return transfer(translation, start.routine, error);
    }
}

gboolean ts_asm_translate(TsAsmEmitter *emitter, const TsAsmInstruction *first, const TsAsmLines *lines,
                          GError **error)
{
    g_autoptr(GPtrArray) routines = g_ptr_array_new_with_free_func(free_routine);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(Start));
    LLVMBasicBlockRef entry = LLVMGetInsertBlock(emitter->builder);
    Translation translation = {.emitter = emitter,
                               .lines = lines,
                               .exit = LLVMAppendBasicBlock(LLVMGetBasicBlockParent(entry), ""),
                               .routines = routines,
                               .starts = starts};
    LLVMMoveBasicBlockAfter(translation.exit, entry);
    LLVMBuildBr(emitter->builder,
                block_at(&translation, add_routine(&translation, (Routine){.first = first}), first));
    for (guint i = 0; i < starts->len; i++)
        if (!fill_block(&translation, g_array_index(starts, Start, i), error))
            return FALSE;
    LLVMPositionBuilderAtEnd(emitter->builder, translation.exit);
    return TRUE;
}

/* A function of libm has no code here, and is priced as it is when C calls it. */
void ts_asm_mark_written(const TsAsmEmitter *emitter, LLVMBasicBlockRef first)
{
    LLVMBasicBlockRef end = LLVMGetNextBasicBlock(LLVMGetInsertBlock(emitter->builder));
    for (LLVMBasicBlockRef block = first; block != end; block = LLVMGetNextBasicBlock(block))
        TS_FOR_INSTRUCTIONS (instruction, block)
            if (!ts_ir_calls(instruction, TS_SLAVE_PREFIX) || !ts_call_is_arithmetic(instruction))
                ts_written_set(instruction);
}
