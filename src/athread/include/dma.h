/* DMA through descriptors, which have the hardware's layout. */
#pragma once

#include "simd.h"
#include "slave.h"

typedef int dma_desc __attribute__((ext_vector_type(4)));

/* The fields of a descriptor. Set the reply word only through dma_set_reply(). */
typedef union {
    dma_desc whole;
    struct {
        unsigned dma_size : 24, : 8;
        unsigned stride_bsize : 20, : 4, dma_op : 4, dma_mode : 4;
        unsigned reply_addr : 16, : 8, bcast_mask : 8;
        unsigned stride_length;
    } packed;
} dma_desc_u;

typedef enum {
    DMA_PUT,
    DMA_GET,
    DMA_PUT_P,
    DMA_GET_P,
    DMA_BARRIER = 5
} DMA_OP;

__SW_INTRINSIC void __sw_dma_set(volatile void *descriptor, int first_bit, int bits, unsigned value)
{
    dma_desc *words = (dma_desc *)descriptor;
    unsigned mask = ~0U >> (32 - bits) << first_bit % 32;
    (*words)[first_bit / 32] = ((*words)[first_bit / 32] & ~mask) | (value << first_bit % 32 & mask);
}

/* A reply word's place in the LDM. The top bit of its field says that it has been set, and all ones stand
 * for a word that is elsewhere. */
__SW_FUNCTION unsigned long __sw_ldm_offset(volatile void *address);

__SW_INTRINSIC void __sw_dma_set_reply(volatile void *descriptor, volatile void *word)
{
    unsigned long offset = __sw_ldm_offset(word);
    __sw_dma_set(descriptor, 64, 24, offset < 0x7fffff ? 0x800000 | offset : 0xffffff);
}

#define dma_set_size(descriptor, bytes) __sw_dma_set(descriptor, 0, 24, bytes)
#define dma_set_bsize(descriptor, bytes) __sw_dma_set(descriptor, 32, 20, bytes)
#define dma_set_op(descriptor, op) __sw_dma_set(descriptor, 56, 4, op)
#define dma_set_mode(descriptor, mode) __sw_dma_set(descriptor, 60, 4, mode)
#define dma_set_reply(descriptor, word) __sw_dma_set_reply(descriptor, (volatile void *)(word))
#define dma_set_mask(descriptor, rows) __sw_dma_set(descriptor, 88, 8, rows)
#define dma_set_stepsize(descriptor, gap) __sw_dma_set(descriptor, 96, 32, gap)

/* A get of 256 bytes. */
__SW_INTRINSIC void dma_descriptor_init(dma_desc *descriptor, volatile void *word)
{
    *descriptor = 0;
    dma_set_size(descriptor, 256);
    dma_set_op(descriptor, DMA_GET);
    dma_set_reply(descriptor, word);
}

__SW_INTRINSIC void __sw_dma(dma_desc descriptor, long memory, long ldm)
{
    __asm__ volatile("dma %0, %1, %2" : : "r"(descriptor), "r"(memory), "r"(ldm) : "memory");
}

__SW_INTRINSIC void __sw_dma_wait(volatile int *word, int count)
{
    while (*word != count)
        continue;
}

/* Main memory comes first, for a put as for a get. */
#define dma(descriptor, memory, ldm) __sw_dma(descriptor, (long)(memory), (long)(ldm))
/* Spins until the word equals the count. */
#define dma_wait(word, count) __sw_dma_wait((volatile int *)(word), count)
#define dma_barrier() athread_dma_barrier()
