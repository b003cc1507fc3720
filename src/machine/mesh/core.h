/* What a CPE can do. Recorded kernels and compiled programs both run on these calls, and on nothing else.
 *
 * A call carries addresses and sizes, and a payload when there is data. A payload arrives at its simulated
 * time. A CPE runs ahead on its own clock until it needs something shared; then it waits for its turn, so
 * that all that is shared happens in the order of simulated time. Every call is made on the CPE's own fiber,
 * and times count from the start of the kernel. */
#pragma once

#include "machine/mesh/group.h"
#include "machine/platform/constants.h"
#include "machine/region.h"
#include "machine/usage.h"

typedef struct TsMesh TsMesh;
typedef struct TsMeshLog TsMeshLog;

/* The part of a CPE that its program may read. It sets `site` before a call. */
typedef struct {
    int id;
    const TsSite *site;
    double now_s, cycle_s;
    double spent_s[TS_TIME_KINDS]; /* a wait for a group counts as whatever its slowest member was doing */
    double cycles;                 /* of its own arithmetic */
    double next_landing_s;         /* of a DMA of its own, or an RMA that it has a part in; or infinite */
    TsMeshLog *log;                /* NULL unless the kernel is traced */
    TsMesh *mesh;
} TsCore;

/* ---- Time: core.c ---- */

/* Instructions that take this long; pipeline.h prices them. */
void ts_core_execute(TsCore *core, double cycles);
/* The same for instructions that are no arithmetic, whose time is put down to `kind`. */
void ts_core_issue(TsCore *core, TsTimeKind kind, double cycles);
/* At one instant payloads land first, and then the CPEs act in the order of their numbers. So no time depends
 * on the order in which the host ran them, which differs when they carry data. */
enum {
    TS_TURN_PAYLOADS,
    TS_TURN_CPES
};
void ts_core_await_turn(TsCore *core, int turn);

/* Waits until all that happens before the CPE's present has happened. It takes no simulated time. */
static inline void ts_core_synchronise(TsCore *core)
{
    ts_core_await_turn(core, TS_TURN_CPES + core->id);
}

/* Sleeps until something that a spin could be reading may have changed: a payload has landed in this CPE's
 * LDM, the MPE has stored, a register message has come or gone, or, if it `polls_memory`, anyone has
 * written there. It may return sooner. */
void ts_core_idle(TsCore *core, TsTimeKind kind, gboolean polls_memory);

/* Waits until a reply word in its LDM, of DMA or of RMA, is at least `count`. */
void ts_core_await_reply(TsCore *core, TsTimeKind kind, const guint32 *reply, gint64 count);

/* Before the program reads or writes its LDM: lands the payloads that are due. */
static inline void ts_core_observe(TsCore *core)
{
    if (core->next_landing_s <= core->now_s)
        ts_core_await_turn(core, TS_TURN_PAYLOADS);
}

/* ---- Main memory: dma.c ---- */

/* A load or a store without DMA. It returns at the moment of the access, which the caller then makes. */
void ts_core_access_memory(TsCore *core, gconstpointer address, gint64 bytes, gboolean stores);

typedef struct {
    gboolean put;
    /* What the controller sees. These are charged sizes, which may be less than the payload's on the host. */
    guint64 address;
    gint64 bytes, block_bytes, pitch_bytes;

    TsRegion memory, ldm; /* the payload; without data, the request only takes time */
    guint32 *reply;       /* gains 1 when the payload has landed; optional */
    gboolean constant;    /* nothing writes this memory during the kernel, so it cannot be in a race */
    /* A broadcast get also lands in these CPEs, whose LDMs lie `ldm_pitch_bytes` apart on the host. */
    TsGroup receivers;
    gint64 ldm_pitch_bytes;
    gboolean tells_receivers; /* each one's copy of the reply gains 1 too */
} TsDma;

/* Names a request that has been started. */
typedef struct {
    guint64 serial;
    double done_s;
    float controller_s; /* of the memory controller's time */
    guint32 bytes;
    gboolean put;
} TsDmaTicket;

/* Starts a request. The CPE stalls only while its queue of requests is full. */
TsDmaTicket ts_core_dma(TsCore *core, const TsDma *dma);
void ts_core_dma_wait(TsCore *core, TsDmaTicket ticket);
void ts_core_dma_wait_all(TsCore *core);

/* The time that the controller spends on a request, by the lines that it touches, if all CPEs make such. */
double ts_dma_controller_s(const TsMachine *machine, double bandwidth, const TsDma *dma);

