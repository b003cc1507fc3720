/* The instructions are Alpha's under other names, with vectors and the register buses added. Those of vectors
 * compute what simd.h's intrinsics of the same names do. The kinds follow Table 3.2 of Fang's thesis. */
#include "compiler/assembly/instructions.h"

#include <string.h>

#include "compiler/assembly/emitter.h"
#include "machine/mesh/core.h"

#define CYCLE_COUNTER 4 /* among the control registers */

/* As athread_syn() takes them. */
enum {
    ROW_SCOPE,
    COLUMN_SCOPE
};

/* Bits of a variant, above an opcode of LLVM or an axis. */
enum {
    PLAIN_MASK = 0xff,
    INVERTS = 1 << 8, /* the second operand */
    TIMES_4 = 1 << 9, /* the first */
    TIMES_8 = 1 << 10,
    NEGATES_PRODUCT = 1 << 11,
    NEGATES_ADDEND = 1 << 12,
    SPREADS = 1 << 13, /* one element is loaded into all lanes */
    BROADCASTS = 1 << 14,
    WITH_EXPONENT = 1 << 15,
};

typedef enum {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    BELOW, /* without signs */
    NOT_ABOVE,
    UNORDERED,
    EVEN,
    ODD,
} Test;

/* ---- Parts ---- */

static int variant_of(const TsAsmEmitter *emitter)
{
    return emitter->instruction->mnemonic->variant;
}

static LLVMTypeRef type_of(const TsAsmEmitter *emitter)
{
    return ts_asm_type_of(emitter->instruction->mnemonic->view);
}

static LLVMValueRef source(TsAsmEmitter *emitter, int field)
{
    return ts_asm_read(emitter, field, type_of(emitter));
}

static LLVMValueRef long_source(TsAsmEmitter *emitter, int field)
{
    return ts_asm_read(emitter, field, LLVMInt64Type());
}

/* A scalar in each lane of `type`, which may be a scalar's. */
static LLVMValueRef spread(LLVMBuilderRef builder, LLVMValueRef scalar, LLVMTypeRef type)
{
    if (!ts_ir_is_vector(type))
        return scalar;
    LLVMValueRef none = LLVMGetUndef(type);
    return LLVMBuildShuffleVector(
        builder, LLVMBuildInsertElement(builder, none, scalar, ts_ir_int32(0), ""), none,
        LLVMConstNull(LLVMVectorType(LLVMInt32Type(), LLVMGetVectorSize(type))), "");
}

static LLVMValueRef constant(LLVMBuilderRef builder, LLVMTypeRef type, guint64 number)
{
    LLVMTypeRef lane = ts_ir_lane_type(type);
    return spread(
        builder,
        ts_ir_is_floating(lane) ? LLVMConstReal(lane, (double)number) : LLVMConstInt(lane, number, 0), type);
}

/* The low bits of a number: all that a count of bits or of lanes below `limit` has. */
static LLVMValueRef modulo(LLVMBuilderRef builder, LLVMValueRef number, guint64 limit)
{
    return LLVMBuildAnd(builder, number, LLVMConstInt(LLVMTypeOf(number), limit - 1, FALSE), "");
}

static LLVMValueRef apply_test(const TsAsmEmitter *emitter, LLVMValueRef left, LLVMValueRef right)
{
    static const struct {
        LLVMIntPredicate integers;
        LLVMRealPredicate reals;
    } predicates[] = {
        [EQUAL] = {LLVMIntEQ, LLVMRealOEQ},    [UNEQUAL] = {LLVMIntNE, LLVMRealUNE},
        [LESS] = {LLVMIntSLT, LLVMRealOLT},    [AT_MOST] = {LLVMIntSLE, LLVMRealOLE},
        [GREATER] = {LLVMIntSGT, LLVMRealOGT}, [AT_LEAST] = {LLVMIntSGE, LLVMRealOGE},
        [BELOW] = {.integers = LLVMIntULT},    [NOT_ABOVE] = {.integers = LLVMIntULE},
        [UNORDERED] = {.reals = LLVMRealUNO},  [EVEN] = {.integers = LLVMIntEQ},
        [ODD] = {.integers = LLVMIntNE},
    };
    Test test = variant_of(emitter);
    if (test == EVEN || test == ODD)
        left = LLVMBuildAnd(emitter->builder, left, constant(emitter->builder, LLVMTypeOf(left), 1), "");
    if (ts_ir_is_floating(LLVMTypeOf(left)))
        return LLVMBuildFCmp(emitter->builder, predicates[test].reals, left, right, "");
    return LLVMBuildICmp(emitter->builder, predicates[test].integers, left, right, "");
}

/* Branches and selects test their first operand against zero. */
static LLVMValueRef test_first(TsAsmEmitter *emitter)
{
    return apply_test(emitter, source(emitter, 0), LLVMConstNull(type_of(emitter)));
}

/* ---- Moves and control ---- */

static void nothing(TsAsmEmitter *emitter G_GNUC_UNUSED)
{
}

static void branch(TsAsmEmitter *emitter)
{
    emitter->condition = test_first(emitter);
}

