/* A register is kept twice, as a long and as a vector, and the copy that nothing reads is dropped later. So
 * counters and pointers stay in the host's integer registers, and sums in its vector registers. */
#include "compiler/assembly/emitter.h"

#include <string.h>

#include "compiler/assembly/written.h"

#define LDM_ADDRESSES (1 << 16)

enum {
    LOW = 0,
    WHOLE = TS_ASM_REGISTERS,
    TOKEN = 2 * TS_ASM_REGISTERS,
};

LLVMTypeRef ts_asm_type_of(TsAsmView view)
{
    switch (view) {
    case TS_ASM_BYTE:
        return LLVMInt8Type();
    case TS_ASM_HALF:
        return LLVMInt16Type();
    case TS_ASM_WORD:
        return LLVMInt32Type();
    case TS_ASM_FLOAT:
        return LLVMFloatType();
    case TS_ASM_DOUBLE:
        return LLVMDoubleType();
    case TS_ASM_WORDS:
        return LLVMVectorType(LLVMInt32Type(), 8);
    case TS_ASM_LONGS:
        return LLVMVectorType(LLVMInt64Type(), 4);
    case TS_ASM_FLOATS:
        return LLVMVectorType(LLVMFloatType(), 4);
    case TS_ASM_DOUBLES:
        return LLVMVectorType(LLVMDoubleType(), 4);
    default:
        return LLVMInt64Type();
    }
}

/* ---- Registers ---- */

static LLVMValueRef get_variable(TsAsmEmitter *emitter, int variable, LLVMTypeRef type)
{
    return ts_asm_variable_get(emitter->variables, LLVMGetInsertBlock(emitter->builder), variable, type);
}

static void set_variable(TsAsmEmitter *emitter, int variable, LLVMValueRef value)
{
    ts_asm_variable_set(emitter->variables, LLVMGetInsertBlock(emitter->builder), variable, value);
}

static LLVMValueRef as_type(const TsAsmEmitter *emitter, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    return ts_ir_from_register(emitter->builder, ts_ir_to_register(emitter->builder, value), type);
}

/* The 64 bits that a scalar is in a register. */
static LLVMValueRef to_long(LLVMBuilderRef builder, LLVMValueRef value)
{
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(builder, value, LLVMInt64Type(), "");
    if (!ts_ir_is_floating(LLVMTypeOf(value)))
        return LLVMBuildIntCast2(builder, value, LLVMInt64Type(), TRUE, "");
    return LLVMBuildBitCast(builder, LLVMBuildFPCast(builder, value, LLVMDoubleType(), ""), LLVMInt64Type(),
                            "");
}

static LLVMValueRef from_long(LLVMBuilderRef builder, LLVMValueRef bits, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(builder, bits, type, "");
    if (!ts_ir_is_floating(type))
        return LLVMBuildIntCast2(builder, bits, type, TRUE, "");
    return LLVMBuildFPCast(builder, LLVMBuildBitCast(builder, bits, LLVMDoubleType(), ""), type, "");
}

LLVMValueRef ts_asm_get(TsAsmEmitter *emitter, int reg, LLVMTypeRef type)
{
    if (reg == TS_ASM_ZERO)
        return LLVMConstNull(type);
    if (emitter->variables == NULL) {
        LLVMValueRef value = emitter->operands[reg - TS_ASM_FIRST_OPERAND].value;
        return value != NULL ? as_type(emitter, value, type) : LLVMConstNull(type);
    }
    if (ts_ir_is_vector(type))
        return as_type(emitter, get_variable(emitter, WHOLE + reg, ts_asm_type_of(TS_ASM_LONGS)), type);
    return from_long(emitter->builder, get_variable(emitter, LOW + reg, LLVMInt64Type()), type);
}

