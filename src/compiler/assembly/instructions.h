/* The SW26010's instructions: how each is written, what it computes, and its kind for the pipeline. */
#pragma once

#include "compiler/assembly/unit.h"

#define TS_ASM_ROUND_TO_ZERO 4 /* the mode of fcvtdlr that sw5cc gives a cast to an integer */

/* Of those with this name, the one that has so many operands, or else the first. NULL if there is none. */
const TsAsmMnemonic *ts_asm_find_mnemonic(const char *name, guint operand_count);

/* What ldl is under !literal: it loads a symbol's address from the linker's table. */
extern const TsAsmMnemonic ts_asm_literal_load;

/* Refuses one that sw5cc writes, in functions that are seldom called, and whose meaning is not published. */
gboolean ts_asm_check_simulated(const TsAsmInstruction *instruction, GError **error);
