/* For --timing-only: the numbers by which the image knows the program's values. */
#pragma once

#include "compiler/lowering.h"

/* A node that stands for no value. */
static inline guint32 ts_values_new_node(TsLowering *program)
{
    return ++program->node_count;
}

/* That of a function stands for its result. */
static inline guint32 ts_values_node(TsLowering *program, LLVMValueRef value)
{
    if (!g_hash_table_contains(program->nodes, value))
        g_hash_table_insert(program->nodes, value, GUINT_TO_POINTER(ts_values_new_node(program)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(program->nodes, value));
}

/* Where an instruction stands, if it is no access. */
static inline guint32 ts_values_site(TsLowering *program, LLVMValueRef instruction)
{
    return ts_lowering_site(program, ts_ir_line(instruction), 0, 0);
}
