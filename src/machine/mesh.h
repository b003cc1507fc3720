/* One CG in detail: 64 CPE actors that time a kernel's steps, contending for the memory controller and the
 * buses. mesh.c runs the actors, traffic.c serves their requests, and fold.c skips their steady loops. */
#pragma once

#include <simgrid/forward.h>

#include "machine/recording.h"

typedef struct TsMesh TsMesh;

/* Finds the hosts and links of the platform's zone cg<number>, and starts its actors. */
TsMesh *ts_mesh_new(gint64 number);
/* For the calling actor: starts a kernel now, and waits for it. */
void ts_mesh_start(TsMesh *mesh, const char *name, GBytes *code);
TsMeshTime ts_mesh_finish(TsMesh *mesh);

/* The platform's host or link "cg<number>-<part>"; its absence ends the run. */
sg_host_t ts_part_host(gint64 number, const char *part);
sg_link_t ts_part_link(gint64 number, const char *part);

/* ---- Shared by the three files. Times count from the start of the kernel. ---- */

#define TS_DMA_QUEUE 4 /* requests that a CPE can have under way */
#define TS_DATA_BUSES 4

/* A link that serves its users in turn. */
typedef struct {
    double bandwidth, latency_s, free_s;
} TsServer;

/* A loop that a CPE is in. */
typedef struct {
    int head; /* its step */
    guint64 instance;
    gint64 round;
    double began_s; /* this round, folded time included */
} TsFrame;

typedef struct {
    int depth;
    guint64 moves; /* steps taken */
    double spent_s[TS_TIME_KINDS];
    TsFrame frames[TS_MAX_DEPTH];
} TsPosition;

typedef struct TsWatch TsWatch;
typedef struct TsMeshLog TsMeshLog;

typedef struct {
    TsMesh *mesh;
    int id;
    double clock_hz;
    TsServer port;
    sg_sem_t start;

    const TsStep *steps;
    int length, next;
    TsPosition at;
    double now_s; /* folded time left out; ahead of the engine until the CPE needs something shared */
    gboolean blocked;
    double *ready_s; /* for each step: when the get that it issued ahead completes */
    double queue_s[TS_DMA_QUEUE];
    guint requests;

    gint64 meetings_to_skip;        /* what a fold has charged and whole rounds could not cover */
    gboolean watching;              /* the first CPE with its program looks for folds */
    TsWatch *watches[TS_MAX_DEPTH]; /* made on demand */
} TsCore;

struct TsMesh {
    TsCore cores[TS_CPES];
    TsServer controller, data_buses[TS_DATA_BUSES], rows[TS_MESH_SIDE], columns[TS_MESH_SIDE];
    GHashTable *meetings;
    sg_sem_t finished;

    const char *name;
    double origin_s, folded_s;
    int running, unfinished;
    guint64 instances;
    TsMeshLog *log; /* while tracing */
};

/* Reserves the hardware from `now_s` on, and returns when the transfer completes. */
double ts_serve_dma(TsCore *core, const TsStep *step, double now_s);
double ts_serve_buses(TsCore *core, const TsStep *step, double now_s);

/* Called as a watching CPE begins a round of its innermost loop. */
void ts_fold_consider(TsCore *core);
/* Moves a CPE that has come to a meeting past its meetings_to_skip. */
void ts_fold_skip_meetings(TsCore *core);

/* Takes a TS_STEP_LOOP or TS_STEP_END. */
void ts_core_turn(TsCore *core);
/* When its last DMA completes. */
double ts_core_dma_done_s(const TsCore *core);
