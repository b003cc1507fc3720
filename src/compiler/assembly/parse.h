/* Reads SW26010 assembly. Whatever is wrong with it is found here, and named by its line. */
#pragma once

#include "compiler/assembly/unit.h"

/* Of the CPEs' code. The text may have the line marks of C's preprocessor. */
TsAsmUnit *ts_asm_parse_file(const char *path, const char *text, GError **error);

/* Of an inline statement, whose operands are %0 and on. All its instructions stand at `place`. */
TsAsmUnit *ts_asm_parse_statement(TsAsmPlace place, const char *text, int operand_count, gboolean slave,
                                  GError **error);
