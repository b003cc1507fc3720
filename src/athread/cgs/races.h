/* --check between the CGs and the threads of a rank. Each CG's own checker judges its CPEs and its MPE. This
 * one judges the rest, and takes a whole mesh for one processor: so it may miss a race, and invents none.
 *
 * Without --check, or without a team, these do nothing. */
#pragma once

#include "athread/cgs/team.h"

void ts_races_open(TsTeam *team);
/* After a thread has been made or joined, and likewise a spawn on all CGs. */
void ts_races_watch(TsTeam *team);

static inline gboolean ts_races_are_watched(const TsProgramRank *rank)
{
    return rank->team != NULL && rank->team->is_watched;
}

/* A CPE, or the running thread, uses main memory. */
void ts_races_use(const TsProcessor *self, TsAccess access, TsRegion memory);
/* It may be allocated anew. */
void ts_races_forget(const TsProgramRank *rank, TsRegion memory);

/* What a processor has done before it releases an object comes before what one does that then acquires it. */
void ts_races_release(const TsProcessor *self, gconstpointer object);
void ts_races_acquire(const TsProcessor *self, gconstpointer object);
/* Likewise between a thread and a mesh, for which any of its CPEs may stand. */
void ts_races_pass(const TsProcessor *from, const TsProcessor *to);
