/* The parts of a text of assembly. */
#include "compiler/assembly/unit.h"

#include <string.h>

static void free_section(gpointer data)
{
    TsAsmSection *section = data;
    for (guint i = 0; i < section->pieces->len; i++)
        g_clear_pointer(&g_array_index(section->pieces, TsAsmPiece, i).bytes, g_byte_array_unref);
    g_array_unref(section->pieces);
    g_free(section);
}

TsAsmUnit *ts_asm_unit_new(void)
{
    TsAsmUnit *unit = g_new(TsAsmUnit, 1);
    *unit = (TsAsmUnit){.instructions = g_array_new(TRUE, TRUE, sizeof(TsAsmInstruction)),
                        .sections = g_ptr_array_new_with_free_func(free_section),
                        .symbols = g_ptr_array_new_with_free_func(g_free),
                        .symbols_by_name = g_hash_table_new(g_str_hash, g_str_equal),
                        .strings = g_string_chunk_new(4096)};
    return unit;
}

void ts_asm_unit_free(TsAsmUnit *unit)
{
    g_array_unref(unit->instructions);
    g_ptr_array_unref(unit->sections);
    g_ptr_array_unref(unit->symbols);
    g_hash_table_unref(unit->symbols_by_name);
    g_string_chunk_free(unit->strings);
    g_free(unit);
}

TsAsmSymbol *ts_asm_symbol(TsAsmUnit *unit, const char *name)
{
    TsAsmSymbol *symbol = g_hash_table_lookup(unit->symbols_by_name, name);
    if (symbol != NULL)
        return symbol;
    symbol = g_new(TsAsmSymbol, 1);
    *symbol = (TsAsmSymbol){.name = g_string_chunk_insert(unit->strings, name), .index = unit->symbols->len};
    g_ptr_array_add(unit->symbols, symbol);
    g_hash_table_insert(unit->symbols_by_name, (gpointer)symbol->name, symbol);
    return symbol;
}

gboolean ts_asm_is_code(const TsAsmSymbol *symbol)
{
    return symbol->section != NULL && symbol->section->storage == TS_ASM_CODE;
}

TsAsmInstruction *ts_asm_instruction_at(const TsAsmUnit *unit, const TsAsmSymbol *label)
{
    return &g_array_index(unit->instructions, TsAsmInstruction, label->offset);
}

const char *ts_asm_destination(const TsAsmInstruction *instruction)
{
    const char *shape = instruction->mnemonic->shape, *label = strchr(shape, 'l');
    return label != NULL ? instruction->fields[label - shape].value.symbol : NULL;
}

gboolean ts_asm_refuse(TsAsmPlace place, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s:%u: %s", place.file, place.line, reason);
    return FALSE;
}