static void load_address(TsAsmEmitter *emitter)
{
    ts_asm_write(emitter, ts_asm_sum(emitter, 1));
}

static void load_high_half(TsAsmEmitter *emitter)
{
    guint64 offset = (guint64)emitter->instruction->fields[1].value.number;
    gint64 moved = (gint64)(((guint64)(gint16)offset << 16) - offset);
    ts_asm_write(emitter, LLVMBuildAdd(emitter->builder, ts_asm_sum(emitter, 1), ts_ir_int64(moved), ""));
}

/* A narrower view extends its sign, or rounds to a float. */
static void convert(TsAsmEmitter *emitter)
{
    ts_asm_write(emitter, source(emitter, 0));
}

/* Inline, it also moves a vector of C. */
static void move(TsAsmEmitter *emitter)
{
    int operand = emitter->instruction->fields[1].reg - TS_ASM_FIRST_OPERAND;
    LLVMTypeRef wanted = operand >= 0 ? emitter->operands[operand].type : NULL;
    ts_asm_write(emitter, wanted != NULL && ts_ir_is_vector(wanted)
                              ? ts_asm_read(emitter, 0, ts_asm_type_of(TS_ASM_LONGS))
                              : long_source(emitter, 0));
}

static void clear(TsAsmEmitter *emitter)
{
    ts_asm_write(emitter, ts_ir_int64(0));
}

static void choose(TsAsmEmitter *emitter)
{
    LLVMValueRef passes = test_first(emitter), chosen = source(emitter, 1), other = source(emitter, 2);
    ts_asm_write(emitter, LLVMBuildSelect(emitter->builder, passes, chosen, other, ""));
}

/* ---- Arithmetic ---- */

static void compute(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    int variant = variant_of(emitter);
    LLVMValueRef left = source(emitter, 0), right = source(emitter, 1);
    if (variant & (TIMES_4 | TIMES_8))
        left =
            LLVMBuildShl(builder, left, constant(builder, type_of(emitter), variant & TIMES_4 ? 2 : 3), "");
    if (variant & INVERTS)
        right = LLVMBuildNot(builder, right, "");
    ts_asm_write(emitter, LLVMBuildBinOp(builder, variant & PLAIN_MASK, left, right, ""));
}

static void negate(TsAsmEmitter *emitter)
{
    LLVMValueRef value = source(emitter, 0);
    if (variant_of(emitter) & INVERTS)
        value = LLVMBuildNot(emitter->builder, value, "");
    else if (ts_ir_is_floating(type_of(emitter)))
        value = LLVMBuildFNeg(emitter->builder, value, "");
    else
        value = LLVMBuildNeg(emitter->builder, value, "");
    ts_asm_write(emitter, value);
}

/* A true comparison gives 1, or in floating point 2.0. */
static void compare(TsAsmEmitter *emitter)
{
    LLVMTypeRef type = type_of(emitter);
    LLVMValueRef left = source(emitter, 0), holds = apply_test(emitter, left, source(emitter, 1));
    ts_asm_write(emitter, LLVMBuildSelect(emitter->builder, holds,
                                          constant(emitter->builder, type, ts_ir_is_floating(type) ? 2 : 1),
                                          LLVMConstNull(type), ""));
}

static LLVMValueRef shift_count(TsAsmEmitter *emitter)
{
    LLVMTypeRef type = type_of(emitter), lane = ts_ir_lane_type(type);
    return spread(emitter->builder,
                  modulo(emitter->builder, ts_asm_read(emitter, 1, lane), LLVMGetIntTypeWidth(lane)), type);
}

static void shift(TsAsmEmitter *emitter)
{
    LLVMValueRef value = source(emitter, 0);
    ts_asm_write(emitter,
                 LLVMBuildBinOp(emitter->builder, variant_of(emitter), value, shift_count(emitter), ""));
}

static void rotate(TsAsmEmitter *emitter)
{
    LLVMValueRef value = source(emitter, 0), arguments[] = {value, value, shift_count(emitter)};
    ts_asm_write(emitter, ts_ir_call_intrinsic(emitter->builder, "llvm.fshl", arguments, 3));
}

static void shift_whole(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef whole = LLVMIntType(256);
    LLVMValueRef value = LLVMBuildBitCast(builder, source(emitter, 0), whole, "");
    LLVMValueRef count = LLVMBuildZExt(builder, modulo(builder, long_source(emitter, 1), 256), whole, "");
    ts_asm_write(emitter,
                 LLVMBuildBitCast(builder, LLVMBuildBinOp(builder, variant_of(emitter), value, count, ""),
                                  type_of(emitter), ""));
}

static void multiply_high(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef left = LLVMBuildZExt(builder, source(emitter, 0), LLVMInt128Type(), "");
    LLVMValueRef right = LLVMBuildZExt(builder, source(emitter, 1), LLVMInt128Type(), "");
    LLVMValueRef product = LLVMBuildMul(builder, left, right, "");
    LLVMValueRef high = LLVMBuildLShr(builder, product, constant(builder, LLVMInt128Type(), 64), "");
    ts_asm_write(emitter, LLVMBuildTrunc(builder, high, LLVMInt64Type(), ""));
}

