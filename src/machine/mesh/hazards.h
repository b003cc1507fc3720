/* Finds what makes a kernel's result depend on luck: a buffer used while a DMA or an RMA has it, a race in
 * main memory or in an LDM, a read of unwritten LDM, and messages that nobody takes.
 *
 * A hazard is judged by what the program waited for, never by the timing of this run. A DMA is in flight
 * until its CPE has waited for it. Two accesses race unless barriers, messages or flags order them (Lamport's
 * "happened before", kept as vector clocks). The mesh reports its own calls here; a program reports what it
 * does to its LDM, and what its MPE does. The cost is at most linear in the bytes touched. */
#pragma once

#include <string.h>

#include "machine/mesh/core.h"

#define TS_MPE_ID TS_CPES /* in place of a CPE's number */

typedef enum {
    TS_HAZARD_IN_FLIGHT,     /* of LDM, or of main memory if both accesses are one CPE's */
    TS_HAZARD_RACE,          /* in main memory, or of an RMA in an LDM */
    TS_HAZARD_UNWRITTEN,     /* of LDM */
    TS_HAZARD_LEFT_IN_QUEUE, /* the access is the sender's, and the other is the receiver */
    TS_HAZARD_DIRTY_LINE,    /* the other is a store that may still be in its CPE's cache */
} TsHazardKind;

/* How memory is used. From TS_BY_FLAG on, accesses are meant to meet others, and are called signals. */
typedef enum {
    TS_BY_VALUE,
    TS_BY_FREEING,
    TS_BY_RMA,   /* of the CPE that has started it, in any LDM */
    TS_BY_REPLY, /* likewise, of its reply word */
    TS_BY_LONG_DMA,
    TS_BY_SHORT_DMA, /* which is also how a CPE sets or polls a flag */
    TS_BY_FLAG,      /* a volatile word */
    TS_BY_UPDATE,    /* a store to one, of a value that was made from its old one */
    TS_BY_ATOMIC,
} TsMeans;

typedef struct {
    int cpe;
    const TsSite *site;
    gboolean writes;
    TsMeans means;
    gboolean waits; /* it reads a flag and acts on it, so it comes after the write that it sees */
} TsAccess;

static inline const char *ts_access_verb(const TsAccess *access)
{
    if (access->means == TS_BY_FREEING)
        return "frees";
    if (access->means == TS_BY_REPLY)
        return "raises";
    return access->writes ? "writes" : "reads";
}

typedef struct {
    TsHazardKind kind;
    TsAccess access, other; /* the other came first */
    gconstpointer address;
    gboolean in_ldm;
} TsHazard;

typedef struct TsHazards TsHazards;

typedef struct {
    /* Where the CPEs' LDMs lie on the host. They all count as unwritten, and what is written stays so from
     * one kernel to the next. */
    const TsRegion *ldms;
    /* Called at most once an access. */
    void (*report)(const TsHazard *hazard, gpointer data);
    /* Optional: the site by which to know what a CPE does now, in place of the core's. */
    const TsSite *(*locate)(const TsCore *core, gpointer data);
    /* Optional: hears of each use of main memory, for a checker of several CGs. */
    void (*on_memory)(TsAccess access, TsRegion memory, gpointer data);
    gpointer data;
    gboolean puts_padding;  /* a put may carry unwritten bytes, if it has any that are written */
    gboolean watches_order; /* of all the accesses of LDM, to find their races with RMA. That is slower */
} TsHazardSettings;

TsHazards *ts_hazards_new(const TsHazardSettings *settings);
void ts_hazards_free(TsHazards *hazards);

/* ---- LDM ---- */

/* What is known of one byte. */
enum {
    TS_LDM_WRITTEN = 1 << 0,
    TS_LDM_INCOMING = 1 << 1,  /* a get has it */
    TS_LDM_OUTGOING = 1 << 2,  /* a put has it, or it is a reply word */
    TS_LDM_BROADCAST = 1 << 3, /* another CPE's get has had it, and this one may not have heard of its end */
    TS_LDM_REMOTE = 1 << 4,    /* an RMA has had it, and may still */
};

/* The states of a CPE's bytes, for the test below. With `watches_order` none passes it. */
const guint8 *ts_hazards_ldm_states(const TsHazards *hazards, int cpe);

