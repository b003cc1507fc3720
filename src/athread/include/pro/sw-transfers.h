/* DMA and RMA on the SW26010-Pro; slave.h includes this. Addresses and sizes are multiples of 4 B, and no
 * size is 0. Each call is worth 0. One with an i before its verb returns at once, and its reply word gains 1
 * later. */
#pragma once

/* In place of a local reply, the call waits. In place of a remote one, the receivers call __sw_rma_receive().
 */
#define __SW_NO_REPLY (-1L)
#define __SW_ANY(pointer) ((volatile void *)(pointer))

/* ---- RMA. A remote address is given as the caller's own address of the same variable. ---- */

__SW_FUNCTION int __sw_rma_get(volatile void *local, volatile void *local_reply, int bytes, int cpe,
                               volatile void *remote, volatile void *remote_reply);
__SW_FUNCTION int __sw_rma_put(volatile void *local, volatile void *local_reply, int bytes, int cpe,
                               volatile void *remote, volatile void *remote_reply);
/* The same to each CPE that has a bit in `cpes`. */
__SW_FUNCTION int __sw_rma_cast(volatile void *local, volatile void *local_reply, int bytes,
                                unsigned long cpes, volatile void *remote, volatile void *remote_reply);
__SW_FUNCTION int __sw_rma_receive(int from);

/* The local reply says that a put's buffer is free again, or a get's is full. The remote reply, in the other
 * CPE's LDM, says the same of the buffer there. The blocking forms wait for the local side only. */
#define CRTS_rma_iget(local, local_reply, bytes, cpe, remote, remote_reply) \
    __sw_rma_get(__SW_ANY(local), __SW_ANY(local_reply), bytes, cpe, __SW_ANY(remote), __SW_ANY(remote_reply))
#define CRTS_rma_iput(local, local_reply, bytes, cpe, remote, remote_reply) \
    __sw_rma_put(__SW_ANY(local), __SW_ANY(local_reply), bytes, cpe, __SW_ANY(remote), __SW_ANY(remote_reply))
#define CRTS_rma_get(local, ...) CRTS_rma_iget(local, __SW_NO_REPLY, __VA_ARGS__)
#define CRTS_rma_put(local, ...) CRTS_rma_iput(local, __SW_NO_REPLY, __VA_ARGS__)

/* Waits until the word is at least `count`. */
__SW_FUNCTION int __sw_rma_wait(volatile void *reply, int count);
#define CRTS_rma_wait_value(reply, count) __sw_rma_wait(__SW_ANY(reply), count)
/* Waits for both sides of all the RMA that this CPE has started. */
__SW_FUNCTION int __sw_rma_wait_all(void);
#define CRTS_rma_barrier __sw_rma_wait_all

/* ---- Its broadcasts. They reach the caller too, unless they end in _other. ---- */

#define __SW_ARRAY (~0UL)
#define __SW_OWN_ROW (0xffUL << 8 * CRTS_rid)
#define __SW_OWN_COLUMN __SW_COLUMNS(1 << CRTS_cid)
#define __SW_COLUMNS(mask) (0x0101010101010101UL * ((mask)&0xff))
#define __SW_OTHERS(cpes) ((cpes) & ~(1UL << CRTS_tid))

__SW_INTRINSIC unsigned long __sw_rows(int mask)
{
    unsigned long cpes = 0;
    for (int row = 0; row < 8; row++)
        cpes |= mask >> row & 1 ? 0xffUL << 8 * row : 0;
    return cpes;
}

#define __SW_ICAST(cpes, to, from, bytes, local_reply, remote_reply) \
    __sw_rma_cast(__SW_ANY(from), __SW_ANY(local_reply), bytes, cpes, __SW_ANY(to), __SW_ANY(remote_reply))
#define __SW_CAST(cpes, to, from, bytes, remote_reply) \
    __SW_ICAST(cpes, to, from, bytes, __SW_NO_REPLY, remote_reply)

/* (to, from, bytes, remote_reply) */
#define CRTS_rma_bcast(...) __SW_CAST(__SW_ARRAY, __VA_ARGS__)
#define CRTS_rma_row_bcast(...) __SW_CAST(__SW_OWN_ROW, __VA_ARGS__)
#define CRTS_rma_col_bcast(...) __SW_CAST(__SW_OWN_COLUMN, __VA_ARGS__)
#define CRTS_rma_bcast_other(...) __SW_CAST(__SW_OTHERS(__SW_ARRAY), __VA_ARGS__)
#define CRTS_rma_row_bcast_other(...) __SW_CAST(__SW_OTHERS(__SW_OWN_ROW), __VA_ARGS__)
#define CRTS_rma_col_bcast_other(...) __SW_CAST(__SW_OTHERS(__SW_OWN_COLUMN), __VA_ARGS__)

