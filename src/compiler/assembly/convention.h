/* Calls between assembly and C. Six arguments are in $16 to $21, the rest in slots of 8 B or a vector's size
 * from $sp up, and the result is in $0. */
#pragma once

#include "compiler/assembly/emitter.h"

/* A function as its callers in C see it. */
typedef struct {
    LLVMTypeRef type;
    guint64 unsigned_parameters; /* a bit for each char or short that has no sign */
} TsAsmPrototype;

/* Of a call, or of a function. */
TsAsmPrototype ts_asm_prototype_of(LLVMValueRef call_or_function);
/* Whether a value of this type goes into one register. */
gboolean ts_asm_fits_register(LLVMTypeRef type);
/* Whether each argument does, and the result; and their number is fixed. */
gboolean ts_asm_can_pass(LLVMValueRef call_or_function);

/* At the start of the function that the emitter is in: moves its parameters to where assembly finds them. */
void ts_asm_enter(TsAsmEmitter *emitter, TsAsmPrototype prototype);
void ts_asm_leave(TsAsmEmitter *emitter, TsAsmPrototype prototype);

/* Calls a function of C, of the libraries or of assembly, with what is in the registers. */
gboolean ts_asm_call(TsAsmEmitter *emitter, LLVMValueRef callee, GError **error);