/* These are macros of the assembler. A zero divisor stops the run, as it does in C. */
static void divide(TsAsmEmitter *emitter)
{
    LLVMOpcode opcode = variant_of(emitter);
    LLVMValueRef left = source(emitter, 0);
    LLVMValueRef right = LLVMBuildFreeze(emitter->builder, source(emitter, 1), "");
    ts_asm_write(emitter, LLVMBuildBinOp(emitter->builder, opcode, left, right, ""));
}

/* Each bit of the second operand clears a byte of the first, or with INVERTS keeps it. */
static void clear_bytes(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef bits = LLVMBuildBitCast(builder, ts_asm_read(emitter, 1, LLVMInt8Type()),
                                         LLVMVectorType(LLVMInt1Type(), 8), "");
    LLVMValueRef mask = LLVMBuildBitCast(
        builder, LLVMBuildSExt(builder, bits, LLVMVectorType(LLVMInt8Type(), 8), ""), LLVMInt64Type(), "");
    if ((variant_of(emitter) & INVERTS) == 0)
        mask = LLVMBuildNot(builder, mask, "");
    ts_asm_write(emitter, LLVMBuildAnd(builder, source(emitter, 0), mask, ""));
}

typedef enum {
    ONES,
    LEADING_ZEROS,
    TRAILING_ZEROS,
    SQUARE_ROOT,
    MAGNITUDE,
} Function;

static void apply_function(TsAsmEmitter *emitter)
{
    static const char *const intrinsics[] = {[ONES] = "llvm.ctpop",
                                             [LEADING_ZEROS] = "llvm.ctlz",
                                             [TRAILING_ZEROS] = "llvm.cttz",
                                             [SQUARE_ROOT] = "llvm.sqrt",
                                             [MAGNITUDE] = "llvm.fabs"};
    Function function = variant_of(emitter);
    LLVMValueRef arguments[] = {source(emitter, 0), LLVMConstNull(LLVMInt1Type())};
    gboolean counts_zeros = function == LEADING_ZEROS || function == TRAILING_ZEROS;
    ts_asm_write(emitter,
                 ts_ir_call_intrinsic(emitter->builder, intrinsics[function], arguments, 1 + counts_zeros));
}

static void multiply_add(TsAsmEmitter *emitter)
{
    LLVMValueRef terms[3];
    for (int i = 0; i < 3; i++)
        terms[i] = source(emitter, i);
    if (variant_of(emitter) & NEGATES_PRODUCT)
        terms[0] = LLVMBuildFNeg(emitter->builder, terms[0], "");
    if (variant_of(emitter) & NEGATES_ADDEND)
        terms[2] = LLVMBuildFNeg(emitter->builder, terms[2], "");
    ts_asm_write(emitter, ts_ir_call_intrinsic(emitter->builder, "llvm.fma", terms, 3));
}

/* The second operand, with the sign of the first. */
static void copy_sign(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    guint64 bits = G_MAXUINT64 << (variant_of(emitter) & WITH_EXPONENT ? 52 : 63);
    LLVMValueRef giver = source(emitter, 0);
    if (variant_of(emitter) & INVERTS)
        giver = LLVMBuildNot(builder, giver, "");
    LLVMValueRef given = LLVMBuildAnd(builder, giver, constant(builder, type_of(emitter), bits), "");
    LLVMValueRef kept =
        LLVMBuildAnd(builder, source(emitter, 1), constant(builder, type_of(emitter), ~bits), "");
    ts_asm_write(emitter, LLVMBuildOr(builder, given, kept, ""));
}

static void long_to_real(TsAsmEmitter *emitter)
{
    ts_asm_write(emitter, LLVMBuildSIToFP(emitter->builder, long_source(emitter, 0), type_of(emitter), ""));
}

static void real_to_long(TsAsmEmitter *emitter)
{
    LLVMValueRef value = source(emitter, 0);
    gboolean rounds_to_nearest = variant_of(emitter);
    if (rounds_to_nearest)
        value = ts_ir_call_intrinsic(emitter->builder, "llvm.rint", &value, 1);
    ts_asm_write(emitter, LLVMBuildFreeze(emitter->builder,
                                          LLVMBuildFPToSI(emitter->builder, value, LLVMInt64Type(), ""), ""));
}

/* ---- Lanes ---- */

static LLVMValueRef lane_number(TsAsmEmitter *emitter, LLVMValueRef number)
{
    return modulo(emitter->builder, number, LLVMGetVectorSize(type_of(emitter)));
}

static void extract(TsAsmEmitter *emitter)
{
    LLVMValueRef lane = lane_number(emitter, long_source(emitter, 1));
    ts_asm_write(emitter, LLVMBuildExtractElement(emitter->builder, source(emitter, 0), lane, ""));
}

