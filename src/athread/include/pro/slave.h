/* The CPE's side of the SW26010-Pro's library. Each CRTS_ call has an athread_ twin. Sizes are in bytes. */
#pragma once

#include "../slave.h"
#include "sw-cache.h"
#include "sw-job.h"

/* ---- Who this CPE is ---- */

#define CRTS_tid ((int)_PEN)
#define CRTS_rid ((int)_ROW)
#define CRTS_cid ((int)_COL)
#define CRTS_cgn ((int)_CGN)
#define CRTS_smng_get_tid() CRTS_tid
#define CRTS_smng_get_rid() CRTS_rid
#define CRTS_smng_get_cid() CRTS_cid
#define CRTS_smng_get_cgn() CRTS_cgn
#define athread_get_tid() CRTS_tid
#define athread_get_rid() CRTS_rid
#define athread_get_cid() CRTS_cid
#define athread_get_cgn() CRTS_cgn

/* ---- The LDM, and the cycle counter ---- */

#define __ldm __thread_local
#define CRTS_pldm_malloc ldm_malloc
#define CRTS_pldm_free ldm_free
#define CRTS_pldm_get_free_size get_allocatable_size

/* bsub's options for the LDM, as they were given. C++ keeps such names for its members. */
__SW_FUNCTION long __sw_cache_kib(void);
#ifndef __cplusplus
#define _cache_size __sw_cache_kib()
#define _ldm_share_mode ((long)CRTS_ldm_share_mode)
#define _ldm_share_size ((long)CRTS_ldm_share_size)
#endif

#define CRTS_stime_cycle __sw_cycles
#define athread_stime_cycle __sw_cycles

/* ---- Barriers ---- */

#define PP_SCOPE ((scope)3) /* of two CPEs. The mask is the partner's number */

#define athread_ssync(among, mask) athread_syn((scope)(among), mask)
#define CRTS_ssync_array() athread_syn(ARRAY_SCOPE, 0xffff)
#define CRTS_ssync_row() athread_syn(ROW_SCOPE, 0xff)
#define CRTS_ssync_col() athread_syn(COL_SCOPE, 0xff)
#define CRTS_ssync_peer(cpe) athread_syn(PP_SCOPE, cpe)
/* All the CPEs meet their MPE, which calls CRTS_sync_master_array(). */
__SW_FUNCTION void __sw_meet_mpe(void);
#define CRTS_ssync_master_array __sw_meet_mpe

#define athread_ssync_array CRTS_ssync_array
#define athread_ssync_row CRTS_ssync_row
#define athread_ssync_col CRTS_ssync_col
#define athread_ssync_peer CRTS_ssync_peer
#define athread_ssync_master_array CRTS_ssync_master_array

/* ---- Locks ---- */

/* Of a long in main memory, which is 0 while the lock is free. */
__SW_FUNCTION void athread_lock(volatile void *word);
__SW_FUNCTION void athread_unlock(volatile void *word);

/* One for each CG of a node. */
__attribute__((weak)) long __sw_array_locks[16];
#define CRTS_smutex_lock_array() athread_lock(&__sw_array_locks[CRTS_cgn])
#define CRTS_smutex_unlock_array() athread_unlock(&__sw_array_locks[CRTS_cgn])
#define athread_smutex_lock_array CRTS_smutex_lock_array
#define athread_smutex_unlock_array CRTS_smutex_unlock_array

#include "sw-cgs.h"
#include "sw-collectives.h"
#include "sw-transfers.h"