/* Whether a payload of its own is still under way. */
gboolean ts_core_has_dma(const TsCore *core);

/* ---- RMA, on a chip that has it in place of register buses: rma.c ---- */

typedef struct {
    gboolean get;       /* from the one member of `others`. Else it is a put, to each of them */
    TsGroup others;     /* which may hold the caller */
    gint64 bytes;       /* as charged */
    double call_cycles; /* of rma-issue, that the caller has spent on instructions of its own */

    /* Without data, and without replies, the request only takes time. */
    TsRegion local, remote;
    guint32 *local_reply;  /* gains 1 when a put's bytes have left, or a get's have come; optional */
    guint32 *remote_reply; /* gains 1 when a put's have come, or a get's have left. Without one, each receiver
                            * of a put must call ts_core_rma_receive() */
    /* `remote` and its reply are given as the caller's own. Those of CPE i lie (i - caller) times this far
     * on.
     */
    gint64 ldm_pitch_bytes;
} TsRma;

typedef struct {
    guint64 serial;
    double done_s; /* of the caller's side */
} TsRmaTicket;

/* Starts a request, and returns once the CPE has spent rma-issue on that. */
TsRmaTicket ts_core_rma(TsCore *core, const TsRma *rma);
/* Waits for the caller's side: its buffer is free again, or full. */
void ts_core_rma_wait(TsCore *core, TsRmaTicket ticket);
/* Waits for both sides of all the requests that it has started. */
void ts_core_rma_wait_all(TsCore *core);
/* Waits for the oldest put from that CPE which has no remote reply, and which it has not waited for yet. */
void ts_core_rma_receive(TsCore *core, int from);

/* A load or a store of another CPE's LDM. It returns at the moment of the access, which the caller then
 * makes. A flag is a word that the two are meant to use at once. */
void ts_core_access_ldm(TsCore *core, int owner, TsRegion ldm, gboolean stores, gboolean is_flag);

/* From the call of a put until it has arrived, on an idle mesh. */
double ts_rma_cycles(const TsMachine *machine, int from, int to, double bytes);

/* ---- Register messages: queues.c ---- */

#define TS_TO_ALL 8                                       /* as a destination: the seven others */
#define TS_MAX_MESSAGE_BYTES 64                           /* as charged */
#define TS_MAX_MESSAGE_PAYLOAD (4 * TS_MAX_MESSAGE_BYTES) /* on the host, where a value may be wider */

/* Sends one message to the CPE in column `to` of this row, or in row `to` of this column. It blocks only
 * while the CPE's send queue is full. `payload` may be NULL. */
void ts_core_put(TsCore *core, TsAxis axis, int to, gconstpointer payload, gsize size);
/* Takes the oldest message, whoever sent it, and blocks while there is none. */
void ts_core_get(TsCore *core, TsAxis axis, gpointer payload, gsize size);
gboolean ts_core_can_get(TsCore *core, TsAxis axis);
gboolean ts_core_can_put(TsCore *core, TsAxis axis);

/* ---- Groups: barrier.c and exchange.c. A group is some rows crossed with some columns; all call. ---- */

void ts_core_barrier(TsCore *core, TsGroup group);
/* A barrier of the group and the MPE, which comes by ts_mesh_meet_cpes(). */
void ts_core_meet_mpe(TsCore *core, TsGroup group);
/* After the last member has come: a barrier of the rows, and one of the columns. */
double ts_barrier_cycles(const TsMachine *machine, TsGroup group);

/* A broadcast or a reduction of a whole block, along the rows and then along the columns. It is made of puts,
 * gets and barriers, on the register buses or by RMA. */
typedef struct {
    TsGroup group;
    int root;     /* of a broadcast; in a reduction, the first member */
    gint64 bytes; /* as charged */
    gboolean reduces;
    gboolean relays;       /* the root has just read the block by DMA */
    double combine_cycles; /* in a reduction, for each part that arrives: a message, or with RMA a vector */
    gint64 vector_bytes;

    TsRegion payload;
    /* In a reduction with a payload: folds the block of CPE `from` into the root's. `data` is the kernel's.
     */
    void (*combine)(TsCore *root, const TsCore *from, gpointer data);
} TsExchange;

void ts_core_exchange(TsCore *core, const TsExchange *exchange);

typedef struct {
    double cycles;    /* on idle buses, if the members begin together */
    double bus_bytes; /* of all the members */
} TsExchangeCost;

/* It needs no mesh and no engine, and is quick. */
TsExchangeCost ts_exchange_cost(const TsMachine *machine, const TsExchange *exchange);
