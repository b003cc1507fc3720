/* The SW26010-Pro's shared LDM: each CPE of a group gives some of its own, and all reach the whole by loads
 * and stores. A __thread_local_share variable exists there once for each group. */
#pragma once

#include "athread/runtime.h"

/* Works out the room that the variables take, or ends the run. */
void ts_shared_ldm_measure(TsExecution *execution);
/* Of a group. */
int ts_shared_ldm_cpes(const TsExecution *execution);
/* Points a CPE at its group's. */
void ts_shared_ldm_open(TsProcessor *self, int id);

/* Whether the address lies in that of any group of the CG. */
static inline gboolean ts_shared_ldm_holds(const TsProgramRank *rank, gconstpointer address)
{
    return (gsize)address - (gsize)rank->shared_ldms < rank->shared_ldms_bytes;
}

/* Ends the run unless the job has shared LDM, and these bytes lie in that of the CPE's group. */
void ts_shared_ldm_check_reach(TsProcessor *self, const char *address, gsize bytes);
/* A CPE's load or store there. It returns at the moment of the access. */
void ts_shared_ldm_access(TsProcessor *self, const char *address, gsize bytes, gboolean writes);
