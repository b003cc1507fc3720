/* For --timing-only: the graph of which value feeds which, and of what each steers. */
#pragma once

#include "compiler/nodes.h"

/* The functions whose random numbers follow the draws before them. It ends with NULL. */
extern const char *const ts_values_draws[];

/* Before any function is lowered: lists the whole program's graph in the image. */
void ts_values_list(TsLowering *program);
void ts_values_feed(TsLowering *program, guint32 from, guint32 to);
/* Once all are lowered. */
void ts_values_finish(TsLowering *program);

/* Whether the graph alone follows what is stored in this local variable. */
gboolean ts_values_is_plain_local(LLVMValueRef base);
/* The type of the structure that a function takes by value here, or NULL. */
LLVMTypeRef ts_values_copied_type(LLVMValueRef function, unsigned parameter);
