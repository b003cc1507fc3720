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
/* These spawns leave in the caches what the last kernel used. */
__SW_FUNCTION void __sw_keep_caches(void);
#define athread_spawn_noflush(function, argument) (__sw_keep_caches(), athread_spawn(function, argument))
#define CRTS_athread_spawn_noflush athread_spawn_noflush

/* A third argument of 0 does the same. */
#define __sw_spawn(function, argument, flushes, ...) \
    ((flushes) ? (void)0 : __sw_keep_caches(), (__real_athread_spawn)(function, argument))
#define __real_athread_spawn(...) __sw_spawn(__VA_ARGS__, 1, 0)
#endif
