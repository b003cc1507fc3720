/* A rank: the algorithm's program on one MPE, and what the ranks of a session share. */
#pragma once

#include "machine/mesh/mesh.h"
#include "replay/session.h"

#define TS_STACK_BYTES (256 << 10) /* of a CPE's actor, on which its operations run */

typedef struct TsRecording TsRecording;
typedef struct TsLdm TsLdm;
typedef struct TsPlay TsPlay;

typedef struct TsShared {
    TsRank *ranks;
    gint64 unfinished;

    GHashTable *recordings; /* by kernel, sizes and shapes */
    GByteArray *key;        /* the one being looked up */
    GHashTable *streams;    /* an operation to the kernel that streams it */
    GHashTable *loops;      /* of ranks, that are being folded */
    GHashTable *priced;     /* the origins of costs that have been seen; NULL unless a plug-in runs */

    GPtrArray *idle_meshes; /* at --resolution cg */
    gint64 logged_spans;
    double held_bytes, checked_bytes; /* of the host's memory */

    /* For --check. */
    GHashTable *found;       /* the kinds and places of the findings so far */
    struct TsFences *fences; /* around an operation's operands */
} TsShared;

struct TsRank {
    TsSession *session;
    TsMpe *mpe;
    gint64 memory_bytes;
    GHashTable *allocations; /* their data to their bytes on the host */
    gint64 iterations_done;
    gboolean only_times; /* its steps are as in a run by shape, because a shortcut stands for them */

    /* A kernel, from its launch to its join. */
    struct TsFlight *flight; /* NULL if there is none */
    TsMesh *mesh;            /* its own, at --resolution cpe */
    gint64 logged_spans;
    GHashTable *logged; /* the recordings that it has a log of */

    int resident_depth, keep_depth; /* keep_depth is the level that keeps LDM, or 0 */
    const TsRecording *kept;        /* whose buffers are being kept */
    TsLdm *ldm;

    GArray *turns; /* of TsTurn: the latest in each communicator */

    /* Folded loops. */
    gboolean batching;       /* the rest of a loop is being done in one round, which no LDM could hold */
    double uneven_s;         /* the most that its kernels so far could have changed with the data */
    gint64 uneven_transfers; /* its launches whose bytes or flops could have */

    /* For --check. */
    GPtrArray *in_flight, *uses; /* see check/in-flight.h */
    GPtrArray *differences;      /* see check/shortcuts.h */
};

static inline gboolean ts_rank_has_data(const TsRank *rank)
{
    return rank->session->problem.has_data && !rank->only_times;
}

/* Names a loop, or a collective in the background, alike for all who take part: the communicator, and how
 * many such things it has begun before. */
typedef struct {
    TsComm comm;
    gint64 serial;
} TsTurn;

TsTurn ts_rank_next_turn(TsRank *rank, TsComm comm);

/* Marks the ends of `count` more iterations, which have just been charged as `seconds` in all. */
void ts_rank_skip_iterations(TsRank *rank, gint64 count, double seconds);

/* The bytes of an array on the host. */
TsRegion ts_array_region(const TsArray *array);