static void insert(TsAsmEmitter *emitter)
{
    LLVMValueRef element = ts_asm_read(emitter, 0, ts_ir_lane_type(type_of(emitter)));
    LLVMValueRef lane = lane_number(emitter, long_source(emitter, 2));
    ts_asm_write(emitter, LLVMBuildInsertElement(emitter->builder, source(emitter, 1), element, lane, ""));
}

static void copy_lane(TsAsmEmitter *emitter)
{
    LLVMTypeRef type = type_of(emitter);
    ts_asm_write(emitter, spread(emitter->builder, ts_asm_read(emitter, 0, ts_ir_lane_type(type)), type));
}

/* The low half comes from the second operand. The third has a field for each lane, of `variant` bits. */
static void shuffle(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef high = source(emitter, 0), low = source(emitter, 1), fields = long_source(emitter, 2);
    LLVMValueRef result = LLVMConstNull(type_of(emitter));
    gint64 lanes = LLVMGetVectorSize(type_of(emitter));
    for (gint64 lane = 0; lane < lanes; lane++) {
        LLVMValueRef from =
            lane_number(emitter, LLVMBuildLShr(builder, fields, ts_ir_int64(lane * variant_of(emitter)), ""));
        LLVMValueRef element = LLVMBuildExtractElement(builder, lane < lanes / 2 ? low : high, from, "");
        result = LLVMBuildInsertElement(builder, result, element, ts_ir_int32(lane), "");
    }
    ts_asm_write(emitter, result);
}

/* ---- Register messages and the rest of the machine ---- */

static void send(TsAsmEmitter *emitter, LLVMValueRef to, LLVMValueRef value)
{
    LLVMValueRef arguments[] = {ts_ir_int32(variant_of(emitter) & PLAIN_MASK), to, value};
    ts_ir_call_overloaded(emitter->builder, "ts.put", LLVMTypeOf(value), LLVMVoidType(), arguments, 3);
}

static void put(TsAsmEmitter *emitter)
{
    LLVMValueRef to = long_source(emitter, 1);
    send(emitter, to, ts_asm_read(emitter, 0, ts_asm_whole_type(emitter, 0)));
}

static void get(TsAsmEmitter *emitter)
{
    LLVMValueRef axis = ts_ir_int32(variant_of(emitter));
    LLVMTypeRef type = ts_asm_whole_type(emitter, 0);
    ts_asm_write(emitter, ts_ir_call_overloaded(emitter->builder, "ts.get", type, type, &axis, 1));
}

static void barrier(TsAsmEmitter *emitter)
{
    LLVMValueRef arguments[] = {ts_ir_int32(variant_of(emitter)), ts_asm_read(emitter, 0, LLVMInt32Type())};
    ts_ir_call(emitter->builder, "ts.barrier", LLVMInt32Type(), arguments, 2);
}

static void fence(TsAsmEmitter *emitter)
{
    ts_ir_call(emitter->builder, "ts.fence", LLVMVoidType(), NULL, 0);
}

static void read_cycles(TsAsmEmitter *emitter)
{
    ts_asm_write(emitter, ts_ir_call(emitter->builder, "ts.cycles", LLVMInt64Type(), NULL, 0));
}

static void read_status(TsAsmEmitter *emitter)
{
    LLVMValueRef number = long_source(emitter, 1);
    if (number == ts_ir_int64(CYCLE_COUNTER))
        read_cycles(emitter);
    else
        ts_asm_write(emitter, ts_ir_call(emitter->builder, "ts.status", LLVMInt64Type(), &number, 1));
}

/* Assembly gives a descriptor the low 16 bits of its reply word's address, which on the machine are the
 * word's place in the LDM. dma_set_reply() gives the place itself, and sets the top bit of the next byte. */
static LLVMValueRef place_reply(TsAsmEmitter *emitter, LLVMValueRef descriptor)
{
    const gint64 place_bits = 0xffff, set_mark = 0x800000, field_bits = 0xffffff;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef word = LLVMBuildExtractElement(builder, descriptor, ts_ir_int32(2), "");
    LLVMValueRef start = LLVMBuildTrunc(builder, ts_asm_ldm_start(emitter), LLVMInt32Type(), "");
    LLVMValueRef place =
        LLVMBuildAnd(builder, LLVMBuildSub(builder, word, start, ""), ts_ir_int32(place_bits), "");
    LLVMValueRef placed = LLVMBuildOr(builder, LLVMBuildAnd(builder, word, ts_ir_int32(~field_bits), ""),
                                      LLVMBuildOr(builder, place, ts_ir_int32(set_mark), ""), "");
    LLVMValueRef is_set = LLVMBuildICmp(builder, LLVMIntEQ,
                                        LLVMBuildAnd(builder, word, ts_ir_int32(field_bits - place_bits), ""),
                                        ts_ir_int32(set_mark), "");
    return LLVMBuildInsertElement(builder, descriptor, LLVMBuildSelect(builder, is_set, word, placed, ""),
                                  ts_ir_int32(2), "");
}

