/* What an instruction is made of in IR: its registers and its addresses. */
#pragma once

#include "compiler/assembly/unit.h"
#include "compiler/assembly/variables.h"

/* Each register is three variables: its low 64 bits, all its 256, and the token of its latest write. */
#define TS_ASM_VARIABLES (3 * TS_ASM_REGISTERS)

/* An operand of an inline statement. */
typedef struct {
    LLVMValueRef value; /* NULL while an output is unset */
    LLVMTypeRef type;   /* of an output */
    gboolean in_memory; /* then `value` is its address */
} TsAsmOperand;

struct TsAsmEmitter {
    LLVMBuilderRef builder;
    const TsAsmInstruction *instruction; /* in hand */
    TsAsmUnit *unit;                     /* that it is in */
    const LLVMValueRef *symbols;         /* of the unit, by their index: those that it uses */
    TsAsmOperand *operands;              /* of an inline statement, or NULL */
    /* NULL for an instruction that stands alone among compiled code, and works on `operands` themselves. */
    TsAsmVariables *variables;
    gboolean slave;
    LLVMValueRef condition; /* that a branch has worked out */
};

LLVMTypeRef ts_asm_type_of(TsAsmView view);

/* ---- Registers. A scalar is the low 64 bits of one, and its write leaves the others as they are. ---- */

LLVMValueRef ts_asm_get(TsAsmEmitter *emitter, int reg, LLVMTypeRef type);
void ts_asm_set(TsAsmEmitter *emitter, int reg, LLVMValueRef value);
LLVMValueRef ts_asm_get_token(TsAsmEmitter *emitter, int reg);
void ts_asm_set_token(TsAsmEmitter *emitter, int reg, LLVMValueRef token);

/* ---- The operands of the instruction in hand ---- */

/* A number fills each lane of an integer vector. */
LLVMValueRef ts_asm_read(TsAsmEmitter *emitter, int field, LLVMTypeRef type);
/* To the operand that is the result. */
void ts_asm_write(TsAsmEmitter *emitter, LLVMValueRef value);
/* The type in which all of an operand is moved. */
LLVMTypeRef ts_asm_whole_type(const TsAsmEmitter *emitter, int field);
/* The sum of its parts, as a long. */
LLVMValueRef ts_asm_sum(TsAsmEmitter *emitter, int field);
/* The same as a pointer to `type`, on the host. */
LLVMValueRef ts_asm_pointer(TsAsmEmitter *emitter, int field, LLVMTypeRef type, gboolean is_loaded);

/* ---- The LDM. On the machine its addresses are small, so code may keep them in 32 bits, or in 16. ---- */

/* The host's address of its start, as a long. */
LLVMValueRef ts_asm_ldm_start(TsAsmEmitter *emitter);
/* An address of the LDM gets back the upper half that it may have lost. Any other long stays as it is. */
LLVMValueRef ts_asm_widen_address(TsAsmEmitter *emitter, LLVMValueRef address);
