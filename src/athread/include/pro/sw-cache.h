/* The CPEs' data caches. Their loads and stores of main memory pass through these, and DMA does not. Nothing
 * keeps them coherent. */
#pragma once

/* Of a global variable, where it is defined: the CPEs reach it in memory itself. */
#define __uncached __attribute__((annotate("uncached")))

#ifdef __sw_slave__
/* Writes back what this CPE has stored, and empties its cache. A kernel's end does the first, and a spawn the
 * second. */
__SW_FUNCTION void flush_slave_cache(void);
#else
/* A _noflush spawn leaves in the caches what the last kernel used. So does a __real_ one whose third argument
 * is 0. */
__SW_FUNCTION void __sw_keep_caches(int on_all_cgs);
#define __sw_spawn(start, on_all_cgs, function, argument, flushes, ...) \
    ((flushes) ? (void)0 : __sw_keep_caches(on_all_cgs), (start)((void *)(function), (void *)(argument)))
#define __real_athread_spawn(...) __sw_spawn(__real_athread_spawn, 0, __VA_ARGS__, 1, 0)

#define athread_spawn_noflush(function, argument) (__sw_keep_caches(0), athread_spawn(function, argument))
#define athread_spawn_cgs_noflush(function, argument) \
    (__sw_keep_caches(1), athread_spawn_cgs(function, argument))
#define CRTS_athread_spawn_noflush athread_spawn_noflush
#define CRTS_athread_spawn_cgs_noflush athread_spawn_cgs_noflush
#endif