static void start_dma(TsAsmEmitter *emitter)
{
    LLVMValueRef descriptor = ts_asm_read(emitter, 0, LLVMVectorType(LLVMInt32Type(), 4));
    LLVMValueRef memory = long_source(emitter, 1), ldm = long_source(emitter, 2);
    if (emitter->operands == NULL) {
        descriptor = place_reply(emitter, descriptor);
        ldm = ts_asm_widen_address(emitter, ldm);
    }
    ts_ir_call(emitter->builder, "ts.dma", LLVMVoidType(), (LLVMValueRef[]){descriptor, memory, ldm}, 3);
}

/* ---- Memory ---- */

/* Assembly does not say which words are flags or replies, so each word and each long may be one. Among
 * compiled code, the optimiser adds the call that comes before a volatile access. */
static gboolean may_signal(TsAsmEmitter *emitter, LLVMValueRef pointer, gboolean stores)
{
    if (type_of(emitter) != LLVMInt32Type() && type_of(emitter) != LLVMInt64Type())
        return FALSE;
    if (emitter->variables != NULL) {
        LLVMValueRef arguments[] = {LLVMBuildPointerCast(emitter->builder, pointer, ts_ir_pointer_type(), ""),
                                    ts_ir_int32(stores)};
        ts_ir_call(emitter->builder, "ts.poll", LLVMVoidType(), arguments, 2);
    }
    return TRUE;
}

static void load(TsAsmEmitter *emitter)
{
    LLVMBuilderRef builder = emitter->builder;
    int variant = variant_of(emitter);
    LLVMTypeRef type = variant & SPREADS ? ts_ir_lane_type(type_of(emitter)) : type_of(emitter);
    LLVMValueRef pointer = ts_asm_pointer(emitter, 1, type, TRUE);
    gboolean is_volatile = may_signal(emitter, pointer, FALSE);
    LLVMValueRef value = LLVMBuildLoad2(builder, type, pointer, "");
    LLVMSetVolatile(value, is_volatile);
    if (variant & SPREADS)
        value = spread(builder, value, type_of(emitter));
    else if (type == LLVMInt8Type() || type == LLVMInt16Type())
        value = LLVMBuildZExt(builder, value, LLVMInt64Type(), "");
    if (variant & BROADCASTS)
        send(emitter, ts_ir_int64(TS_TO_ALL), value);
    ts_asm_write(emitter, value);
}

static void store(TsAsmEmitter *emitter)
{
    LLVMValueRef value = source(emitter, 0), pointer = ts_asm_pointer(emitter, 1, type_of(emitter), FALSE);
    gboolean is_volatile = may_signal(emitter, pointer, TRUE);
    LLVMSetVolatile(LLVMBuildStore(emitter->builder, value, pointer), is_volatile);
}

static void fetch_and_add(TsAsmEmitter *emitter)
{
    LLVMValueRef arguments[] = {ts_asm_sum(emitter, 1), ts_ir_int32(variant_of(emitter)), ts_ir_int64(1)};
    ts_asm_write(emitter, ts_ir_call(emitter->builder, "ts.fetch_add", LLVMInt64Type(), arguments, 3));
}

/* ---- The table ---- */

#define ROW(name, shape, kind, emit, view, ...)                              \
    {                                                                        \
        name, shape, TS_INSTRUCTION_##kind, emit, TS_ASM_##view, __VA_ARGS__ \
    }
#define ALONE TS_ASM_STANDS_ALONE
#define CPE (TS_ASM_CPE_ONLY | TS_ASM_STANDS_ALONE)

/* An integer operation on words, and on longs. */
#define INTEGER_ROWS(stem, shape, kind, emit, variant) \
    ROW(stem "w", shape, kind, emit, WORD, variant), ROW(stem "l", shape, kind, emit, LONG, variant)
/* An operation on a double and on a float, and on vectors of each. */
#define REAL_ROWS(stem, shape, kind, emit, ...)                     \
    ROW("f" stem "d", shape, kind, emit, DOUBLE, __VA_ARGS__),      \
        ROW("f" stem "s", shape, kind, emit, FLOAT, __VA_ARGS__),   \
        ROW("v" stem "d", shape, kind, emit, DOUBLES, __VA_ARGS__), \
        ROW("v" stem "s", shape, kind, emit, FLOATS, __VA_ARGS__)
/* The branches and selects that test against zero. */
#define TEST_ROWS(name, test)                                                        \
    ROW("b" name, "sl", BRANCH, branch, LONG, test, .flow = TS_ASM_BRANCHES),        \
        ROW("fb" name, "sl", BRANCH, branch, DOUBLE, test, .flow = TS_ASM_BRANCHES), \
        ROW("sel" name, "sssd", INTEGER, choose, LONG, test),                        \
        ROW("fsel" name, "sssd", SHUFFLE, choose, DOUBLE, test),                     \
        ROW("vsel" name, "sssd", SHUFFLE, choose, DOUBLES, test),                    \
        ROW("vfsel" name, "sssd", SHUFFLE, choose, DOUBLES, test)
#define REAL_COMPARISON_ROWS(name, test)                   \
    ROW("fcmp" name, "ssd", FLOAT, compare, DOUBLE, test), \
        ROW("vfcmp" name, "ssd", FLOAT, compare, DOUBLES, test)