void ts_asm_set(TsAsmEmitter *emitter, int reg, LLVMValueRef value)
{
    LLVMBuilderRef builder = emitter->builder;
    if (reg == TS_ASM_ZERO)
        return;
    if (emitter->variables == NULL) {
        emitter->operands[reg - TS_ASM_FIRST_OPERAND].value = value;
        return;
    }
    LLVMValueRef low, whole;
    if (ts_ir_is_vector(LLVMTypeOf(value))) {
        whole = ts_ir_to_register(builder, value);
        low = LLVMBuildExtractElement(builder, whole, ts_ir_int32(0), "");
    } else {
        low = to_long(builder, value);
        whole = LLVMBuildInsertElement(builder, ts_asm_get(emitter, reg, ts_asm_type_of(TS_ASM_LONGS)), low,
                                       ts_ir_int32(0), "");
    }
    set_variable(emitter, LOW + reg, low);
    set_variable(emitter, WHOLE + reg, whole);
}

LLVMValueRef ts_asm_get_token(TsAsmEmitter *emitter, int reg)
{
    if (reg == TS_ASM_ZERO || reg == TS_ASM_NO_REGISTER)
        return LLVMConstNull(ts_written_token_type());
    return get_variable(emitter, TOKEN + reg, ts_written_token_type());
}

void ts_asm_set_token(TsAsmEmitter *emitter, int reg, LLVMValueRef token)
{
    if (reg != TS_ASM_NO_REGISTER)
        set_variable(emitter, TOKEN + reg, token);
}

/* ---- Operands ---- */

LLVMValueRef ts_asm_read(TsAsmEmitter *emitter, int field, LLVMTypeRef type)
{
    const TsAsmField *operand = &emitter->instruction->fields[field];
    if (operand->reg != TS_ASM_NO_REGISTER)
        return ts_asm_get(emitter, operand->reg, type);
    if (type != ts_asm_type_of(TS_ASM_WORDS) && type != ts_asm_type_of(TS_ASM_LONGS))
        return as_type(emitter, ts_ir_int64(operand->value.number), type);
    LLVMValueRef lanes[8];
    for (gsize lane = 0; lane < G_N_ELEMENTS(lanes); lane++)
        lanes[lane] = as_type(emitter, ts_ir_int64(operand->value.number), ts_ir_lane_type(type));
    return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

void ts_asm_write(TsAsmEmitter *emitter, LLVMValueRef value)
{
    const char *shape = emitter->instruction->mnemonic->shape;
    int reg = emitter->instruction->fields[strchr(shape, 'd') - shape].reg;
    ts_asm_set(emitter, reg, value);
    if (reg == TS_ASM_SP) {
        LLVMValueRef top = ts_asm_widen_address(emitter, ts_asm_get(emitter, reg, LLVMInt64Type()));
        ts_ir_call(emitter->builder, "ts.stack", LLVMVoidType(), &top, 1);
    }
}

LLVMTypeRef ts_asm_whole_type(const TsAsmEmitter *emitter, int field)
{
    int reg = emitter->instruction->fields[field].reg;
    if (reg == TS_ASM_NO_REGISTER)
        return LLVMInt64Type();
    if (emitter->variables != NULL || reg < TS_ASM_FIRST_OPERAND)
        return ts_asm_type_of(TS_ASM_LONGS);
    const TsAsmOperand *operand = &emitter->operands[reg - TS_ASM_FIRST_OPERAND];
    return operand->type != NULL ? operand->type : LLVMTypeOf(operand->value);
}

static LLVMValueRef symbol_of(const TsAsmEmitter *emitter, const TsAsmField *field)
{
    return emitter->symbols[ts_asm_symbol(emitter->unit, field->value.symbol)->index];
}

static LLVMValueRef add_register(TsAsmEmitter *emitter, int reg, LLVMValueRef sum)
{
    if (reg == TS_ASM_NO_REGISTER)
        return sum;
    LLVMValueRef term = ts_asm_get(emitter, reg, LLVMInt64Type());
    return sum == ts_ir_int64(0) ? term : LLVMBuildAdd(emitter->builder, term, sum, "");
}

LLVMValueRef ts_asm_sum(TsAsmEmitter *emitter, int field)
{
    const TsAsmField *operand = &emitter->instruction->fields[field];
    LLVMValueRef sum = ts_ir_int64(operand->value.number);
    if (operand->value.symbol != NULL)
        sum = LLVMBuildPtrToInt(emitter->builder,
                                ts_ir_offset(emitter->builder, symbol_of(emitter, operand),
                                             operand->value.number, LLVMInt8Type()),
                                LLVMInt64Type(), "");
    return add_register(emitter, operand->base, add_register(emitter, operand->reg, sum));
}

/* ---- Addresses ---- */

/* The LDM begins with _MYID. A constant would be folded into expressions that later passes cannot rebuild. */
LLVMValueRef ts_asm_ldm_start(TsAsmEmitter *emitter)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(emitter->builder)));
    LLVMValueRef first = LLVMGetNamedGlobal(module, "_MYID");
    if (first == NULL)
        first = LLVMAddGlobal(module, LLVMInt32Type(), "_MYID");
    return LLVMBuildFreeze(emitter->builder, LLVMConstPtrToInt(first, LLVMInt64Type()), "");
}

