/* A sum is a chain of instructions, each of which adds one term to the one before and has no other user. */
#include "compiler/sums.h"

#define MOST_WAYS 4       /* as a loop is unrolled by four */
#define LEAST_WAY_TERMS 4 /* to repay the addition that joins a way to the others */

typedef struct {
    TsSelected *instruction;
    int source; /* that is the sum so far */
} Link;

static gboolean adds(const TsSelected *instruction)
{
    LLVMValueRef origin = instruction->origin;
    return ts_ir_opcode(origin) == LLVMFAdd || ts_ir_opcode(origin) == LLVMFSub ||
           ts_ir_calls(origin, "llvm.fmuladd.") || ts_ir_calls(origin, "llvm.fma.");
}

/* Of a multiply-add, only the last source is added. -1 if the instruction does not add this value. */
static int source_added(const TsSelected *instruction, TsValue value)
{
    gboolean multiplies = LLVMIsACallInst(instruction->origin) || instruction->sources[2] != NULL;
    for (int source = multiplies ? 2 : 0; adds(instruction) && source < TS_MAX_SOURCES; source++)
        if (instruction->sources[source] == value)
            return source;
    return -1;
}

/* Follows a sum from its first instruction, and notes each as `taken`. */
static GArray *chain_from(const GPtrArray *instructions, guint first, GHashTable *taken)
{
    GArray *chain = g_array_new(FALSE, FALSE, sizeof(Link));
    Link link = {.instruction = instructions->pdata[first], .source = -1};
    g_array_append_val(chain, link);
    for (guint i = first + 1; i < instructions->len; i++) {
        TsSelected *next = instructions->pdata[i];
        if (next->origin != ts_ir_only_user(link.instruction->origin) || g_hash_table_contains(taken, next) ||
            source_added(next, link.instruction) < 0)
            continue;
        link = (Link){.instruction = next, .source = source_added(next, link.instruction)};
        g_array_append_val(chain, link);
        g_hash_table_add(taken, next);
    }
    return chain;
}

/* The phi by which the sum goes on in the loop's next round, or NULL. */
static LLVMValueRef carrier_of(const GArray *chain, const TsFlowBlock *block)
{
    const TsSelected *first = g_array_index(chain, Link, 0).instruction;
    TS_FOR_USES (use, g_array_index(chain, Link, chain->len - 1).instruction->origin) {
        LLVMValueRef phi = LLVMIsAPHINode(LLVMGetUser(use));
        if (phi != NULL && LLVMGetInstructionParent(phi) == block->ir && source_added(first, phi) >= 0)
            return phi;
    }
    return NULL;
}

/* The users of the sum know its last instruction, which becomes the last of those that join the ways. */
static void join_ways(GPtrArray *instructions, const GArray *chain, guint ways)
{
    TsSelected *last = g_array_index(chain, Link, chain->len - 1).instruction;
    guint place;
    g_ptr_array_find(instructions, last, &place);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (guint i = chain->len - ways; i < chain->len - 1; i++)
        g_ptr_array_add(parts, g_array_index(chain, Link, i).instruction);
    while (parts->len > 0) {
        TsSelected *earlier = g_memdup2(last, sizeof *last);
        g_ptr_array_insert(instructions, (int)place++, earlier);
        g_ptr_array_add(parts, earlier);
        last->sources[0] = g_ptr_array_steal_index(parts, 0);
        last->sources[1] = g_ptr_array_steal_index(parts, 0);
        last->sources[2] = NULL;
    }
}

void ts_split_sums(TsSegment *segment)
{
    GPtrArray *instructions = segment->instructions;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < instructions->len; i++)
        if (adds(instructions->pdata[i]) && g_hash_table_add(taken, instructions->pdata[i]))
            g_ptr_array_add(chains, chain_from(instructions, i, taken));

    for (guint c = 0; c < chains->len; c++) {
        const GArray *chain = chains->pdata[c];
        LLVMValueRef carrier = carrier_of(chain, segment->block);
        guint ways = MIN(carrier != NULL ? chain->len : chain->len / LEAST_WAY_TERMS, MOST_WAYS);
        if (ways < 2)
            continue;
        for (guint i = 1; i < chain->len; i++) {
            const Link *link = &g_array_index(chain, Link, i);
            link->instruction->sources[link->source] =
                i >= ways ? (TsValue)g_array_index(chain, Link, i - ways).instruction : carrier;
        }
        /* A loop's ways are joined once, after it. */
        if (carrier == NULL)
            join_ways(instructions, chain, ways);
    }
}
