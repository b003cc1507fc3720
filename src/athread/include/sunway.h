/* What sw5cc knows without any header. taihusim cc reads this before every source file. */
#pragma once

/* The storage of slave code. The linker finds these marks, and gives each CPE its own copy. */
#define __thread_local __attribute__((annotate("ldm")))
#define __thread_local_fix __thread_local
#define __thread_kernel(group) __attribute__((annotate("ldm " group)))
#if __taihusim_generation__ >= 2
#define __thread_local_share __attribute__((annotate("shared")))
#endif
#ifdef __sw_slave__
#define __thread __attribute__((annotate("private")))
#else
#define __thread __attribute__((annotate("thread")))
#endif

#define SLAVE_FUN(name) slave_##name

/* A function that stands for an instruction: its time and its faults belong to the line that calls it. */
#define __SW_INTRINSIC static __inline__ __attribute__((always_inline, nodebug, unused))

#ifdef __cplusplus
#define __SW_FUNCTION extern "C"
#include "sw-cxx.h"
#else
#define __SW_FUNCTION extern
#endif
