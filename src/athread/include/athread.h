/* The MPE's side of the athread library. Functions return 0, or a negative errno. */
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* A rule for printed tables. Programs count on the vendor's header to have it. */
#ifndef HLINE
#define HLINE "-------------------------------------------------------------\n"
#endif

/* ---- Running a function on the CPEs ---- */

__SW_FUNCTION int athread_init(void);
__SW_FUNCTION int athread_halt(void);

/* Starts function(argument) on every CPE, and returns at once. */
#define athread_spawn(function, argument) __real_athread_spawn((void *)slave_##function, (void *)(argument))
__SW_FUNCTION int __real_athread_spawn(void *function, void *argument);
/* Waits until every CPE has returned and its DMA has ended. */
__SW_FUNCTION int athread_join(void);

#define athread_enter64() athread_init()
#define athread_spawn64(function, argument) __real_athread_spawn((void *)(function), (void *)(argument))
#define athread_join64() athread_join()
__SW_INTRINSIC int athread_leave64(void)
{
    return 0;
}

/* The CPEs that the job has, and those that the next spawn takes; 0 before athread_init(). */
__SW_FUNCTION int athread_get_max_threads(void);
__SW_FUNCTION int athread_get_num_threads(void);
__SW_FUNCTION int athread_set_num_threads(int count);
/* A bit for each CPE that the job has, or 0 while they run. */
__SW_FUNCTION unsigned long athread_idle(void);

/* ---- A CPE's copy of a __thread_local variable. An MPE reaches only its own CG. ---- */

__SW_FUNCTION void *__sw_ldm_address(void *variable, int cpe, int cg);
#define IO_addr(variable, cpe, cg) ((long)__sw_ldm_address((void *)&(variable), cpe, cg))
#define h2ldm(variable, cpe, cg) (*(volatile __typeof__(variable) *)IO_addr(variable, cpe, cg))

/* ---- The rank's place on its node ---- */

__SW_FUNCTION int __sw_cg(void);
__SW_FUNCTION int __sw_cg_count(void);
__attribute__((weak)) int __cgid, __cgnum;

__SW_INTRINSIC int athread_task_info(void)
{
    __cgid = __sw_cg();
    __cgnum = __sw_cg_count();
    return 0;
}
