/* The inside of a mesh, for the files that make it up. core.c keeps its time; dma.c, rma.c, queues.c,
 * barrier.c and exchange.c serve the CPEs' requests; mesh.c starts and runs it. */
#pragma once

#include "machine/mesh/agenda.h"
#include "machine/mesh/fiber.h"
#include "machine/mesh/mesh-log.h"
#include "machine/mesh/mesh.h"

#define TS_MAX_QUEUE 16 /* the most that dma-queue and register-queue can be */
#define TS_ROUTERS 4    /* of RMA, along each side of the mesh */

/* A link that serves its users in turn. */
typedef struct {
    double bandwidth, latency_s, free_s;
} TsServer;

/* Takes it for `duration_s`, as soon as it is free, and returns when the transfer completes. */
static inline double ts_server_reserve(TsServer *server, double from_s, double duration_s)
{
    server->free_s = MAX(server->free_s, from_s) + duration_s;
    return server->free_s + server->latency_s;
}

typedef struct {
    double time_s; /* when it was put, or when it arrives; once taken, when its place came free */
    const TsSite *site;
    int from, to;
    TsVectorClock *clock; /* under a check */
    gsize size;           /* of the payload, which comes last so that only this much need be copied */
    char payload[TS_MAX_MESSAGE_PAYLOAD];
} TsMessage;

typedef struct {
    TsMessage *places; /* a ring of register-queue, made at first use */
    int first, count;
} TsQueue;

typedef struct {
    TsCore core; /* first, so that each can be cast to the other */
    TsFiber fiber;
    TsWait wait;
    TsTimeKind idle_kind;

    TsServer port;
    double requests_s[TS_MAX_QUEUE]; /* a ring: when each of its latest requests completes */
    int next_request;
    guint64 serial;
    guint recent_gets; /* which of its last requests were gets, as bits, the latest lowest */
    GQueue landings;   /* its payloads under way */
    double dma_landing_s, rma_landing_s; /* of the first of those, and of `rma_landings`; or infinite */

    double sending_s, receiving_s; /* when its two RMA ports come free */
    double rma_done_s;             /* of all the RMA that it has started */
    GQueue rma_landings;           /* the ends of requests that are yet to complete here */
    GArray *arrivals;              /* for ts_core_rma_receive(); made at first use */

    TsQueue sending[TS_AXES], received[TS_AXES];
    TsAxis wait_axis;
    TsGroup wait_group;
    const TsExchange *exchange; /* that it waits in; NULL in a barrier */
} TsCpeState;

struct TsMesh {
    TsCpeState cpes[TS_CPES];
    TsMachine machine;
    TsServer controller, data_buses[TS_DATA_BUSES], buses[TS_AXES][TS_MESH_SIDE];
    TsServer bus_pairs[TS_DATA_BUSES / 2];                      /* what two neighbouring data buses share */
    double links_free_s[TS_AXES][TS_MESH_SIDE][TS_ROUTERS - 1]; /* with RMA, the parts of each bus */
    guint64 rma_serial;
    char *stacks;
    gsize stack_pitch_bytes;

    TsMeshKernel kernel;
    TsFiber driver;
    double until_s, skipped_s;
    TsAgenda agenda; /* an event with nothing to `happen` is the turn of the TsCpeState that is its data */
    /* Those that are ready can run ahead at once, and must before anything shared happens. */
    TsGroup ready, idle, unfinished;
    TsGroup changed, memory_changed; /* since each was last idle */
    TsGroup pollers;                 /* idle, and polling main memory */
    TsGroup gathered;                /* in a barrier or an exchange */
    TsGroup awaiting_mpe;            /* that have all come to a barrier with it */
    TsGroup stalled[TS_AXES];        /* with messages that cannot leave their send queues */
    double bytes[TS_TRAFFIC_KINDS];
    guint64 stores;
};

static inline TsCpeState *ts_state_of(const TsCore *core)
{
    return (TsCpeState *)core;
}

/* ---- core.c ---- */

/* Leaves `from` for the next CPE that can run, or else for the driver. */
void ts_mesh_dispatch(TsMesh *mesh, TsFiber *from);
/* Until another calls ts_core_resume(). */
void ts_core_block(TsCore *core, TsWait wait);
void ts_core_resume(TsCore *core);
/* Wakes those of them that are idle. */
void ts_mesh_wake(TsMesh *mesh, TsGroup group, double now_s);

/* For ts_mesh_describe(). What lies in the past can hold nobody up any more. */
static inline void ts_describe_time(GArray *state, double time_s, double now_s)
{
    double ahead_s = MAX(time_s - now_s, 0);
    g_array_append_val(state, ahead_s);
}

/* Moves the CPE's clock on, if `until_s` is later. */
static inline void ts_core_spend(TsCore *core, TsTimeKind kind, double until_s, TsAction action, gint64 bytes)
{
    if (until_s <= core->now_s)
        return;
    if (G_UNLIKELY(core->log != NULL))
        ts_mesh_log_add(core, core->id, kind, (TsInterval){core->now_s, until_s}, action, bytes);
    core->spent_s[kind] += until_s - core->now_s;
    core->now_s = until_s;
}

/* Tells the kernel's owner. */
static inline void ts_mesh_arrived(const TsMesh *mesh, TsTrafficKind traffic, const TsSite *site,
                                   TsRegion payload)
{
    if (mesh->kernel.on_arrival != NULL)
        mesh->kernel.on_arrival(mesh->kernel.data, traffic, site, payload);
}

/* ---- dma.c and rma.c ---- */

/* When the next of its landings is; infinite if it has none. */
/* Between kernels. */
void ts_mesh_clear_rma(TsMesh *mesh);
void ts_mesh_describe_rma(const TsMesh *mesh, double now_s, GArray *state);

/* ---- barrier.c ---- */

/* Waits for the group to make the same call: this exchange, or a barrier if it is NULL. It returns TRUE to
 * the last to come, at the time of the slowest. That one must serve the group and release it; the others then
 * get FALSE. */
gboolean ts_core_gather(TsCore *core, TsGroup group, const TsExchange *exchange, TsWait wait);
/* All go on at `done_s`. The last two are for the log. */
void ts_core_release(TsCore *core, TsGroup group, double done_s, TsAction action, gint64 bytes);

/* ---- queues.c ---- */

/* Takes the bus of a row or a column, in turn, for messages that are ready. Returns when the first leaves and
 * when the last arrives. */
TsInterval ts_bus_carry(const TsCore *sender, TsAxis axis, int line, double bytes, double ready_s,
                        TsAction action);

/* Empties the queues after a kernel. Under a check, each message that was left is a finding. */
void ts_mesh_clear_queues(TsMesh *mesh);
/* A CPE whose full receive queue holds up this one's oldest message. */
int ts_core_blocked_by(const TsCore *core);
