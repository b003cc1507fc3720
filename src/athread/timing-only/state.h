/* A run under --timing-only, for the files of this folder.
 *
 * Every rank runs its MPE's code, in one copy of the program. Large blocks are shared (memory.h). A spawn or
 * a long loop is executed on a few ranks, and charged to those that give it the same sizes (samples.h).
 * Values that are wrong for either reason are *uncomputed*, and the result names each line that they steer
 * (steering.h). */
#pragma once

#include "athread/runtime.h"

typedef struct TsGlobals TsGlobals;
typedef struct TsSharedMemory TsSharedMemory;
typedef struct TsSteering TsSteering;
typedef struct TsTimingTrial TsTimingTrial;
typedef struct TsLdmImage TsLdmImage;
typedef struct TsCgs TsCgs;

/* Bytes that a library's function has used, or may have. */
typedef struct {
    const char *address;
    gsize bytes;
    gboolean reads, writes;
} TsTouch;

/* What is kept beside each TsProgramRank. The arrays are NULL until they are needed. */
typedef struct {
    char *globals;      /* its small ones, while another rank runs */
    GArray *loans;      /* memory.c: the large blocks that it has allocated */
    GArray *uncomputed; /* memory.c: the parts of its other memory that are */
    GArray *visits;     /* samples.c: how often it has come to each kernel and loop */

    const TsLdmImage *ldm; /* as its last spawn left it; NULL before the first */
    gboolean has_skipped;  /* a spawn, so that what its LDM holds is another rank's */
    TsTimingTrial *trial;  /* of its CPEs, while they really run */

    /* watch.c: loops that end on uncomputed values. */
    double blind_s;
    int blind_rounds;
} TsTimingRank;

struct TsTimingOnly {
    TsTimingRank *ranks;
    gsize shared_bytes; /* the least that a large block has */
    TsGlobals *globals;
    TsSharedMemory *memory;

    TsSteering *steering;
    guint8 *uncomputed_nodes;       /* of the MPEs' code: those that an uncomputed value has reached */
    guint32 *blind_sites;           /* for each of those, the end of a loop that it steers, or 0 */
    GHashTable *spoilt_collectives; /* messages.c: those that were given such a value */
    GHashTable *spoilt_files;       /* files.c: likewise */
    GArray *touches;                /* library.c: of TsTouch, by the call under way */
    GPtrArray *doubts;              /* of TsDoubt */
    gboolean status_is_uncomputed;

    GHashTable *samplers; /* by their keys */
    GPtrArray *sampled;   /* the same, in the order in which they were met */

    TsCgs *cgs;

    /* loops.c: the one under way. It calls nothing that waits, so no other rank runs meanwhile. */
    struct {
        struct TsSampler *sampler; /* NULL if there is none */
        TsTimingTrial *trial;      /* if it is executed */
        struct TsSample *sample;   /* if it is charged */
        guint32 node;
        GArray *arguments;
        double began_s;
    } loop;

    /* The runtime's own functions, for those that stand in front of them. */
    struct {
        TsFunction poll, spin, spawn, join, idle, meet;
    } plain;
};

static inline TsTimingOnly *ts_timing_of(const TsProgramRank *rank)
{
    return rank->execution->timing_only;
}

static inline TsTimingRank *ts_timing_rank(const TsProgramRank *rank)
{
    return &ts_timing_of(rank)->ranks[rank->mpe->id];
}