/* The commonest case: the bytes are written, and no DMA has them. Touching them would change nothing. */
static inline gboolean ts_ldm_bytes_are_settled(const guint8 *states, gsize count)
{
    static const guint8 settled[] = {TS_LDM_WRITTEN, TS_LDM_WRITTEN, TS_LDM_WRITTEN, TS_LDM_WRITTEN};
    gsize done = 0;
    while (done + sizeof settled <= count && memcmp(states + done, settled, sizeof settled) == 0)
        done += sizeof settled;
    while (done < count && states[done] == TS_LDM_WRITTEN)
        done++;
    return done == count;
}

/* Which bytes of a read must have been written. */
typedef enum {
    TS_NEEDS_ALL,
    TS_NEEDS_SOME,
    TS_NEEDS_NONE,
} TsNeed;

/* The CPE reads or writes its LDM, at its present site. */
void ts_hazards_read_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, TsNeed need);
void ts_hazards_touch_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, gboolean writes);
/* A read of a volatile word that it acts on, and which an RMA may be meant to change. */
void ts_hazards_poll_ldm(TsHazards *hazards, const TsCore *core, TsRegion ldm, TsNeed need);
/* Makes part of it count as written, by something that is not watched; or as unwritten, as a fresh allocation
 * is. */
void ts_hazards_set_written(TsHazards *hazards, int cpe, TsRegion ldm, gboolean written);
/* After a copy: each byte is as written as its source. */
void ts_hazards_copy_written(TsHazards *hazards, int cpe, const char *to, const char *from, gsize bytes);

/* The CPE has read a volatile word, and may act on its being at least `count`. The requests that have raised
 * it that far are no longer in flight. */
void ts_hazards_await_reply(TsHazards *hazards, const TsCore *core, const guint32 *reply, gint64 count);

/* ---- Main memory ---- */

/* A CPE or the MPE uses it, while a kernel runs. */
void ts_hazards_use_memory(TsHazards *hazards, TsAccess access, TsRegion memory);
/* Its processor hears what the writes that it sees here came after. Returns whether one was another's flag.
 */
gboolean ts_hazards_wait_on(TsHazards *hazards, TsAccess access, TsRegion memory);
/* All that one processor has done so far comes before what another does next. */
void ts_hazards_tell(TsHazards *hazards, int from, int to);
/* Nobody has used it, as it is about to be allocated anew. */
void ts_hazards_forget_memory(TsHazards *hazards, TsRegion memory);
/* The MPE has seen that the CPEs have ended, so nothing that they did can race with anything more. */
void ts_hazards_end_kernel(TsHazards *hazards);

/* ---- For the mesh ---- */

/* For each CPE and the MPE, how far into its work someone has heard. */
typedef struct {
    guint32 epochs[TS_CPES + 1];
    const TsSite *site; /* in a message: where it was sent */
} TsVectorClock;

void ts_hazards_begin_kernel(TsHazards *hazards);
void ts_hazards_touch_memory(TsHazards *hazards, const TsCore *core, TsRegion memory, gboolean writes);
void ts_hazards_start_dma(TsHazards *hazards, const TsCore *core, const TsDma *dma, TsDmaTicket ticket);
/* The CPE has waited for its requests from serial `first` to `last`. */
void ts_hazards_end_dma(TsHazards *hazards, const TsCore *core, guint64 first, guint64 last);

/* What an RMA does in one LDM. */
typedef struct {
    int cpe;
    gboolean writes;
    TsRegion ldm;
    guint32 *reply; /* optional */
    double done_s;
} TsRmaEnd;

/* Serials count the mesh's requests. The last end is the CPE's own. */
void ts_hazards_start_rma(TsHazards *hazards, const TsCore *core, guint64 serial, const TsRmaEnd *ends,
                          int count);
/* The CPE has waited for its own end of a request, or for every end of all that it has started. */
void ts_hazards_end_rma(TsHazards *hazards, const TsCore *core, guint64 serial);
void ts_hazards_end_all_rma(TsHazards *hazards, const TsCore *core);
/* A load or a store of another LDM, which is an RMA that is complete at once. */
void ts_hazards_access_ldm(TsHazards *hazards, const TsCore *core, const TsRmaEnd *end, gboolean is_flag);

void ts_hazards_barrier(TsHazards *hazards, TsGroup group, gboolean with_mpe);
/* What a message carries from one CPE to another. The caller frees it. */
TsVectorClock *ts_hazards_send(TsHazards *hazards, const TsCore *core);
void ts_hazards_acquire(TsHazards *hazards, int cpe, const TsVectorClock *carried);
void ts_hazards_report(const TsHazards *hazards, TsHazard hazard);
