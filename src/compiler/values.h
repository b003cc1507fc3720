/* For --timing-only: the graph of which value feeds which, and of what each steers. */
#pragma once

#include "compiler/lowering.h"

/* Before any function is lowered: lists the whole program's graph in the image. */
void ts_values_list(TsLowering *program);
/* The node of a value that the program had then. */
guint32 ts_values_node(TsLowering *program, LLVMValueRef value);
/* A node that stands for no value. */
guint32 ts_values_new_node(TsLowering *program);
void ts_values_feed(TsLowering *program, guint32 from, guint32 to);
/* Once all are lowered. */
void ts_values_finish(TsLowering *program);

/* Whether the graph alone follows what is stored in this local variable. */
gboolean ts_values_is_plain_local(LLVMValueRef base);
