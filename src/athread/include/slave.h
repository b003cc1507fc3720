/* The CPE's side of the athread library. Sizes are in bytes. */
#pragma once

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A file that includes this, and is compiled with neither -host nor -slave, is slave code. */
typedef int __sw_slave_header;

/* ---- Who this CPE is ---- */

extern int _MYID;
extern char _ROW, _COL, _PEN, _CGN;

/* With -1, the caller's number. Logical and physical numbers are the same. */
__SW_INTRINSIC int athread_get_id(int core)
{
    return core < 0 ? _MYID : core;
}
#define athread_get_core athread_get_id

/* ---- DMA ---- */

typedef enum {
    PE_MODE,
    BCAST_MODE,
    ROW_MODE,
    BROW_MODE,
    RANK_MODE
} dma_mode;

/* Both return at once; the 32-bit word at `reply` gains 1 when all `bytes` have arrived. Unless `gap` is 0,
 * main memory is taken `block` bytes at a time, with `gap` bytes between blocks. A get in BCAST_MODE lands
 * in each CPE of the `rows`, and raises only the caller's reply. */
__SW_FUNCTION int athread_get(dma_mode mode, const volatile void *memory, volatile void *ldm, int bytes,
                              volatile void *reply, char rows, int gap, int block);
__SW_FUNCTION int athread_put(dma_mode mode, const volatile void *ldm, volatile void *memory, int bytes,
                              volatile void *reply, int gap, int block);
/* Later requests of this CPE come after its earlier ones. */
__SW_FUNCTION void athread_dma_barrier(void);

/* ---- Barriers ---- */

typedef enum {
    ROW_SCOPE,
    COL_SCOPE,
    ARRAY_SCOPE
} scope;

/* The mask marks columns of the caller's row, or rows of its column. For the array, rows are the low byte. */
__SW_FUNCTION int athread_syn(scope among, int mask);

/* ---- The LDM heap ---- */

__SW_FUNCTION void *ldm_malloc(size_t bytes);
__SW_FUNCTION void ldm_free(void *block, size_t bytes);
__SW_FUNCTION size_t get_allocatable_size(void);

/* ---- The cycle counter ---- */

__SW_INTRINSIC unsigned long __sw_cycles(void)
{
    unsigned long cycles;
    __asm__ volatile("rcsr %0, 4" : "=r"(cycles));
    return cycles;
}
#define RTC() __sw_cycles()
#define RPCC(variable) ((variable) = __sw_cycles())

/* ---- Atomic updates of main memory ---- */

__SW_FUNCTION long __sw_fetch_add(volatile void *word, int bytes, long amount);
#define atomic_inc1_w(word) ((int)__sw_fetch_add(word, 4, 1))
#define atomic_inc1_l(word) __sw_fetch_add(word, 8, 1)
#define updt_addw(amount, word) ((void)__sw_fetch_add(word, 4, amount))
#define updt_subw(amount, word) ((void)__sw_fetch_add(word, 4, -(long)(amount)))