/* (to, from, bytes, local_reply, remote_reply) */
#define CRTS_rma_row_ibcast(...) __SW_ICAST(__SW_OWN_ROW, __VA_ARGS__)
#define CRTS_rma_col_ibcast(...) __SW_ICAST(__SW_OWN_COLUMN, __VA_ARGS__)
#define CRTS_rma_row_ibcast_other(...) __SW_ICAST(__SW_OTHERS(__SW_OWN_ROW), __VA_ARGS__)
#define CRTS_rma_col_ibcast_other(...) __SW_ICAST(__SW_OTHERS(__SW_OWN_COLUMN), __VA_ARGS__)

/* Here the local reply comes before the size. */
#define CRTS_rma_ibcast(to, from, local_reply, bytes, remote_reply) \
    __SW_ICAST(__SW_ARRAY, to, from, bytes, local_reply, remote_reply)
#define CRTS_rma_ibcast_other(to, from, local_reply, bytes, remote_reply) \
    __SW_ICAST(__SW_OTHERS(__SW_ARRAY), to, from, bytes, local_reply, remote_reply)

/* To whole rows or columns, with a bit of the mask for each. */
#define CRTS_rma_row_imcast(to, from, bytes, local_reply, mask, remote_reply) \
    __SW_ICAST(__sw_rows(mask), to, from, bytes, local_reply, remote_reply)
#define CRTS_rma_col_imcast(to, from, bytes, local_reply, mask, remote_reply) \
    __SW_ICAST(__SW_COLUMNS(mask), to, from, bytes, local_reply, remote_reply)
#define CRTS_rma_row_imcast_other(to, from, bytes, local_reply, mask, remote_reply) \
    __SW_ICAST(__SW_OTHERS(__sw_rows(mask)), to, from, bytes, local_reply, remote_reply)
#define CRTS_rma_col_imcast_other(to, from, bytes, local_reply, mask, remote_reply) \
    __SW_ICAST(__SW_OTHERS(__SW_COLUMNS(mask)), to, from, bytes, local_reply, remote_reply)
#define CRTS_rma_row_mcast(to, from, bytes, ...) \
    CRTS_rma_row_imcast(to, from, bytes, __SW_NO_REPLY, __VA_ARGS__)
#define CRTS_rma_col_mcast(to, from, bytes, ...) \
    CRTS_rma_col_imcast(to, from, bytes, __SW_NO_REPLY, __VA_ARGS__)
#define CRTS_rma_row_mcast_other(to, from, bytes, ...) \
    CRTS_rma_row_imcast_other(to, from, bytes, __SW_NO_REPLY, __VA_ARGS__)
#define CRTS_rma_col_mcast_other(to, from, bytes, ...) \
    CRTS_rma_col_imcast_other(to, from, bytes, __SW_NO_REPLY, __VA_ARGS__)

/* ---- DMA. Main memory is taken `block` bytes at a time, with `gap` bytes between blocks. ---- */

__SW_FUNCTION int __sw_dma_get(volatile void *ldm, volatile void *memory, int bytes, int block, int gap,
                               volatile void *reply);
__SW_FUNCTION int __sw_dma_put(volatile void *memory, volatile void *ldm, int bytes, int block, int gap,
                               volatile void *reply);
__SW_FUNCTION int __sw_dma_column(volatile void *ldm, volatile void *memory, int bytes, int block, int gap,
                                  volatile void *reply);

#define CRTS_dma_iget_stride(to, from, bytes, block, gap, reply) \
    __sw_dma_get(__SW_ANY(to), __SW_ANY(from), bytes, block, gap, __SW_ANY(reply))
#define CRTS_dma_iput_stride(to, from, bytes, block, gap, reply) \
    __sw_dma_put(__SW_ANY(to), __SW_ANY(from), bytes, block, gap, __SW_ANY(reply))
#define CRTS_dma_iget(to, from, bytes, reply) CRTS_dma_iget_stride(to, from, bytes, 0, 0, reply)
#define CRTS_dma_iput(to, from, bytes, reply) CRTS_dma_iput_stride(to, from, bytes, 0, 0, reply)
#define CRTS_dma_get_stride(...) CRTS_dma_iget_stride(__VA_ARGS__, __SW_NO_REPLY)
#define CRTS_dma_put_stride(...) CRTS_dma_iput_stride(__VA_ARGS__, __SW_NO_REPLY)
#define CRTS_dma_get(...) CRTS_dma_iget(__VA_ARGS__, __SW_NO_REPLY)
#define CRTS_dma_put(...) CRTS_dma_iput(__VA_ARGS__, __SW_NO_REPLY)

