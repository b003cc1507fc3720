/* The log of one kernel, for src/views to draw. It only watches: nothing here moves a clock. It has a limit,
 * and marks where it stopped. */
#pragma once

#include "machine/mesh/core.h"

#define TS_DATA_BUSES 4

/* The CPEs are parts 0 to 63. */
enum {
    TS_PART_CONTROLLER = TS_CPES,
    TS_PART_DATA_BUS,
    TS_PART_ROW = TS_PART_DATA_BUS + TS_DATA_BUSES,
    TS_PART_COLUMN = TS_PART_ROW + TS_MESH_SIDE,
    TS_PARTS = TS_PART_COLUMN + TS_MESH_SIDE
};

static inline int ts_part_of_bus(TsAxis axis, int line)
{
    return (axis == TS_AXIS_ROW ? TS_PART_ROW : TS_PART_COLUMN) + line;
}

/* What is done to the thing that a span names. */
typedef enum {
    TS_ACTION_PLAIN, /* the name says it all */
    TS_ACTION_GET,
    TS_ACTION_PUT,
    TS_ACTION_SHARE,
    TS_ACTION_LOAD,
    TS_ACTION_STORE,
    TS_ACTION_WAIT, /* for all DMA; it has no name */
    TS_ACTION_RMA_GET,
    TS_ACTION_RMA_PUT,
    TS_ACTION_RMA_WAIT,
} TsAction;

typedef struct {
    double start_s, end_s;
} TsInterval;

/* Times count from the start of the kernel, and leave skipped time out. Between its spans a CPE waits for its
 * group. A folded span is a jump of all parts, and one that is left out ends the log. */
typedef struct {
    double start_s, end_s;
    const TsSite *site;
    guint32 bytes;
    guint8 part, cpe;            /* `cpe` is the one that is served */
    guint8 kind, origin, action; /* a TsTimeKind, a TsSpanOrigin and a TsAction */
} TsMeshSpan;

struct TsMeshLog {
    GArray *spans;
    guint limit;
};

/* With room for at most `limit` spans, and never more than a view could show. */
TsMeshLog *ts_mesh_log_new(gint64 limit);

static inline gboolean ts_mesh_log_has_room(const TsMeshLog *log)
{
    return log->spans->len < log->limit;
}

/* `part` works for the CPE, at its present site. */
void ts_mesh_log_add(const TsCore *core, int part, TsTimeKind kind, TsInterval interval, TsAction action,
                     gint64 bytes);
void ts_mesh_log_skip(TsMeshLog *log, TsInterval interval);
