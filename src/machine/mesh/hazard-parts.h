/* The state that the files of hazards.h share. */
#pragma once

#include "machine/mesh/shadow.h"

#define TS_RECENT_STAMPS 8

typedef struct {
    TsDma dma;
    TsDmaTicket ticket;
    const TsSite *site;
    TsStamp *stamp; /* that it has left in main memory, if any */
} TsWatchedDma;

/* A CPE, or the MPE, which has only a place in the order. */
typedef struct {
    TsRegion ldm;
    guint8 *states;
    GArray *requests; /* in flight */
    TsVectorClock clock;
    TsVectorClock *heard; /* a copy for its stamps, until it hears more; or NULL */
    TsStamp *recent[TS_RECENT_STAMPS];
    guint stamps_made;
} TsWatched;

struct TsHazards {
    TsHazardSettings settings;
    TsWatched processors[TS_CPES + 1];
    gsize ldm_bytes; /* of all */
    TsShadow *shadow;
    gboolean has_signals; /* in this kernel */
};

static inline const TsSite *ts_hazards_site(const TsHazards *hazards, const TsCore *core)
{
    const TsHazardSettings *settings = &hazards->settings;
    return settings->locate != NULL ? settings->locate(core, settings->data) : core->site;
}

static inline guint32 *ts_hazards_epoch(TsHazards *hazards, int id)
{
    return &hazards->processors[id].clock.epochs[id];
}

static inline void ts_vector_clock_merge(TsVectorClock *into, const TsVectorClock *from)
{
    for (int id = 0; id <= TS_MPE_ID; id++)
        into->epochs[id] = MAX(into->epochs[id], from->epochs[id]);
}

static inline gboolean ts_hazards_has_heard(const TsHazards *hazards, int cpe, const TsStamp *earlier)
{
    return !earlier->in_flight &&
           earlier->epoch <= hazards->processors[cpe].clock.epochs[earlier->access.cpe];
}

/* A request holds its reply word as a put holds its buffer: the CPE may read it, but not write it. */
static inline TsRegion ts_dma_reply_word(const TsDma *dma)
{
    return ts_region(dma->reply, dma->reply != NULL ? sizeof *dma->reply : 0);
}

/* ---- ldm-hazards.c ---- */

void ts_ldm_states_set(const TsWatched *cpe, TsRegion ldm, guint8 bits);
void ts_ldm_states_clear(const TsWatched *cpe, TsRegion ldm, guint8 bits);
/* The first byte that has one of these bits or, unless `set`, none of them. NULL if there is no such byte. */
const char *ts_ldm_states_find(const TsWatched *cpe, TsRegion ldm, guint8 bits, gboolean set);

/* ---- memory-hazards.c ---- */

/* Accesses that are alike share a stamp, so that their runs join. The processor keeps the reference. */
TsStamp *ts_hazards_stamp_for(TsHazards *hazards, TsAccess access, gboolean in_flight);
/* Reports the first race of this access, and leaves its stamp. */
void ts_hazards_judge_memory(TsHazards *hazards, TsStamp *stamp, TsRegion memory);
/* Its processor hears what the writes that it sees here came after. */
void ts_hazards_wait_on(TsHazards *hazards, TsAccess access, TsRegion memory);
