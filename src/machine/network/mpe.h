/* The MPEs in use, one for each rank: their clocks, and what each has used. An MPE is an actor that
 * runs ahead on its own clock until it needs something shared. */
#pragma once

#include "machine/network/links.h"
#include "machine/platform/platform.h"
#include "machine/usage.h"

/* How far up the fat tree a message goes. */
typedef enum {
    TS_REACH_NODE,
    TS_REACH_SUPERNODE,
    TS_REACH_MACHINE,
    TS_REACHES,
} TsReach;

#define TS_MAX_PHASES 13 /* with the first, which is the start */

/* What a rank has used. It holds only doubles, so that folding can scale it as a vector. */
typedef struct {
    double spent_s[TS_TIME_KINDS];
    double phase_s[TS_MAX_PHASES];
    double bytes[TS_TRAFFIC_KINDS];
    double sent_bytes[TS_REACHES];
    double flops;               /* of distances: two a term */
    double launches;            /* of kernels */
    double cpe_cycles[TS_CPES]; /* of arithmetic */
} TsLedger;

typedef struct TsSystem TsSystem;
typedef struct TsMpeLog TsMpeLog;

typedef struct {
    TsSystem *system;
    gint64 id, node;
    double clock_hz, copy_bandwidth;
    double slowdown; /* 1, except on an injected slow node */

    double now_s;
    int clock_stopped; /* folded loops that are only moving their payloads */
    int phase;
    gboolean iterating, finished;
    TsMpeLog *log; /* NULL unless the run is traced */

    GQueue unexpected, posted; /* the messages to this rank, and its receives, that are not matched yet */
    GHashTable *connected;     /* the set of TsMpe to which its scatters have opened a connection, or NULL */
    TsSignal wake;
    gboolean awaits_news;
    guint news;             /* calls of ts_mpe_tell() so far */
    const char *collective; /* that it is in, or NULL */
    const char *waiting;    /* how it is blocked, for a deadlock's message */
    gint64 waiting_for;     /* a rank, or -1 for all */

    TsLedger ledger;
} TsMpe;

/* The part of the machine that a run uses. */
struct TsSystem {
    const TsPlatform *platform;
    TsMachine machine;
    gboolean detailed; /* every CG has its own zone in the platform */
    gboolean merges;   /* like messages between two nodes share a flow */
    gboolean tracing;
    gint64 count;
    int other_cgs;                     /* of each rank, beside its first */
    TsMpe *mpes;                       /* the first of each rank; then the second of each, and so on */
    sg_host_t *hosts;                  /* of the nodes */
    const char *phases[TS_MAX_PHASES]; /* all NULL if the program names none */
    gboolean start_is_named;
    gint64 lined_up;   /* ranks that wait in ts_mpe_line_up() */
    double lined_up_s; /* the time of the latest of them */
    TsLinks *links;
};

static inline gint64 ts_system_cgs(const TsSystem *system)
{
    return system->count * (1 + system->other_cgs);
}

/* All of these do nothing while the clock is stopped. */
void ts_mpe_spend(TsMpe *mpe, TsTimeKind kind, double seconds);
/* Puts the time until `until_s`, or until the engine's present if that is later, down to `kind`. */
void ts_mpe_wait_until(TsMpe *mpe, TsTimeKind kind, double until_s);
/* Waits for another CG of its rank, whose time until then is `spent_s`, by kinds. The wait counts as what
 * that one has done more of, so that the ledger follows the critical path. */
void ts_mpe_wait_for_cg(TsMpe *mpe, const double *spent_s);
/* Sleeps until the engine has caught up with the MPE. */
void ts_mpe_catch_up(TsMpe *mpe);

/* Sleeps until ts_mpe_tell() or `until_s`, or for less. The protocol tells of each of its messages. */
void ts_mpe_await_news(TsMpe *mpe, double until_s);
void ts_mpe_tell(TsMpe *mpe);

/* Waits for all the others, and sends no messages: it only starts a stopwatch. */
void ts_mpe_line_up(TsMpe *mpe);

/* A kernel that the MPE has launched. */
typedef struct {
    const char *name;
    double launched_s, overhead_s; /* the overhead is that of its launch and its join */
    TsMeshTime time;
    gconstpointer identity; /* the same for launches of the same steps */
    const GArray *spans;    /* of TsMeshSpan, or NULL */
} TsKernelRun;

/* Waits for its end. What the MPE has done since the launch hides part of it. */
void ts_mpe_join(TsMpe *mpe, const TsKernelRun *kernel);

/* The time from here on is reported under `name`. That before the first phase is "start". */
void ts_mpe_phase(TsMpe *mpe, const char *name);
