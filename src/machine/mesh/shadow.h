/* Who has last used each byte of main memory. Bytes that were used alike are kept as one run, so the room and
 * the time follow the number of transfers, and not their size. */
#pragma once

#include "machine/mesh/hazards.h"

/* An access, and where it stands in the order of things. It is a g_rc_box, which runs share. */
typedef struct {
    TsAccess access;
    guint32 epoch;        /* of its processor; of a DMA in flight, when it began */
    gboolean in_flight;   /* nobody can have heard of its end yet */
    TsVectorClock *heard; /* of a write: what its processor had heard of the others. A g_rc_box too */
} TsStamp;

/* Makes `slot` a reference to a stamp, or to NULL. */
void ts_stamp_set(TsStamp **slot, TsStamp *stamp);

/* Two readers are remembered, so a race with a third can be missed; none is ever invented. */
#define TS_SHADOW_READERS 2

typedef struct {
    TsStamp *write, *reads[TS_SHADOW_READERS];
} TsStamps;

typedef struct TsShadow TsShadow;

TsShadow *ts_shadow_new(void);
void ts_shadow_free(TsShadow *shadow);
void ts_shadow_clear(TsShadow *shadow);

/* Calls `visit` for each run of the region's bytes that have the same stamps, which it may change. */
typedef void (*TsShadowVisitor)(TsStamps *stamps, const char *address, gpointer data);
void ts_shadow_visit(TsShadow *shadow, TsRegion region, TsShadowVisitor visit, gpointer data);
