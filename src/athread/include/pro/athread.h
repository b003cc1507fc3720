/* The MPE's side of the SW26010-Pro's library: the SW26010's calls, and these. */
#pragma once

#ifdef __sw_slave__
#include "slave.h"
#else

#include "../athread.h"
#include "sw-cache.h"
#include "sw-cgs.h"
#include "sw-job.h"

/* ---- Running a function on the CPEs ---- */

#define CRTS_init athread_init
#define CRTS_athread_init athread_init
#define CRTS_athread_spawn athread_spawn
#define CRTS_athread_join athread_join
#define CRTS_athread_get_max_threads athread_get_max_threads
#define CRTS_athread_get_num_threads athread_get_num_threads
#define CRTS_athread_set_num_threads athread_set_num_threads
#define CRTS_athread_idle athread_idle

/* C++ names the function as the linker does, with its slave_ prefix. */
#ifdef __cplusplus
#undef athread_spawn
#define athread_spawn(function, argument) __real_athread_spawn((void *)(function), (void *)(argument))
#endif

/* On this chip it does nothing, and a spawn may follow. */
__SW_INTRINSIC int CRTS_athread_halt(void)
{
    return 0;
}
#define athread_halt CRTS_athread_halt

/* Meets the CPEs, which call CRTS_ssync_master_array(). */
__SW_FUNCTION void __sw_meet_cpes(void);
#define CRTS_sync_master_array __sw_meet_cpes
#define athread_sync_master_array CRTS_sync_master_array

/* ---- The cycle counter ---- */

__SW_INTRINSIC unsigned long CRTS_time_cycle(void)
{
    unsigned long cycles;
    __asm__ volatile("rtc %0" : "=r"(cycles));
    return cycles;
}
#define athread_time_cycle CRTS_time_cycle

#endif
