/* The state that the files of hazards.h share. */
#pragma once

#include "machine/mesh/shadow.h"

#define TS_RECENT_STAMPS 8

typedef struct TsWatchedRma TsWatchedRma;
typedef struct TsLdmUses TsLdmUses;

typedef struct {
    TsDma dma;
    TsDmaTicket ticket;
    const TsSite *site;
    TsStamp *stamp; /* that it has left in main memory, if any */
    TsWatchedRma
        *relay; /* of a broadcast that tells its receivers, which acts in their LDMs as an RMA does */
} TsWatchedDma;

/* A CPE, or the MPE, which has only a place in the order. */
typedef struct {
    TsRegion ldm;
    guint8 *states;
    GArray *requests; /* in flight */
    GArray *ends;     /* of RMA, that have parts of its LDM; made at first use */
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
    TsLdmUses *uses;         /* with `watches_order` */
    GHashTable *dirty_lines; /* line-hazards.c's; NULL until a cache has one */
    gboolean has_signals;    /* in this kernel */
};

static inline const TsSite *ts_hazards_site(const TsHazards *hazards, const TsCore *core)
{
    const TsHazardSettings *settings = &hazards->settings;
    return settings->locate != NULL ? settings->locate(core, settings->data) : core->site;
}

static inline void ts_hazards_pass_on(const TsHazards *hazards, TsAccess access, TsRegion memory)
{
    if (hazards->settings.on_memory != NULL)
        hazards->settings.on_memory(access, memory, hazards->settings.data);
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

/* ---- hazards.c ---- */

/* Zeros, of which only the pages that are written cost the host anything. */
gpointer ts_hazards_map(gsize bytes);

/* ---- ldm-hazards.c ---- */

/* What lies outside the CPE's LDM is not. */
static inline gboolean ts_ldm_is_watched(const TsWatched *cpe, TsRegion ldm)
{
    return ldm.data >= cpe->ldm.data && ldm.data + ts_region_extent(ldm) <= cpe->ldm.data + cpe->ldm.bytes;
}

/* Whether the hazard's access meets a DMA of CPE `id` in that one's LDM. If so, it fills in the rest. */
gboolean ts_ldm_meets_dma(const TsHazards *hazards, int id, TsRegion ldm, TsHazard *hazard);
void ts_ldm_states_set(const TsWatched *cpe, TsRegion ldm, guint8 bits);
void ts_ldm_states_clear(const TsWatched *cpe, TsRegion ldm, guint8 bits);
/* The first byte that has one of these bits or, unless `set`, none of them. NULL if there is no such byte. */
const char *ts_ldm_states_find(const TsWatched *cpe, TsRegion ldm, guint8 bits, gboolean set);

/* ---- ldm-uses.c ---- */

TsLdmUses *ts_ldm_uses_new(gsize ldm_bytes);
void ts_ldm_uses_free(TsLdmUses *uses);
void ts_ldm_uses_clear(TsLdmUses *uses);
/* An access of the LDM of CPE `id`, which comes before all that this CPE does from now on. */
void ts_ldm_uses_note(TsHazards *hazards, int id, TsRegion ldm, TsAccess access);
void ts_ldm_uses_note_own(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes);
/* As ts_ldm_meets_dma(), for those of them of which the hazard's CPE has not heard. */
gboolean ts_ldm_uses_meet(const TsHazards *hazards, int id, TsRegion ldm, TsHazard *hazard);

/* ---- rma-hazards.c ---- */

/* Judges the ends in other LDMs, and then watches all. The caller releases the g_rc_box. `serial` is 0 for
 * what is no request of the RMA engine. */
TsWatchedRma *ts_rma_open(TsHazards *hazards, const TsCore *core, guint64 serial, const TsRmaEnd *ends,
                          int count);
/* Its issuer has learnt that all its ends are done. */
void ts_rma_complete(TsHazards *hazards, TsWatchedRma *request);
void ts_rma_await_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply, gint64 count);
/* The CPE watches these bytes, and so learns of the transfers that have written them. */
void ts_rma_await_bytes(TsHazards *hazards, const TsCore *core, TsRegion ldm);
/* Returns whether it has reported a hazard. */
gboolean ts_rma_judge_own_access(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes);
void ts_rma_forget(TsWatched *owner);

/* ---- line-hazards.c ---- */

/* Reports the first of these bytes that a CPE's cache may still hold back. */
void ts_hazards_judge_lines(const TsHazards *hazards, TsAccess access, TsRegion memory);

/* ---- memory-hazards.c ---- */

/* Accesses that are alike share a stamp, so that their runs join. The processor keeps the reference. */
TsStamp *ts_hazards_stamp_for(TsHazards *hazards, TsAccess access, gboolean in_flight);
/* Reports the first race of this access, and leaves its stamp. */
void ts_hazards_judge_memory(TsHazards *hazards, TsStamp *stamp, TsRegion memory);
