/* The actor that runs on each CG's MPE. */
#pragma once

#include <simgrid/forward.h>

#include "machine/mesh.h"

struct TsRank {
    gint64 id;
    sg_host_t node;
    double mpe_clock_hz, mpe_copy_bandwidth;
    double slowdown; /* 1, except on an injected slow node */

    double now_s;      /* ahead of the engine until the rank needs something shared */
    int clock_stopped; /* folded loops that are only moving their payloads */
    TsLedger ledger;
    int phase;
    gint64 memory_bytes;
    GHashTable *allocations;
    gboolean iterating, finished;

    /* The mesh. */
    TsMesh *mesh;        /* at --resolution cpe */
    gboolean launched;   /* and not joined yet */
    TsRecording *kernel; /* that is being timed */
    double launched_s, launch_overhead_s;
    int resident_depth, keep_depth; /* keep_depth is the level that keeps LDM, or 0 */
    const TsRecording *kept;        /* whose buffers are being kept */
    TsLdm *ldm;

    /* MPI. */
    GQueue unmatched; /* transfers to this rank that have only one end so far */
    sg_sem_t wake;
    const char *collective; /* that it is in, or NULL */
    const char *waiting;    /* how it is blocked, for a deadlock's message */
    gint64 waiting_for;     /* a rank, or -1 for all */
    GArray *loop_counts;
};

TsRank *ts_rank_of(gint64 id);

/* All four do nothing while the clock is stopped. */
void ts_rank_spend(TsRank *rank, TsTimeKind kind, double seconds);
/* Puts the time until `until_s`, or until the engine's present if that is later, down to `kind`. */
void ts_rank_wait_until(TsRank *rank, TsTimeKind kind, double until_s);
void ts_rank_count(TsRank *rank, TsTrafficKind kind, double bytes);
/* Sleeps until the engine has caught up with the rank. */
void ts_rank_catch_up(TsRank *rank);

/* What the next launch and its join will cost. */
double ts_launch_overhead_s(const TsRank *rank);

/* As ts_allocate(), but not cleared. */
TsArray ts_rank_scratch(TsRank *rank, TsType type, gint64 rows, gint64 columns);
gint64 ts_array_charged_bytes(const TsArray *array);

/* For collectives: a send and a receive at once, each optional (a peer of -1). `charged_bytes`, unless it is
 * negative, stands for the size of both. */
void ts_exchange(TsRank *rank, TsComm comm, gint64 to, TsArray sent, gint64 from, TsArray received,
                 gint64 charged_bytes);