__SW_FUNCTION int __sw_dma_wait_value(volatile void *reply, int count);
#define CRTS_dma_wait_value(reply, count) __sw_dma_wait_value(__SW_ANY(reply), count)
#define CRTS_dma_barrier() (athread_dma_barrier(), 0)

/* ---- Its broadcasts. One CPE calls, and the reply of each receiver gains 1, the caller's too. ---- */

/* The DMA engine reaches only a column. For the others the caller fetches, and then passes the bytes on. */
__SW_INTRINSIC int __sw_dma_relay(unsigned long cpes, volatile void *ldm, volatile void *memory, int bytes,
                                  int block, int gap, volatile void *reply)
{
    CRTS_dma_get_stride(ldm, memory, bytes, block, gap);
    return __SW_CAST(cpes, ldm, ldm, bytes, reply);
}

#define CRTS_dma_ibcast_stride(to, from, bytes, block, gap, reply) \
    __sw_dma_relay(__SW_ARRAY, __SW_ANY(to), __SW_ANY(from), bytes, block, gap, __SW_ANY(reply))
#define CRTS_dma_row_ibcast_stride(to, from, bytes, block, gap, reply) \
    __sw_dma_relay(__SW_OWN_ROW, __SW_ANY(to), __SW_ANY(from), bytes, block, gap, __SW_ANY(reply))
#define CRTS_dma_col_ibcast_stride(to, from, bytes, block, gap, reply) \
    __sw_dma_column(__SW_ANY(to), __SW_ANY(from), bytes, block, gap, __SW_ANY(reply))
#define CRTS_dma_ibcast(to, from, bytes, reply) CRTS_dma_ibcast_stride(to, from, bytes, 0, 0, reply)
#define CRTS_dma_row_ibcast(to, from, bytes, reply) CRTS_dma_row_ibcast_stride(to, from, bytes, 0, 0, reply)
#define CRTS_dma_col_ibcast(to, from, bytes, reply) CRTS_dma_col_ibcast_stride(to, from, bytes, 0, 0, reply)

/* ---- The twins ---- */

#define athread_rma_iget CRTS_rma_iget
#define athread_rma_iput CRTS_rma_iput
#define athread_rma_get CRTS_rma_get
#define athread_rma_put CRTS_rma_put
#define athread_rma_wait_value CRTS_rma_wait_value
#define athread_rma_barrier CRTS_rma_barrier
#define athread_rma_bcast CRTS_rma_bcast
#define athread_rma_row_bcast CRTS_rma_row_bcast
#define athread_rma_col_bcast CRTS_rma_col_bcast
#define athread_rma_bcast_other CRTS_rma_bcast_other
#define athread_rma_row_bcast_other CRTS_rma_row_bcast_other
#define athread_rma_col_bcast_other CRTS_rma_col_bcast_other
#define athread_rma_row_ibcast CRTS_rma_row_ibcast
#define athread_rma_col_ibcast CRTS_rma_col_ibcast
#define athread_rma_row_ibcast_other CRTS_rma_row_ibcast_other
#define athread_rma_col_ibcast_other CRTS_rma_col_ibcast_other
#define athread_rma_ibcast CRTS_rma_ibcast
#define athread_rma_ibcast_other CRTS_rma_ibcast_other
#define athread_rma_row_imcast CRTS_rma_row_imcast
#define athread_rma_col_imcast CRTS_rma_col_imcast
#define athread_rma_row_imcast_other CRTS_rma_row_imcast_other
#define athread_rma_col_imcast_other CRTS_rma_col_imcast_other
#define athread_rma_row_mcast CRTS_rma_row_mcast
#define athread_rma_col_mcast CRTS_rma_col_mcast
#define athread_rma_row_mcast_other CRTS_rma_row_mcast_other
#define athread_rma_col_mcast_other CRTS_rma_col_mcast_other
#define athread_dma_iget_stride CRTS_dma_iget_stride
#define athread_dma_iput_stride CRTS_dma_iput_stride
#define athread_dma_iget CRTS_dma_iget
#define athread_dma_iput CRTS_dma_iput
#define athread_dma_get_stride CRTS_dma_get_stride
#define athread_dma_put_stride CRTS_dma_put_stride
#define athread_dma_get CRTS_dma_get
#define athread_dma_put CRTS_dma_put
#define athread_dma_wait_value CRTS_dma_wait_value
#define athread_dma_ibcast_stride CRTS_dma_ibcast_stride
#define athread_dma_row_ibcast_stride CRTS_dma_row_ibcast_stride
#define athread_dma_col_ibcast_stride CRTS_dma_col_ibcast_stride
#define athread_dma_ibcast CRTS_dma_ibcast
#define athread_dma_row_ibcast CRTS_dma_row_ibcast
#define athread_dma_col_ibcast CRTS_dma_col_ibcast
