/* Logs of what the ranks and the meshes did, for src/views to draw. They only watch: nothing here moves a
 * clock. Every log has a limit, and marks what it left out. */
#pragma once

#include "base/channel.h"
#include "machine/rank.h"

/* Wraps each call from the model, which otherwise pays one test of a flag. */
#define TS_TRACE(call)                      \
    do {                                    \
        if (G_UNLIKELY(ts_session.tracing)) \
            (call);                         \
    } while (0)

/* ---- A rank (trace.c) ---- */

typedef enum {
    TS_SPAN_SIMULATED,
    TS_SPAN_FOLDED,   /* rounds that were charged at a steady period */
    TS_SPAN_LEFT_OUT, /* simulated, but beyond the limit of the log */
} TsSpanOrigin;

/* It begins where the one before it ends. A kernel, a fold or a gap is one span for each kind of time. */
typedef struct {
    double end_s;
    const char *name;
    guint8 kind, origin; /* a TsTimeKind and a TsSpanOrigin */
    gint8 phase;         /* or -1 */
    guint8 in_kernel, in_collective;
} TsRankSpan;

typedef struct {
    const char *name;
    double start_s, duration_s; /* without the overhead of the launch */
    gconstpointer code;         /* the same for launches of the same steps */
    const GArray *spans;        /* of TsMeshSpan, or NULL if they were left out */
} TsLaunchLog;

typedef struct {
    GArray *spans, *launches; /* of TsRankSpan and TsLaunchLog */
    gint64 launch_count;      /* with those that were left out */
    double logged_s[TS_TIME_KINDS];
    gboolean behind;                /* something has been left out since the last span */
    const char *kernel, *operation; /* that the next time is spent on */
    TsRange rows, columns;          /* of the largest block of samples that it has held */
} TsRankLog;

#define TS_TRACE_RANKS 256

/* Number `index` of the ranks that have long logs: the first ones, then some from all over the machine. */
gint64 ts_trace_chosen_rank(gint64 index);
/* After the run: the log, up to the rank's end. */
const TsRankLog *ts_trace_rank_log(const TsRank *rank);

/* Before the time is added to the ledger. */
void ts_trace_spend(const TsRank *rank, TsTimeKind kind, double seconds);
/* After folded rounds have been added to the ledger. `before` is the ledger a round before the fold. */
void ts_trace_rounds(const TsRank *rank, const TsLedger *before);
void ts_trace_samples(const TsRank *rank, TsRange rows, TsRange columns);
/* Names the MPE's next span. */
void ts_trace_operation(const TsRank *rank, const char *name);
/* Around the spans that a kernel is charged as. */
void ts_trace_join(const TsRank *rank, const TsMeshTime *time);
void ts_trace_joined(const TsRank *rank);

/* ---- A mesh (trace-mesh.c) ---- */

/* The CPEs are parts 0 to 63. */
enum {
    TS_PART_CONTROLLER = TS_CPES,
    TS_PART_DATA_BUS,
    TS_PART_ROW = TS_PART_DATA_BUS + TS_DATA_BUSES,
    TS_PART_COLUMN = TS_PART_ROW + TS_MESH_SIDE,
    TS_PARTS = TS_PART_COLUMN + TS_MESH_SIDE
};

/* Times count from the start of the kernel, and leave folded time out. Between its spans a CPE waits for its
 * group. A folded span is a jump of all parts, and one that is left out ends the log. */
typedef struct {
    double start_s, end_s;
    const char *name; /* of the step; NULL for the wait that ends a kernel */
    guint32 bytes;
    guint8 part, cpe;    /* `cpe` is the one that is served */
    guint8 kind, origin; /* a TsTimeKind and a TsSpanOrigin */
    TsStepFlags flags;
} TsMeshSpan;

void ts_trace_mesh_start(TsMesh *mesh, GBytes *code);
void ts_trace_cpe(const TsCore *core, TsTimeKind kind, double until_s);
/* `server` has just been reserved, for the `duration_s` before it is free. */
void ts_trace_server(const TsCore *core, const TsStep *step, const TsServer *server, double duration_s);
void ts_trace_jump(const TsCore *watcher, double jump_s);

/* The timer's process hands the log of its last kernel to the main one. */
void ts_trace_mesh_send(const TsChannel *channel, TsMesh *mesh);
void ts_trace_mesh_receive(const TsChannel *channel, GBytes *code);
/* The log of the kernel that the rank is joining, or NULL. */
const GArray *ts_trace_mesh_log(const TsRank *rank);
