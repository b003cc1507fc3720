/* --check: what a program does to memory, judged by the hazards of machine/mesh/hazards.h and by the bounds
 * of its objects. No call here takes simulated time. */
#pragma once

#include "athread/runtime.h"

/* ---- For the C library and MPI. Without --check these do nothing. ---- */

/* The call that a processor is in reads or writes these bytes, of its LDM or of main memory. */
void ts_check_range(TsProcessor *self, gconstpointer address, gsize bytes, gboolean writes);

/* A call that goes on reading or writing main memory after it has returned. */
typedef struct TsHold TsHold;

/* `call` is its name, which must last. Returns NULL without --check, and the other two accept that. */
TsHold *ts_check_hold(TsProcessor *self, const char *call, gboolean writes);
/* Adds some bytes to it, and checks them as ts_check_range() does. */
void ts_check_hold_range(TsHold *hold, gconstpointer address, gsize bytes);
/* The program has learnt that the call is complete. This frees the hold. */
void ts_check_release(TsHold *hold);

/* ---- For the runtime, under --check ---- */

/* Gives a rank's CPEs their checker. */
void ts_check_open(TsProgramRank *rank);
/* The load or store of the present site. Its address is derived from `base`. */
void ts_check_access(TsProcessor *self, const char *address, const char *base);
/* A CPE has read a volatile word, and tests whether it has reached a count. */
void ts_check_await(TsProcessor *self, const guint32 *word, gint64 count);
/* A copy by memcpy() or by an assignment of a structure. */
void ts_check_copy(TsProcessor *self, const char *to, const char *from, gsize bytes);
/* An atomic addition, whose result the program acts on or not. */
void ts_check_addition(TsProcessor *self, const char *address, gsize bytes, gboolean waits);
/* A block of main memory is freed. */
void ts_check_freeing(TsProcessor *self, TsRegion block);
/* The MPE has seen that the CPEs have ended. */
void ts_check_end_spawn(TsProgramRank *rank);
