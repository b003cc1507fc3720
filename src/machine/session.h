/* The one simulation of this process: what goes in, and what its ranks hand back. */
#pragma once

#include <json-glib/json-glib.h>

#include "machine/platform.h"

typedef enum {
    TS_TIME_COMPUTE,
    TS_TIME_DMA,
    TS_TIME_REGISTER,
    TS_TIME_NETWORK,
    TS_TIME_OTHER,
    TS_TIME_KINDS,
} TsTimeKind;

typedef enum {
    TS_TRAFFIC_DMA,
    TS_TRAFFIC_REGISTER,
    TS_TRAFFIC_NETWORK,
    TS_TRAFFIC_KINDS,
} TsTrafficKind;

/* How far up the fat tree a message goes. */
typedef enum {
    TS_REACH_NODE,
    TS_REACH_SUPERNODE,
    TS_REACH_MACHINE,
    TS_REACHES,
} TsReach;

#define TS_MAX_PHASES 12
#define TS_MAX_BUFFERS 16

/* What a rank has used. It holds only doubles, so that folding can scale it as a vector. */
typedef struct {
    double spent_s[TS_TIME_KINDS];
    double phase_s[TS_MAX_PHASES];
    double bytes[TS_TRAFFIC_KINDS];
    double sent_bytes[TS_REACHES];
    double flops; /* of distances: two a term */
} TsLedger;

/* The buffers of one CPE. */
typedef struct {
    int count;
    struct {
        const char *name;
        gint64 bytes;
    } buffers[TS_MAX_BUFFERS];
    gint64 total_bytes;
} TsLdmMap;

typedef struct {
    double total_s, iteration_s;
    gint64 iterations;
    gboolean converged;
    TsLedger ledger; /* the times of the busiest rank; the bytes and flops of all */
    gint64 busiest_rank;
    const char *phases[TS_MAX_PHASES];
    TsLdmMap ldm; /* of the fullest CPE in the kernel that computes most */
    gint64 ldm_peak_bytes, memory_peak_bytes;
} TsOutcome;

/* Damages one transfer of a literal run, to show that the answer travels through the machine. */
typedef struct {
    TsTrafficKind traffic;
    gint64 countdown; /* 1 is the first transfer of that kind; 0 is none */
} TsFault;

typedef struct {
    TsProblem problem;
    const TsAlgorithm *algorithm;
    const TsPlatform *platform;
    TsMachine machine;
    gboolean detailed, fold, literal, tracing;
    TsFault fault;
    const TsArray *samples;
    GHashTable *options; /* name to text */
    GHashTable *inputs;  /* option name to TsArray */

    GHashTable *outputs; /* name to TsArray */
    JsonObject *report;
    GPtrArray *warnings;
    TsOutcome outcome;

    void (*on_loaded)(void);
    void (*on_progress)(const char *what, gint64 done, gint64 most);
    /* These two must not return. */
    void (*on_finished)(void);
    void (*on_failed)(TsError code, const char *message);
} TsSession;

extern TsSession ts_session;

/* Runs a rank of the algorithm on every CG. It ends in on_finished or on_failed. */
G_GNUC_NORETURN void ts_session_run(void);

/* Lets the session's fault strike `payload`, which has just arrived. */
void ts_session_transferred(TsTrafficKind traffic, const TsArray *payload);

/* Lines such as "  centroids  57,344 B". */
char *ts_ldm_map_text(const TsLdmMap *map);

const TsAlgorithm *ts_problem_algorithm(const TsProblem *problem);

/* The rank's own clock, for the probes. */
double ts_rank_now_s(const TsRank *rank);
