/* What both sides of the SW26010-Pro's library have. */
#pragma once

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define CRTS_MAX_SPE_NUM 64

/* A wait reads either as 32 bits. */
typedef volatile int crts_rply_t;
typedef volatile long athread_rply_t;

/* Main memory that is aligned for DMA, as every block is here. */
#define libc_aligned_malloc(bytes) malloc(bytes)
#define libc_aligned_free(block) free(block)

/* The process's place in the job, and on its node. */
__SW_FUNCTION long __sw_rank(int on_node);
__SW_FUNCTION long __sw_ranks(int on_node);
#define CRTS_rank __sw_rank(0)
#define CRTS_size __sw_ranks(0)
#define CRTS_node_rank __sw_rank(1)
#define CRTS_node_size __sw_ranks(1)
#define CRTS_jobid 1L /* runs repeat */
