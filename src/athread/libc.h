/* The end of a rank, as of a process. */
#pragma once

#include "athread/runtime.h"

void ts_libc_open(TsProgramRank *rank);
/* Ends the rank as exit() does. The last to end, or one that ends in failure, ends the run. */
G_GNUC_NORETURN void ts_libc_exit(TsProcessor *self, int status);
/* Ends all ranks now. */
G_GNUC_NORETURN void ts_libc_end_run(TsProcessor *self, int status);
int ts_libc_at_exit(TsProcessor *self, void (*function)(gpointer argument), gpointer argument);
/* As gethostname(). */
int ts_libc_node_name(TsProcessor *self, char *name, gsize room);
