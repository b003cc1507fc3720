/* An LDM's addresses on the host have those bits in use, so the CPE's number is moved above them. */
#include "compiler/remote-addresses.h"

#include "athread/remote-ldm.h"
#include "compiler/origins.h"

#define REMOTE_BIT 45
#define CPE_SHIFT 20
#define MOST_DEPTH 8

/* At -O0, a variable that is set once stands for its value. */
static LLVMValueRef value_of(LLVMValueRef value)
{
    LLVMValueRef variable = LLVMIsALoadInst(value) ? LLVMIsAAllocaInst(ts_ir_address(value)) : NULL;
    g_autoptr(GPtrArray) accesses = variable != NULL ? ts_variable_accesses(variable) : NULL;
    LLVMValueRef stored = NULL;
    for (guint i = 0; accesses != NULL && i < accesses->len; i++) {
        if (!LLVMIsAStoreInst(accesses->pdata[i]))
            continue;
        if (stored != NULL)
            return value;
        stored = LLVMGetOperand(accesses->pdata[i], 0);
    }
    return stored != NULL ? stored : value;
}

static void list_terms(LLVMValueRef value, GPtrArray *terms, int depth)
{
    if (depth == 0 || (ts_ir_opcode(value) != LLVMOr && ts_ir_opcode(value) != LLVMAdd)) {
        g_ptr_array_add(terms, value);
        return;
    }
    list_terms(LLVMGetOperand(value, 0), terms, depth - 1);
    list_terms(LLVMGetOperand(value, 1), terms, depth - 1);
}

static gboolean has_remote_bit(LLVMValueRef term)
{
    LLVMValueRef constant = LLVMIsAConstantInt(value_of(term));
    return constant != NULL && LLVMConstIntGetZExtValue(constant) >> REMOTE_BIT == 1;
}

/* The one term that is an address, if another has the bit. */
static LLVMValueRef local_address_among(const GPtrArray *terms)
{
    LLVMValueRef address = NULL;
    int addresses = 0, bits = 0;
    for (guint i = 0; i < terms->len; i++) {
        bits += has_remote_bit(terms->pdata[i]);
        if (ts_ir_opcode(value_of(terms->pdata[i])) == LLVMPtrToInt) {
            address = terms->pdata[i];
            addresses++;
        }
    }
    return addresses == 1 && bits == 1 ? address : NULL;
}

static gboolean tag(LLVMValueRef cast)
{
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    list_terms(LLVMGetOperand(cast, 0), terms, MOST_DEPTH);
    LLVMValueRef address = local_address_among(terms);
    if (address == NULL)
        return FALSE;
    g_auto(LLVMBuilderRef) builder = ts_ir_builder_before(cast);
    LLVMValueRef rest = ts_ir_int64(0);
    for (guint i = 0; i < terms->len; i++)
        if (terms->pdata[i] != address)
            rest = LLVMBuildAdd(builder, rest, terms->pdata[i], "");
    LLVMValueRef offset = LLVMBuildAnd(builder, rest, ts_ir_int64((1 << CPE_SHIFT) - 1), "");
    LLVMValueRef cpe = LLVMBuildAnd(builder, rest, ts_ir_int64((TS_CPES - 1) << CPE_SHIFT), "");
    LLVMValueRef mark = LLVMBuildShl(builder, cpe, ts_ir_int64(TS_REMOTE_CPE_SHIFT - CPE_SHIFT), "");
    mark = LLVMBuildOr(builder, mark, ts_ir_int64(TS_REMOTE_MARK), "");
    LLVMSetOperand(cast, 0, LLVMBuildOr(builder, LLVMBuildAdd(builder, address, offset, ""), mark, ""));
    return TRUE;
}

gboolean ts_remote_addresses_tag(LLVMModuleRef module)
{
    gboolean has_any = FALSE;
    TS_FOR_FUNCTIONS (function, module) {
        g_autoptr(GPtrArray) instructions = ts_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            if (LLVMIsAIntToPtrInst(instructions->pdata[i]))
                has_any |= tag(instructions->pdata[i]);
    }
    return has_any;
}
