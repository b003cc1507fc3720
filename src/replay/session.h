/* One job being simulated: what goes in, what its ranks share, and what they hand back. */
#pragma once

#include "base/json.h"
#include "machine/network/system.h"

#define TS_MAX_BUFFERS 16
#define TS_MOST_LISTED_ITERATIONS 100000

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
    TsSystemUsage usage;
    gint64 iterations;
    gboolean converged;
    double iterations_began_s, iterations_ended_s;
    GArray *iteration_ends_s; /* of double: when the last rank marked the end of each */
    TsLdmMap ldm;             /* of the fullest CPE in the kernel that computes most */
    double ldm_terms;         /* of that kernel */
    gint64 ldm_peak_bytes, memory_peak_bytes;
    GPtrArray *declared; /* the names of what a plug-in has priced for itself */
    GPtrArray *findings; /* of --check, as sentences */
} TsOutcome;

/* Damages one transfer of a literal run, to show that the answer travels through the machine. */
typedef struct {
    TsTrafficKind traffic;
    gint64 countdown; /* 1 is the first transfer of that kind; 0 is none */
} TsFault;

typedef struct TsSession TsSession;

struct TsSession {
    /* Its maker sets these. */
    TsProblem problem;
    const TsAlgorithm *algorithm;
    TsSystem system;
    gboolean fold, literal, check;
    TsFault fault;
    const TsArray *samples;
    GHashTable *options; /* name to text; a default is the option's `fallback` itself, not a copy */
    GHashTable *inputs;  /* option name to TsArray */
    gpointer owner;      /* for the callbacks */
    void (*on_loaded)(TsSession *session);
    void (*on_progress)(TsSession *session, const char *what, gint64 done, gint64 most);
    void (*on_finished)(TsSession *session); /* it must not return */

    GHashTable *outputs; /* name to TsArray */
    JsonObject *report;
    GPtrArray *warnings;
    TsOutcome outcome;

    struct TsShared *shared; /* among the ranks, while it runs */
};

/* For a problem whose sizes are known, on a platform of the right size. Both outlive it. */
TsSession *ts_session_new(const TsAlgorithm *algorithm, const TsProblem *problem, const TsPlatform *platform);
void ts_session_free(TsSession *session);
TsSession *ts_session_of(const TsProblem *problem);
const TsAlgorithm *ts_problem_algorithm(const TsProblem *problem);

/* run.c. Runs a rank of the algorithm on every CG. It ends in on_finished, or in ts_fail(). */
G_GNUC_NORETURN void ts_session_run(TsSession *session);

/* Lets the session's fault strike a payload that has just arrived, and whose first element is at `data`. */
void ts_session_transferred(TsSession *session, TsTrafficKind traffic, TsType type, gpointer data);

/* Lines such as "  centroids  57,344 B". */
char *ts_ldm_map_text(const TsLdmMap *map);

/* rank.c. The rank's own clock, for the probes. */
double ts_rank_now_s(const TsRank *rank);
