/* Time is counted for each stretch of code, and not for each chain of calls. So a function such as the loop
 * of std::sort, which is not inlined, can be charged to a line only if no other line reaches it. */
#include "compiler/own-lines.h"

#include "athread/system-headers.h"

#define SEVERAL_LINES 0 /* in place of a line's number */

static gboolean is_of_library(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && ts_is_system_header(ts_ir_line(function).file);
}

static void reach(GHashTable *lines, GQueue *changed, LLVMValueRef function, TsSourceLine from)
{
    TsSourceLine *known = g_hash_table_lookup(lines, function);
    from.inlined_at = NULL;
    if (known == NULL)
        g_hash_table_insert(lines, function, g_memdup2(&from, sizeof from));
    else if (known->line != SEVERAL_LINES && (known->file != from.file || known->line != from.line))
        known->line = SEVERAL_LINES;
    else
        return;
    g_queue_push_tail(changed, function);
}

/* `from` is the line that the caller itself works for, or NULL. */
static void reach_callees(GHashTable *lines, GQueue *changed, LLVMValueRef caller, const TsSourceLine *from)
{
    TS_FOR_BLOCKS (block, caller) {
        TS_FOR_INSTRUCTIONS (call, block) {
            LLVMValueRef callee = ts_ir_callee(call);
            if (callee == NULL || !is_of_library(callee))
                continue;
            TsSourceLine place = ts_ir_line(call);
            if (!ts_is_system_header(place.file))
                reach(lines, changed, callee, place);
            else if (from != NULL)
                reach(lines, changed, callee, *from);
        }
    }
}

static gboolean is_several(gpointer function G_GNUC_UNUSED, gpointer line, gpointer data G_GNUC_UNUSED)
{
    return ((const TsSourceLine *)line)->line == SEVERAL_LINES;
}

GHashTable *ts_own_lines_find(LLVMModuleRef module)
{
    GHashTable *lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(GQueue) changed = G_QUEUE_INIT;
    TS_FOR_FUNCTIONS (function, module) {
        reach_callees(lines, &changed, function, NULL);
        if (is_of_library(function) && ts_ir_is_address_taken(function))
            reach(lines, &changed, function, (TsSourceLine){.line = SEVERAL_LINES});
    }
    while (!g_queue_is_empty(&changed)) {
        LLVMValueRef function = g_queue_pop_head(&changed);
        reach_callees(lines, &changed, function, g_hash_table_lookup(lines, function));
    }
    g_hash_table_foreach_remove(lines, is_several, NULL);
    return lines;
}
