/* --check: the machine's hazards in a program's terms, and those between the MPE and its CPEs. */
#pragma once

#include "athread/runtime.h"

/* Gives a rank its checker. */
void ts_check_open(TsProgramRank *rank);
/* A volatile or atomic word in main memory orders a CPE that reads it after those that have written it. */
void ts_check_flag(TsProcessor *self, gconstpointer address, gboolean reads, gboolean writes);
/* Remembers an access that the MPE makes while its CPEs run. */
void ts_check_note_mpe_access(TsProgramRank *rank, gconstpointer address, gsize bytes, gboolean writes);
/* Once the CPEs have ended: finds those that race with theirs. */
void ts_check_end_spawn(TsProgramRank *rank);
