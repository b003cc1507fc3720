/* Finds what makes a kernel's result depend on luck: a buffer used while a DMA has it, a race in main memory,
 * a read of unwritten LDM, and messages that nobody takes.
 *
 * A hazard is judged by what the program waited for, never by the timing of this run. A DMA is in flight
 * until its CPE has waited for it. Two accesses race unless barriers or messages order them (Lamport's
 * "happened before", kept as vector clocks). The mesh reports its own calls here; a program reports only what
 * it does to its LDM. The cost is linear in the bytes touched. */
#pragma once

#include <string.h>

#include "machine/mesh/core.h"

typedef enum {
    TS_HAZARD_IN_FLIGHT,     /* of LDM, or of main memory if both accesses are one CPE's */
    TS_HAZARD_RACE,          /* in main memory */
    TS_HAZARD_UNWRITTEN,     /* of LDM */
    TS_HAZARD_LEFT_IN_QUEUE, /* the access is the sender's, and the other is the receiver */
} TsHazardKind;

typedef struct {
    int cpe;
    const TsSite *site;
    gboolean writes;
} TsAccess;

typedef struct {
    TsHazardKind kind;
    TsAccess access, other; /* the other came first */
    gconstpointer address;
    gboolean in_ldm;
} TsHazard;

typedef struct TsHazards TsHazards;

/* `report` is called at most once an access. */
TsHazards *ts_hazards_new(void (*report)(const TsHazard *hazard, gpointer data), gpointer data);
void ts_hazards_free(TsHazards *hazards);

/* What is known of one byte of LDM. */
typedef struct {
    guint8 written;
    guint8 incoming;  /* a get has it */
    guint16 outgoing; /* puts that have it, modulo 65,536 */
} TsLdmByte;

/* The commonest case: the bytes are written, and no DMA has them. Touching them would change nothing. */
static inline gboolean ts_ldm_bytes_are_settled(const TsLdmByte *bytes, gsize count)
{
    static const TsLdmByte settled[4] = {{TRUE}, {TRUE}, {TRUE}, {TRUE}};
    gsize done = 0;
    while (done + G_N_ELEMENTS(settled) <= count && memcmp(bytes + done, settled, sizeof settled) == 0)
        done += G_N_ELEMENTS(settled);
    return done == count;
}

/* Says where a CPE's LDM lies on the host. It all counts as unwritten, and what is written stays so from one
 * kernel to the next. Returns the states of its bytes. */
const TsLdmByte *ts_hazards_set_ldm(TsHazards *hazards, int cpe, gconstpointer ldm, gsize bytes);
/* Makes part of it count as unwritten again, as a fresh allocation is. */
void ts_hazards_forget(TsHazards *hazards, int cpe, TsRegion ldm);
/* The CPE reads or writes its LDM, at its present site. */
void ts_hazards_touch_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes);

/* Makes part of it count as written, by something that is not watched. */
void ts_hazards_assume_written(TsHazards *hazards, int cpe, TsRegion ldm);
/* From now on a read is of unwritten LDM only if none of its bytes is written: C has padding and spare lanes.
 */
void ts_hazards_allow_padding(TsHazards *hazards);
/* After a kernel: whether a CPE's access would race with one of these contiguous bytes, which nothing orders.
 */
gboolean ts_hazards_find_conflict(const TsHazards *hazards, TsRegion memory, gboolean writes,
                                  TsAccess *other);

/* ---- For the mesh ---- */

/* For each CPE, how far into its work this one has heard. */
typedef struct {
    guint32 epochs[TS_CPES];
} TsVectorClock;

void ts_hazards_begin_kernel(TsHazards *hazards);
void ts_hazards_touch_memory(TsHazards *hazards, const TsCore *core, TsRegion memory, gboolean writes);
void ts_hazards_start_dma(TsHazards *hazards, const TsCore *core, const TsDma *dma, TsDmaTicket ticket);
/* The CPE has waited for its requests from serial `first` to `last`. */
void ts_hazards_end_dma(TsHazards *hazards, const TsCore *core, guint64 first, guint64 last);
/* The same for those that have raised this word by now. */
void ts_hazards_read_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply);
void ts_hazards_barrier(TsHazards *hazards, TsGroup group);
/* What a message, a flag or a lock carries from one CPE to another. */
void ts_hazards_release(TsHazards *hazards, int cpe, TsVectorClock *carried);
void ts_hazards_acquire(TsHazards *hazards, int cpe, const TsVectorClock *carried);
void ts_hazards_report(const TsHazards *hazards, TsHazard hazard);
