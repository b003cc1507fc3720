/* The program's globals and its malloc(), which blocks.h then knows of. */
#pragma once

#include "athread/blocks.h"

GTree *ts_heap_new_index(void);
/* Lists a rank's globals. */
void ts_heap_add_globals(TsProgramRank *rank);
/* A rank's own argv, whose time in the cache does not depend on where the host has put it. */
char **ts_heap_copy_arguments(TsProgramRank *rank);

/* The program's malloc() and free(). */
gpointer ts_heap_allocate(TsProcessor *self, gsize bytes);
void ts_heap_release(TsProcessor *self, gpointer address);
/* For C++'s new. NULL if the CG has no room. */
gpointer ts_heap_allocate_object(TsProcessor *self, gsize alignment, gsize bytes);
/* Whether the address is in one of the program's blocks, or began one that has been freed. */
gboolean ts_heap_knows(const TsExecution *execution, gconstpointer address);
/* Frees the blocks that the program has freed while its CPEs ran. */
void ts_heap_empty_quarantine(TsProgramRank *rank);
