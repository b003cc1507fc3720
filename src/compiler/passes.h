/* The passes of the linker, in the order in which they run. */
#pragma once

#include "compiler/lowering.h"

/* ---- threads.c ---- */

gboolean ts_starts_threads(LLVMModuleRef module);
/* For such a program: binds its calls of pthreads to the runtime, or refuses them. */
gboolean ts_prepare_threads(LLVMModuleRef module, GError **error);

/* ---- symbols.c ---- */

/* Binds what slave code calls and nobody defines to the runtime or the C library, and refuses what cannot
 * run. `warnings` gains a line for each call with too few arguments. */
gboolean ts_resolve_symbols(LLVMModuleRef module, GPtrArray *warnings, GError **error);

/* ---- polling.c ---- */

/* Has each round of a loop that only MPI's tests and probes can end tell the runtime. */
void ts_mark_polling_loops(LLVMModuleRef module);

/* ---- storage.c ---- */

/* Gives each __thread_local and __thread variable its offset, and lists all variables in the image. */
void ts_place_variables(TsLowering *program);

/* ---- For each function ---- */

/* timing.c: lists its paths in the image, and has it count their ticks. */
void ts_add_timing(TsLoweredFunction *function);
/* accesses.c: has it tell the runtime of the loads and stores that take time or need checking. */
void ts_instrument_accesses(TsLoweredFunction *function);
/* watches.c: on the MPE, has it report them all under --timing-only. */
void ts_add_watches(TsLoweredFunction *function);
/* callers.c: has it keep the site of its call while it runs. */
void ts_track_callers(TsLoweredFunction *function);
/* data-cache.c: on the Pro, has the runtime put in memory what the C library is to find there. */
void ts_lend_cached_memory(TsLoweredFunction *function);
/* calls.c: hands the count over at each call, and turns calls of the runtime into calls through its table. */
void ts_lower_calls(TsLoweredFunction *function);
/* watches.c: lets the runtime spare the host a long copy or fill. */
void ts_shorten_moves(TsLoweredFunction *function);
/* data-cache.c: lets the runtime make a copy or a fill itself, through the cache. */
void ts_move_through_cache(TsLoweredFunction *function);
/* storage.c: moves its frame and its variables into the LDM of the CPE that runs it. */
void ts_lower_storage(TsLoweredFunction *function);
/* debug.c: tells a debugger where they then are. */
void ts_describe_ldm(const TsLoweredFunction *function);

/* ---- calls.c ---- */

/* Defines the functions of the runtime whose addresses the program takes. */
void ts_define_import_thunks(TsLowering *program);
