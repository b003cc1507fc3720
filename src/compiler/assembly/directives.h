/* The assembler's directives: sections, data and symbols. */
#pragma once

#include "compiler/assembly/operands.h"

/* `name` begins with its dot. */
gboolean ts_asm_read_directive(TsAsmReader *reader, const char *name, const char *operands);
