/* Reads the words of a statement: names, registers, expressions and addresses. */
#pragma once

#include "compiler/assembly/unit.h"

typedef struct {
    TsAsmUnit *unit;
    TsAsmPlace place;
    TsAsmSection *section;
    GHashTable *constants;       /* from each name that .equ has set, to its TsAsmValue */
    GHashTable *numbered_labels; /* from a label such as 1, to how often it has been defined */
    gboolean is_inline;
    int operand_count; /* of an inline statement */
    GError **error;
} TsAsmReader;

#define TS_ASM_FAIL(reader, ...) ts_asm_refuse((reader)->place, (reader)->error, __VA_ARGS__)

/* Of the name that the text begins with, or 0. */
gsize ts_asm_name_length(const char *text);
/* Where the text first has one of `stops` outside a string, or else its end. */
const char *ts_asm_find_unquoted(const char *text, const char *stops);
/* The operands between the commas, without the space around them. */
char **ts_asm_split_operands(const char *text);

/* Defines a label here. One that is a number may be defined again, and 1b and 1f name the nearest. */
gboolean ts_asm_define_label(TsAsmReader *reader, const char *name);

/* Each takes the whole of `text`, or sets the reader's error. */
gboolean ts_asm_read_value(TsAsmReader *reader, const char *text, TsAsmValue *value);
gboolean ts_asm_read_number(TsAsmReader *reader, const char *text, gint64 *number);
gboolean ts_asm_read_field(TsAsmReader *reader, const char *text, TsAsmField *field);