static LLVMValueRef is_ldm_offset(LLVMBuilderRef builder, LLVMValueRef offset)
{
    return LLVMBuildICmp(builder, LLVMIntULE, offset, ts_ir_int64(LDM_ADDRESSES), "");
}

LLVMValueRef ts_asm_widen_address(TsAsmEmitter *emitter, LLVMValueRef address)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef start = ts_asm_ldm_start(emitter);
    LLVMValueRef offset =
        LLVMBuildAnd(builder, LLVMBuildSub(builder, address, start, ""), ts_ir_int64(G_MAXUINT32), "");
    /* The upper half is zeros, or copies of the sign. */
    LLVMValueRef is_narrow =
        LLVMBuildICmp(builder, LLVMIntULT, LLVMBuildSub(builder, address, ts_ir_int64(G_MININT32), ""),
                      ts_ir_int64((gint64)G_MAXUINT32 - G_MININT32), "");
    return LLVMBuildSelect(builder, LLVMBuildAnd(builder, is_narrow, is_ldm_offset(builder, offset), ""),
                           LLVMBuildAdd(builder, start, offset, ""), address, "");
}

/* The machine's LDM lies at address 0, so a load from there is no fault. */
static LLVMValueRef base_on_cpe(TsAsmEmitter *emitter, LLVMValueRef base, gboolean is_loaded)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef wide = ts_asm_widen_address(emitter, base);
    if (!is_loaded)
        return wide;
    return LLVMBuildSelect(builder, is_ldm_offset(builder, base),
                           LLVMBuildAdd(builder, ts_asm_ldm_start(emitter), base, ""), wide, "");
}

/* --check holds an access to the object that its base points to. $sp reaches the caller's frame too. */
LLVMValueRef ts_asm_pointer(TsAsmEmitter *emitter, int field, LLVMTypeRef type, gboolean is_loaded)
{
    LLVMBuilderRef builder = emitter->builder;
    const TsAsmField *operand = &emitter->instruction->fields[field];
    LLVMTypeRef pointer = LLVMPointerType(type, 0);
    if (emitter->variables == NULL || operand->base == TS_ASM_SP)
        return LLVMBuildIntToPtr(builder, ts_asm_sum(emitter, field), pointer, "");
    LLVMValueRef base, offset = add_register(emitter, operand->reg, ts_ir_int64(operand->value.number));
    if (operand->value.symbol != NULL) {
        base = LLVMConstPointerCast(symbol_of(emitter, operand), ts_ir_pointer_type());
        offset = add_register(emitter, operand->base, offset);
    } else {
        if (operand->base != TS_ASM_NO_REGISTER) {
            base = ts_asm_get(emitter, operand->base, LLVMInt64Type());
        } else {
            base = offset;
            offset = ts_ir_int64(0);
        }
        /* LLVM would take an access at a known null for one that is never made. */
        base = emitter->slave ? base_on_cpe(emitter, base, is_loaded) : LLVMBuildFreeze(builder, base, "");
        base = LLVMBuildIntToPtr(builder, base, ts_ir_pointer_type(), "");
    }
    return LLVMBuildPointerCast(builder, LLVMBuildGEP2(builder, LLVMInt8Type(), base, &offset, 1, ""),
                                pointer, "");
}
