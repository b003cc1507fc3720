/* Finds the loads that clang makes of bytes which the source does not read, and the stores to members. */
#include "compiler/intents.h"

#include <string.h>

#define TABLE "taihusim.intents"

/* Several instructions may have one column, so a note also says what kind of access it is for. */
static const struct {
    const char *name;
    TsSiteFlags flag;
} kinds[] = {
    {"lane assigned", TS_SITE_KEEPS_REST},
    {"bits assigned", TS_SITE_KEEPS_REST},
    {"lane read", TS_SITE_SOME_LANES},
    {"no result", TS_SITE_KEEPS_REST},
    {"copy", TS_SITE_COPIES},
    {"member", TS_SITE_MEMBER},
};

typedef enum {
    LANE_ASSIGNED,
    BITS_ASSIGNED,
    LANE_READ,
    NO_RESULT,
    COPY,
    MEMBER,
    NO_INTENT,
} Intent;

static gboolean applies_to(Intent intent, LLVMValueRef access)
{
    if (LLVMIsAStoreInst(access))
        return intent == MEMBER;
    if (intent == LANE_ASSIGNED || intent == LANE_READ)
        return ts_ir_is_vector(LLVMTypeOf(access));
    if (intent == BITS_ASSIGNED)
        return LLVMGetTypeKind(LLVMTypeOf(access)) == LLVMIntegerTypeKind;
    return intent != MEMBER;
}

static char *key_of(LLVMValueRef instruction, Intent intent)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    return g_strdup_printf("%s %.*s:%u:%u", kinds[intent].name, (int)length, length > 0 ? file : "",
                           LLVMGetDebugLocLine(instruction), LLVMGetDebugLocColumn(instruction));
}

/* ---- Noting ---- */

static gboolean stand_together(LLVMValueRef a, LLVMValueRef b)
{
    return LLVMGetDebugLocLine(a) == LLVMGetDebugLocLine(b) &&
           LLVMGetDebugLocColumn(a) == LLVMGetDebugLocColumn(b);
}

/* As in v[1] += x, which does read the lane that it assigns. */
static gboolean follows_read(LLVMValueRef load)
{
    for (LLVMValueRef earlier = LLVMGetPreviousInstruction(load); earlier != NULL;
         earlier = LLVMGetPreviousInstruction(earlier)) {
        if (ts_ir_address(earlier) == ts_ir_address(load))
            return LLVMIsALoadInst(earlier) && stand_together(earlier, load);
    }
    return FALSE;
}

/* Whether the value, changed in part, goes back to where it came from. */
static gboolean goes_back(LLVMValueRef value, LLVMValueRef load)
{
    LLVMValueRef user = ts_ir_only_user(value);
    return user != NULL && LLVMIsAStoreInst(user) && ts_ir_address(user) == ts_ir_address(load);
}

static Intent intent_of_load(LLVMValueRef load)
{
    LLVMValueRef user = ts_ir_only_user(load);
    if (user == NULL)
        return NO_INTENT;
    if ((LLVMIsAInsertElementInst(user) || LLVMIsAShuffleVectorInst(user)) && goes_back(user, load))
        return follows_read(load) ? NO_INTENT : LANE_ASSIGNED;
    /* The copy that simd.h makes of a vector, to insert a lane. */
    if (LLVMIsAStoreInst(user) && g_str_has_prefix(ts_ir_name(ts_ir_address(user)), "__sw_into"))
        return LANE_ASSIGNED;
    if (LLVMIsAExtractElementInst(user) || LLVMIsAShuffleVectorInst(user))
        return LANE_READ;
    if (g_str_has_prefix(ts_ir_name(user), "bf.clear"))
        return follows_read(load) ? NO_INTENT : BITS_ASSIGNED;
    /* A function may end without a return, if nobody uses its result. */
    if (LLVMIsAReturnInst(user) && g_str_equal(ts_ir_name(ts_ir_base(ts_ir_address(load))), "retval"))
        return NO_RESULT;
    /* A short structure is passed in registers, which are loaded at the call and not at the argument. */
    return LLVMIsACallInst(user) && stand_together(user, load) ? COPY : NO_INTENT;
}

static gboolean is_of_member(LLVMValueRef address)
{
    for (; LLVMIsAGetElementPtrInst(address) || LLVMIsABitCastInst(address);
         address = LLVMGetOperand(address, 0))
        if (LLVMIsAGetElementPtrInst(address) && ts_ir_has_members(LLVMGetGEPSourceElementType(address)))
            return TRUE;
    return FALSE;
}

static Intent intent_of(LLVMValueRef instruction)
{
    if (LLVMGetDebugLocLine(instruction) == 0)
        return NO_INTENT;
    if (LLVMIsALoadInst(instruction))
        return intent_of_load(instruction);
    if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction))
        return COPY;
    return LLVMIsAStoreInst(instruction) && is_of_member(ts_ir_address(instruction)) ? MEMBER : NO_INTENT;
}

void ts_intents_note(LLVMModuleRef module)
{
    TS_FOR_FUNCTIONS (function, module) {
        TS_FOR_BLOCKS (block, function) {
            TS_FOR_INSTRUCTIONS (instruction, block) {
                Intent intent = intent_of(instruction);
                if (intent == NO_INTENT)
                    continue;
                g_autofree char *key = key_of(instruction, intent);
                ts_ir_add_row(module, TABLE, (const char *[]){key, NULL});
            }
        }
    }
}

/* ---- Reading ---- */

GHashTable *ts_intents_read(LLVMModuleRef module)
{
    GHashTable *intents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) rows = ts_ir_rows(module, TABLE);
    for (guint i = 0; i < rows->len; i++)
        g_hash_table_add(intents, g_strdup(*(char **)rows->pdata[i]));
    return intents;
}

TsSiteFlags ts_intents_at(GHashTable *intents, LLVMValueRef instruction, LLVMValueRef access)
{
    TsSiteFlags flags = 0;
    for (Intent intent = 0; intent < NO_INTENT; intent++) {
        if (!applies_to(intent, access))
            continue;
        g_autofree char *key = key_of(instruction, intent);
        if (g_hash_table_contains(intents, key))
            flags |= kinds[intent].flag;
    }
    return flags;
}
