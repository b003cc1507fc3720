/* Several CGs in one process, which bsub's -mpecg gives; and the LDM that the CPEs of a group share. */
#pragma once

/* Of a global variable that all CGs reach. Here they reach every one. */
#define __cross

/* bsub's -ldm_share_mode and -ldm_share_size. */
__SW_FUNCTION int __sw_share_mode(void);
__SW_FUNCTION int __sw_share_kib(void);
#define CRTS_ldm_share_mode __sw_share_mode()
#define CRTS_ldm_share_size __sw_share_kib()

#ifndef __sw_slave__

/* As the plain calls, on all the CGs of the process. A CPE's number is then 64 * CRTS_cgn + CRTS_tid. */
__SW_FUNCTION int athread_init_cgs(void);
__SW_FUNCTION int __sw_spawn_cgs(void *function, void *argument);
#define __real_athread_spawn_cgs(...) __sw_spawn(__sw_spawn_cgs, 1, __VA_ARGS__, 1, 0)
#ifdef __cplusplus
#define athread_spawn_cgs(function, argument) __real_athread_spawn_cgs(function, argument, 1)
#else
#define athread_spawn_cgs(function, argument) __real_athread_spawn_cgs(slave_##function, argument, 1)
#endif
__SW_FUNCTION int athread_join_cgs(void);

#define CRTS_init_cgs athread_init_cgs
#define CRTS_athread_init_cgs athread_init_cgs
#define CRTS_athread_spawn_cgs athread_spawn_cgs
#define CRTS_athread_join_cgs athread_join_cgs

#else

/* ---- The CPEs of all the process's CGs ---- */

__SW_FUNCTION void __sw_meet_node(void);
#define CRTS_ssync_node __sw_meet_node
#define athread_ssync_node CRTS_ssync_node

__attribute__((weak)) long __sw_node_lock;
#define CRTS_smutex_lock_node() athread_lock(&__sw_node_lock)
#define CRTS_smutex_unlock_node() athread_unlock(&__sw_node_lock)
#define athread_smutex_lock_node CRTS_smutex_lock_node
#define athread_smutex_unlock_node CRTS_smutex_unlock_node

/* ---- Shared LDM ---- */

/* A barrier of the CPEs that share. */
__SW_FUNCTION void __sw_meet_shared(void);
#define CRTS_ssync_sldm __sw_meet_shared
#define athread_ssync_sldm CRTS_ssync_sldm

/* One CPE's DMA into shared LDM, which it waits for. */
__SW_FUNCTION int __sw_get_shared(volatile void *shared, const volatile void *memory, int bytes);
#define CRTS_sldm_get __sw_get_shared
#define athread_sldm_get CRTS_sldm_get

/* The whole group calls this with the same arguments. Each member moves a share, between two barriers. */
enum {
    MEM_TO_LDM,
    LDM_TO_MEM
};
__SW_FUNCTION int __sw_copy_shared(volatile void *to, const volatile void *from, int bytes, int direction);
#define CRTS_memcpy_sldm __sw_copy_shared
#define athread_memcpy_sldm CRTS_memcpy_sldm

#endif
