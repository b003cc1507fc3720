/* A processor's time. Compiled code only counts ticks; each call of the runtime first puts them on the
 * machine's clock. */
#pragma once

#include "athread/runtime.h"

/* Charges the instructions that have run since the last call, and ends the run if --max-time has passed. */
void ts_clock_charge(TsProcessor *self);
/* Seconds since the program began. */
double ts_clock_now_s(const TsProcessor *self);
/* Charges work that the vendor's library does. */
void ts_clock_execute(TsProcessor *self, double cycles);
/* The same among the instructions, which is quicker, for a call after which the code loads its count again.
 */
void ts_clock_count(TsProcessor *self, double cycles);
double ts_clock_cycle_s(const TsProcessor *self);

/* A call that may wait begins by this, which charges first, */
double ts_clock_begin_wait(TsProcessor *self);
/* and ends by this, which puts the wait down to the caller's line. */
void ts_clock_end_wait(TsProcessor *self, TsDelay delay, double began_s);

/* Simulates the rank's CPEs, if they run, and its other threads, up to its MPE's present. */
void ts_clock_catch_up_cpes(TsProgramRank *rank);
/* Of a thread of a team, before it does what the others can see: charges, and lets them catch up. */
void ts_clock_take_turn(TsProcessor *self);
/* A time that the program has read from any clock, as seconds since it began. */
double ts_clock_seconds_at(const struct timespec *time);
/* The MPE's present, on the clock of the CPEs that it has spawned. */
double ts_clock_kernel_s(const TsProgramRank *rank);