#define LOGIC_ROWS(name, variant)                      \
    ROW(name, "ssd", INTEGER, compute, LONG, variant), \
        ROW("v" name "w", "ssd", SHUFFLE, compute, WORDS, variant)
#define SIGN_ROWS(name, variant)                             \
    ROW("f" name, "ssd", SHUFFLE, copy_sign, LONG, variant), \
        ROW("v" name, "ssd", SHUFFLE, copy_sign, LONGS, variant)
#define UNPUBLISHED_ROW(name) ROW(name, "ssd", SHUFFLE, NULL, LONGS, 0)

static const TsAsmMnemonic mnemonics[] = {
    ROW("ldbu", "da", LOAD_INTEGER, load, BYTE, 0),
    ROW("ldhu", "da", LOAD_INTEGER, load, HALF, 0),
    ROW("ldw", "da", LOAD_INTEGER, load, WORD, 0, ALONE),
    ROW("ldl", "da", LOAD_INTEGER, load, LONG, 0, ALONE),
    ROW("flds", "da", LOAD, load, FLOAT, 0),
    ROW("fldd", "da", LOAD, load, DOUBLE, 0),
    ROW("vlds", "da", LOAD, load, FLOATS, 0),
    ROW("vldd", "da", LOAD, load, DOUBLES, 0),
    ROW("ldwe", "da", LOAD, load, WORDS, SPREADS),
    ROW("ldse", "da", LOAD, load, FLOATS, SPREADS),
    ROW("ldde", "da", LOAD, load, DOUBLES, SPREADS),
    ROW("stb", "sa", STORE, store, BYTE, 0),
    ROW("sth", "sa", STORE, store, HALF, 0),
    ROW("stw", "sa", STORE, store, WORD, 0, ALONE),
    ROW("stl", "sa", STORE, store, LONG, 0, ALONE),
    ROW("fsts", "sa", STORE, store, FLOAT, 0),
    ROW("fstd", "sa", STORE, store, DOUBLE, 0),
    ROW("vsts", "sa", STORE, store, FLOATS, 0),
    ROW("vstd", "sa", STORE, store, DOUBLES, 0),

    ROW("nop", "", INTEGER, nothing, LONG, 0, ALONE),
    ROW("unop", "", INTEGER, nothing, LONG, 0, ALONE),
    ROW("ldi", "da", INTEGER, load_address, LONG, 0),
    ROW("ldih", "da", INTEGER, load_high_half, LONG, 0),
    ROW("mov", "sd", INTEGER, move, LONG, 0),
    ROW("clr", "d", INTEGER, clear, LONG, 0),
    ROW("sextb", "sd", INTEGER, convert, BYTE, 0),
    ROW("sexth", "sd", INTEGER, convert, HALF, 0),
    ROW("sextw", "sd", INTEGER, convert, WORD, 0),
    INTEGER_ROWS("add", "ssd", INTEGER, compute, LLVMAdd),
    INTEGER_ROWS("sub", "ssd", INTEGER, compute, LLVMSub),
    INTEGER_ROWS("s4add", "ssd", INTEGER, compute, LLVMAdd | TIMES_4),
    INTEGER_ROWS("s4sub", "ssd", INTEGER, compute, LLVMSub | TIMES_4),
    INTEGER_ROWS("s8add", "ssd", INTEGER, compute, LLVMAdd | TIMES_8),
    INTEGER_ROWS("s8sub", "ssd", INTEGER, compute, LLVMSub | TIMES_8),
    INTEGER_ROWS("neg", "sd", INTEGER, negate, 0),
    INTEGER_ROWS("mul", "ssd", MULTIPLY, compute, LLVMMul),
    INTEGER_ROWS("div", "ssd", DIVIDE, divide, LLVMSDiv),
    INTEGER_ROWS("rem", "ssd", DIVIDE, divide, LLVMSRem),
    INTEGER_ROWS("udiv", "ssd", DIVIDE, divide, LLVMUDiv),
    INTEGER_ROWS("urem", "ssd", DIVIDE, divide, LLVMURem),
    ROW("umulh", "ssd", MULTIPLY, multiply_high, LONG, 0),
    ROW("cmpeq", "ssd", INTEGER, compare, LONG, EQUAL),
    ROW("cmplt", "ssd", INTEGER, compare, LONG, LESS),
    ROW("cmple", "ssd", INTEGER, compare, LONG, AT_MOST),
    ROW("cmpult", "ssd", INTEGER, compare, LONG, BELOW),
    ROW("cmpule", "ssd", INTEGER, compare, LONG, NOT_ABOVE),
    LOGIC_ROWS("and", LLVMAnd),
    LOGIC_ROWS("bis", LLVMOr),
    LOGIC_ROWS("xor", LLVMXor),
    LOGIC_ROWS("bic", LLVMAnd | INVERTS),
    LOGIC_ROWS("ornot", LLVMOr | INVERTS),
    LOGIC_ROWS("eqv", LLVMXor | INVERTS),
    ROW("or", "ssd", INTEGER, compute, LONG, LLVMOr),
    ROW("andnot", "ssd", INTEGER, compute, LONG, LLVMAnd | INVERTS),
    ROW("not", "sd", INTEGER, negate, LONG, INVERTS),
    ROW("sll", "ssd", INTEGER, shift, LONG, LLVMShl),
    ROW("srl", "ssd", INTEGER, shift, LONG, LLVMLShr),
    ROW("sra", "ssd", INTEGER, shift, LONG, LLVMAShr),
    ROW("zap", "ssd", INTEGER, clear_bytes, LONG, 0),
    ROW("zapnot", "ssd", INTEGER, clear_bytes, LONG, INVERTS),
    ROW("ctpop", "sd", INTEGER, apply_function, LONG, ONES),
    ROW("ctlz", "sd", INTEGER, apply_function, LONG, LEADING_ZEROS),
    ROW("cttz", "sd", INTEGER, apply_function, LONG, TRAILING_ZEROS),

    TEST_ROWS("eq", EQUAL),
    TEST_ROWS("ne", UNEQUAL),
    TEST_ROWS("lt", LESS),
    TEST_ROWS("le", AT_MOST),
    TEST_ROWS("gt", GREATER),
    TEST_ROWS("ge", AT_LEAST),
    ROW("sellbc", "sssd", INTEGER, choose, LONG, EVEN),
    ROW("sellbs", "sssd", INTEGER, choose, LONG, ODD),
    ROW("blbc", "sl", BRANCH, branch, LONG, EVEN, .flow = TS_ASM_BRANCHES),
    ROW("blbs", "sl", BRANCH, branch, LONG, ODD, .flow = TS_ASM_BRANCHES),
    ROW("br", "dl", BRANCH, nothing, LONG, .flow = TS_ASM_JUMPS),
    ROW("br", "l", BRANCH, nothing, LONG, .flow = TS_ASM_JUMPS),
    ROW("bsr", "dl", BRANCH, nothing, LONG, .flow = TS_ASM_CALLS),
    ROW("bsr", "l", BRANCH, nothing, LONG, .flow = TS_ASM_CALLS),
    ROW("call", "dal", BRANCH, nothing, LONG, .flow = TS_ASM_CALLS),
    ROW("ret", "das", BRANCH, nothing, LONG, .flow = TS_ASM_RETURNS),
    ROW("ret", "da", BRANCH, nothing, LONG, .flow = TS_ASM_RETURNS),
    ROW("ret", "a", BRANCH, nothing, LONG, .flow = TS_ASM_RETURNS),
    ROW("ret", "", BRANCH, nothing, LONG, .flow = TS_ASM_RETURNS),

    REAL_ROWS("add", "ssd", FLOAT, compute, LLVMFAdd),
    REAL_ROWS("sub", "ssd", FLOAT, compute, LLVMFSub),
    REAL_ROWS("mul", "ssd", FLOAT, compute, LLVMFMul),
    REAL_ROWS("div", "ssd", DIVIDE, compute, LLVMFDiv),
    REAL_ROWS("sqrt", "sd", DIVIDE, apply_function, SQUARE_ROOT, ALONE),
    REAL_ROWS("ma", "sssd", FLOAT, multiply_add, 0),
    REAL_ROWS("ms", "sssd", FLOAT, multiply_add, NEGATES_ADDEND),
    REAL_ROWS("nma", "sssd", FLOAT, multiply_add, NEGATES_PRODUCT),
    REAL_ROWS("nms", "sssd", FLOAT, multiply_add, NEGATES_PRODUCT | NEGATES_ADDEND),
    REAL_COMPARISON_ROWS("eq", EQUAL),
    REAL_COMPARISON_ROWS("lt", LESS),
    REAL_COMPARISON_ROWS("le", AT_MOST),
    REAL_COMPARISON_ROWS("un", UNORDERED),
    SIGN_ROWS("cpys", 0),
    SIGN_ROWS("cpysn", INVERTS),
    SIGN_ROWS("cpyse", WITH_EXPONENT),
    ROW("fmov", "sd", SHUFFLE, convert, LONG, 0),
    ROW("vfmov", "sd", SHUFFLE, convert, LONGS, 0),
    ROW("fneg", "sd", SHUFFLE, negate, DOUBLE, 0),
    ROW("fabs", "sd", SHUFFLE, apply_function, DOUBLE, MAGNITUDE),
    ROW("fcvtsd", "sd", FLOAT, convert, DOUBLE, 0),
    ROW("fcvtds", "sd", FLOAT, convert, FLOAT, 0),
    ROW("fcvtld", "sd", FLOAT, long_to_real, DOUBLE, 0),
    ROW("fcvtls", "sd", FLOAT, long_to_real, FLOAT, 0),
    ROW("fcvtdl", "sd", FLOAT, real_to_long, DOUBLE, TRUE),
    ROW("fcvtdl_z", "sd", FLOAT, real_to_long, DOUBLE, FALSE),
    ROW("fcvtdlr", "ssd", FLOAT, real_to_long, DOUBLE, FALSE),

    ROW("vaddw", "ssd", SHUFFLE, compute, WORDS, LLVMAdd),
    ROW("vsubw", "ssd", SHUFFLE, compute, WORDS, LLVMSub),
    ROW("vaddl", "ssd", SHUFFLE, compute, LONGS, LLVMAdd),
    ROW("vsubl", "ssd", SHUFFLE, compute, LONGS, LLVMSub),
    ROW("vsllw", "ssd", SHUFFLE, shift, WORDS, LLVMShl),
    ROW("vsrlw", "ssd", SHUFFLE, shift, WORDS, LLVMLShr),
    ROW("vsraw", "ssd", SHUFFLE, shift, WORDS, LLVMAShr),
    ROW("vrolw", "ssd", SHUFFLE, rotate, WORDS, 0),
    ROW("sllow", "ssd", SHUFFLE, shift_whole, LONGS, LLVMShl),
    ROW("srlow", "ssd", SHUFFLE, shift_whole, LONGS, LLVMLShr),
    ROW("vextw", "ssd", SHUFFLE, extract, WORDS, 0),
    ROW("vextf", "ssd", SHUFFLE, extract, LONGS, 0),
    ROW("vinsw", "sssd", SHUFFLE, insert, WORDS, 0),
    ROW("vinsf", "sssd", SHUFFLE, insert, LONGS, 0),
    ROW("vcpyw", "sd", SHUFFLE, copy_lane, WORDS, 0),
    ROW("vcpyf", "sd", SHUFFLE, copy_lane, LONGS, 0),
    ROW("vshfw", "sssd", SHUFFLE, shuffle, WORDS, 4),
    ROW("vshff", "sssd", SHUFFLE, shuffle, LONGS, 2),

    ROW("putr", "ss", MESSAGE, put, LONGS, TS_AXIS_ROW, CPE),
    ROW("putc", "ss", MESSAGE, put, LONGS, TS_AXIS_COLUMN, CPE),
    ROW("getr", "d", MESSAGE, get, LONGS, TS_AXIS_ROW, CPE),
    ROW("getc", "d", MESSAGE, get, LONGS, TS_AXIS_COLUMN, CPE),
    ROW("vldr", "da", LOAD, load, DOUBLES, BROADCASTS | TS_AXIS_ROW, CPE),
    ROW("vldc", "da", LOAD, load, DOUBLES, BROADCASTS | TS_AXIS_COLUMN, CPE),
    ROW("ldder", "da", LOAD, load, DOUBLES, SPREADS | BROADCASTS | TS_AXIS_ROW, CPE),
    ROW("lddec", "da", LOAD, load, DOUBLES, SPREADS | BROADCASTS | TS_AXIS_COLUMN, CPE),
    ROW("synr", "s", INTEGER, barrier, WORD, ROW_SCOPE, CPE),
    ROW("sync", "s", INTEGER, barrier, WORD, COLUMN_SCOPE, CPE),
    ROW("dma", "sss", STORE, start_dma, LONG, 0, CPE),
    ROW("faaw", "da", LOAD_INTEGER, fetch_and_add, WORD, 4, CPE),
    ROW("faal", "da", LOAD_INTEGER, fetch_and_add, LONG, 8, CPE),
    ROW("memb", "", STORE, fence, LONG, 0, ALONE),
    ROW("rtc", "d", INTEGER, read_cycles, LONG, 0, ALONE),
    ROW("rcsr", "ds", INTEGER, read_status, LONG, 0, CPE),
    ROW("wcsr", "ss", INTEGER, nothing, LONG, 0, CPE), /* it sets up event counters, which read 0 */

    UNPUBLISHED_ROW("addo_carry"),
    UNPUBLISHED_ROW("addo_take_carry"),
    UNPUBLISHED_ROW("subo_carry"),
    UNPUBLISHED_ROW("subo_take_carry"),
    UNPUBLISHED_ROW("uaddo_carry"),
    UNPUBLISHED_ROW("uaddo_take_carry"),
    UNPUBLISHED_ROW("usubo_carry"),
    UNPUBLISHED_ROW("usubo_take_carry"),
    UNPUBLISHED_ROW("umulqa"),
};

const TsAsmMnemonic ts_asm_literal_load = ROW("ldl", "da", LOAD_INTEGER, load_address, LONG, 0);

const TsAsmMnemonic *ts_asm_find_mnemonic(const char *name, guint operand_count)
{
    const TsAsmMnemonic *found = NULL;
    for (const TsAsmMnemonic *row = mnemonics; row < mnemonics + G_N_ELEMENTS(mnemonics); row++)
        if (g_str_equal(row->name, name) && (found == NULL || strlen(row->shape) == operand_count))
            found = row;
    return found;
}

gboolean ts_asm_check_simulated(const TsAsmInstruction *instruction, GError **error)
{
    return instruction->mnemonic->emit != NULL ||
           ts_asm_refuse(instruction->place, error, "what '%s' computes is not published; work in 64 bits",
                         instruction->mnemonic->name);
}
