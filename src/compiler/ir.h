/* Small conveniences over LLVM's C interface, for the passes of this folder. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "machine/platform/constants.h"

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(LLVMBuilderRef, LLVMDisposeBuilder, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(LLVMModuleRef, LLVMDisposeModule, NULL)

#define TS_FOR_FUNCTIONS(function, module)                               \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
         function = LLVMGetNextFunction(function))
#define TS_FOR_GLOBALS(global, module) \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
#define TS_FOR_ALIASES(alias, module) \
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
#define TS_FOR_BLOCKS(block, function)                                      \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; \
         block = LLVMGetNextBasicBlock(block))
#define TS_FOR_INSTRUCTIONS(instruction, block)                                  \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction; \
         instruction = LLVMGetNextInstruction(instruction))
#define TS_FOR_USES(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

/* The function attribute that marks slave code. */
#define TS_SLAVE_ATTRIBUTE "sunway-slave"
#define TS_SLAVE_PREFIX "slave_"
/* Of a function of the headers that is timed as one instruction: see sw-vectors.h. */
#define TS_INSTRUCTION_PREFIX "ts.one."

/* Of a floatv4. A smaller variable needs no alignment for vectors. */
#define TS_LEAST_VECTOR_BYTES 16

/* ---- Values ---- */

const char *ts_ir_name(LLVMValueRef value);
void ts_ir_rename(LLVMValueRef value, const char *name);
/* Of an instruction or a constant expression; 0 for anything else. */
LLVMOpcode ts_ir_opcode(LLVMValueRef value);
/* A list that stays valid while the function is edited. */
GPtrArray *ts_ir_instructions(LLVMValueRef function);
LLVMValueRef ts_ir_first_after_phis(LLVMBasicBlockRef block);
/* The value's only user, or NULL. */
LLVMValueRef ts_ir_only_user(LLVMValueRef value);
LLVMValueRef ts_ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);
/* Puts `replacement` in the place of an instruction, which is erased. NULL will do for one without users. */
void ts_ir_replace(LLVMValueRef instruction, LLVMValueRef replacement);
/* The text of a global that holds a C string. */
const char *ts_ir_string(LLVMValueRef pointer);

/* ---- Types ---- */

LLVMTypeRef ts_ir_pointer_type(void);
LLVMValueRef ts_ir_int32(gint64 value);
LLVMValueRef ts_ir_int64(gint64 value);
gboolean ts_ir_is_vector(LLVMTypeRef type);
/* Of a vector's lanes, or the scalar type itself. */
LLVMTypeRef ts_ir_lane_type(LLVMTypeRef type);
gboolean ts_ir_is_floating(LLVMTypeRef type);
/* Whether it is a structure or a union, or an array of them. */
gboolean ts_ir_has_members(LLVMTypeRef type);
guint64 ts_ir_size(LLVMModuleRef module, LLVMTypeRef type);
/* The values of a scalar type that a vector register holds, of a CPE or else of the MPE. */
unsigned ts_ir_lanes(const TsMachine *machine, gboolean slave, LLVMTypeRef type);

/* ---- Memory ---- */

/* The address of a load or a store, or NULL for another instruction. */
LLVMValueRef ts_ir_address(LLVMValueRef instruction);
LLVMTypeRef ts_ir_accessed_type(LLVMValueRef access);
/* The pointer from which an address is derived by casts, offsets and loops. */
LLVMValueRef ts_ir_base(LLVMValueRef address);

/* ---- Calls ---- */

/* The function that a call names, through any cast. NULL for an indirect call, or another instruction. */
LLVMValueRef ts_ir_callee(LLVMValueRef instruction);
/* Whether the instruction calls a function whose name begins so. */
gboolean ts_ir_calls(LLVMValueRef instruction, const char *prefix);
/* Whether anything but a direct call uses the function. */
gboolean ts_ir_is_address_taken(LLVMValueRef function);
gboolean ts_ir_is_slave(LLVMValueRef function);
gboolean ts_ir_has_attribute(LLVMValueRef function, const char *name);
void ts_ir_set_attribute(LLVMValueRef function, const char *name, gboolean on);
/* Lets a call, or a function, read and write anything. */
void ts_ir_forget_effects(LLVMValueRef call);

/* ---- Building ---- */

/* A builder that inserts before the instruction, at its line. */
LLVMBuilderRef ts_ir_builder_before(LLVMValueRef instruction);
LLVMModuleRef ts_ir_module_of(LLVMValueRef instruction);
/* Calls a function, which is declared from its arguments if it is new. */
LLVMValueRef ts_ir_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count);
/* The same for a function that has a declaration for each `type`. */
LLVMValueRef ts_ir_call_overloaded(LLVMBuilderRef builder, const char *stem, LLVMTypeRef type,
                                   LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ts_ir_call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMValueRef *arguments,
                                  unsigned count);
/* The address `bytes` beyond `base`, as a pointer to `type`. */
LLVMValueRef ts_ir_offset(LLVMBuilderRef builder, LLVMValueRef base, gint64 bytes, LLVMTypeRef type);
/* A value as the 256 bits of a register, <4 x i64>, and back. Floats are widened there, as on Alpha. */
LLVMValueRef ts_ir_to_register(LLVMBuilderRef builder, LLVMValueRef value);
LLVMValueRef ts_ir_from_register(LLVMBuilderRef builder, LLVMValueRef bits, LLVMTypeRef type);

/* ---- Tables of strings, as named metadata. The linker joins those of its modules. ---- */

/* `row` ends with NULL. */
void ts_ir_add_row(LLVMModuleRef module, const char *table, const char *const *row);
/* Of GStrv. */
GPtrArray *ts_ir_rows(LLVMModuleRef module, const char *table);

/* ---- Places and errors ---- */

typedef struct {
    const char *file; /* interned */
    unsigned line;
    LLVMMetadataRef inlined_at; /* the location of the call, if its function was inlined; or NULL */
} TsSourceLine;

/* Of an instruction or a function. An instruction that has none takes the line of a neighbour. What was
 * inlined from a library's header stands at the line that called it. */
TsSourceLine ts_ir_line(LLVMValueRef value);
TsSourceLine ts_ir_line_of_location(LLVMMetadataRef location);
/* Sets an error that begins with the value's FILE:LINE, and returns FALSE. */
gboolean ts_ir_refuse(LLVMValueRef where, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Runs a pipeline of LLVM's passes. With no machine, the host leaves no mark on the code. */
void ts_ir_run_passes_for(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes);
#define ts_ir_run_passes(module, passes) ts_ir_run_passes_for(NULL, module, passes)
