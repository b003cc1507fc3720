/* One CG's 64 CPEs, with their memory controller and buses, as the MPE sees them.
 *
 * Each CPE is an actor with a stack of its own. Nothing outside a CG contends for its parts, so a mesh keeps
 * its own queue of events, and the MPE's actor drives it. That makes a switch between CPEs some fifteen times
 * cheaper than one between SimGrid's actors, and lets a kernel be timed while the engine's clock stands. */
#pragma once

#include "machine/mesh/core.h"
#include "machine/mesh/hazards.h"
#include "machine/platform/platform.h"

typedef struct {
    const char *name;
    void (*program)(TsCore *core, gpointer data); /* of every CPE; it may leave DMA under way */
    gpointer data;
    /* The members of an exchange make their puts and gets, and take no shortcut. No other message may be
     * queued. */
    gboolean literal_exchanges;
    /* All optional. */
    TsHazards *hazards;
    TsMeshLog *log;
    /* Called with each payload as it arrives. `site` is where its transfer was started. */
    void (*on_arrival)(gpointer data, TsTrafficKind traffic, const TsSite *site, TsRegion payload);
} TsMeshKernel;

/* From the hosts and links of the platform's zone cg<number>, once the engine has loaded it. */
TsMesh *ts_mesh_new(const TsPlatform *platform, gint64 number, gsize stack_bytes);
/* One whose parts all have the machine's constants. It needs no engine. */
TsMesh *ts_mesh_new_uniform(const TsMachine *machine, gsize stack_bytes);
/* This share of each request goes to the memory of other CGs, which send as much here. */
void ts_mesh_stripe_memory(TsMesh *mesh, double share);
/* Not while a kernel is under way. */
void ts_mesh_free(TsMesh *mesh);
const TsMachine *ts_mesh_machine(const TsMesh *mesh);

/* Makes every CPE ready at time 0. */
void ts_mesh_start(TsMesh *mesh, const TsMeshKernel *kernel);

typedef enum {
    TS_MESH_RUNNING,
    TS_MESH_DONE,
    TS_MESH_STUCK, /* every CPE that has not finished waits, and only the MPE could end that */
} TsMeshState;

/* Simulates all that happens up to `until_s`, which may be infinite. */
TsMeshState ts_mesh_run(TsMesh *mesh, double until_s);
/* When the next thing happens; infinite if nothing will. */
double ts_mesh_next_s(const TsMesh *mesh);
/* The MPE has stored something, at this time: wakes the CPEs that are idle. */
void ts_mesh_notify(TsMesh *mesh, double now_s);
/* Main memory has been written: wakes those that poll it. */
void ts_mesh_wake_pollers(TsMesh *mesh, double now_s);
/* How often that has been so. */
guint64 ts_mesh_stores(const TsMesh *mesh);

/* The MPE comes to a barrier with the CPEs at `now_s`, and the mesh runs until they have come too. Returns
 * when the MPE goes on, which is never if they do not come. */
double ts_mesh_meet_cpes(TsMesh *mesh, double now_s);

/* These are for a kernel that is done. */
TsMeshTime ts_mesh_time(const TsMesh *mesh);
double ts_mesh_bytes(const TsMesh *mesh, TsTrafficKind traffic);

TsCore *ts_mesh_core(TsMesh *mesh, int id);
/* The lowest address of a CPE's stack. */
char *ts_mesh_stack(const TsMesh *mesh, int id);

/* ---- What a CPE waits for ---- */

typedef enum {
    TS_WAIT_NONE, /* it runs, or will at a known time */
    TS_WAIT_FINISHED,
    TS_WAIT_IDLE,
    TS_WAIT_BARRIER,
    TS_WAIT_TRANSFER,
    TS_WAIT_REDUCTION,
    TS_WAIT_GET,
    TS_WAIT_PUT,
    TS_WAIT_RMA,
    TS_WAIT_MPE,
} TsWait;

TsWait ts_core_wait(const TsCore *core);
/* In a mesh that is stuck, a clause such as "CPE 0 waits in a register transfer for CPE 8, which has
 * finished".
 */
char *ts_core_describe_wait(const TsCore *core);

/* ---- Skipping a steady stretch ---- */

/* Appends doubles that say how the hardware stands, seen from `now_s`. If they and the programs' positions
 * are the same at two moments, the mesh will repeat what it did between them. */
void ts_mesh_describe(const TsMesh *mesh, double now_s, GArray *state);
/* How long after its present the CPE's last DMA completes. */
double ts_core_dma_backlog_s(const TsCore *core);
/* Adds time that was not simulated to the kernel's total. The CPEs' clocks leave it out. */
void ts_mesh_skip(TsMesh *mesh, double now_s, double seconds);
