/* Who of a team runs next. A thread runs ahead on its MPE's clock until it does something that another could
 * see: it touches a volatile, an atomic or a lock, prints, or calls MPI. Then it waits until all that comes
 * earlier has happened. The caller has charged its instructions. */
#pragma once

#include "athread/cgs/team.h"

/* Returns when nothing of the team is earlier than the running thread. To one that has ended, it returns only
 * if none of the others can go on. */
void ts_turns_take(TsTeam *team);
/* In its turn: the running thread may have stored something, so those that spin look again. */
void ts_turns_announce(TsTeam *team);

/* The running thread sleeps until ts_turns_wake() of `awaited`, or until a time. A mesh wakes those that
 * await it whenever it comes to a stop. Returns FALSE if nothing of the team can go on. */
gboolean ts_turns_block(TsTeam *team, gconstpointer awaited, const char *wait, double deadline_s);
/* In its turn: wakes at most so many, and first those that have waited longest. */
void ts_turns_wake(TsTeam *team, gconstpointer awaited, int most);
/* The running thread has gone round a spin, and sleeps until there is news. Returns FALSE if nothing of the
 * team could bring any. */
gboolean ts_turns_spin(TsTeam *team);

/* What CPE 0 of a CG has mostly been doing in this spawn. */
TsTimeKind ts_main_activity(const TsProgramRank *cg);
