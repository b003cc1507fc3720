/* The kinds of time and of traffic by which every part of the machine accounts for its use. */
#pragma once

#include <glib.h>

typedef enum {
    TS_TIME_COMPUTE,
    TS_TIME_DMA,
    TS_TIME_REGISTER,
    TS_TIME_NETWORK,
    TS_TIME_OTHER,
    TS_TIME_KINDS,
} TsTimeKind;

typedef enum {
    TS_TRAFFIC_DMA,
    TS_TRAFFIC_REGISTER,
    TS_TRAFFIC_NETWORK,
    TS_TRAFFIC_KINDS,
} TsTrafficKind;

/* Where a span of a log comes from. */
typedef enum {
    TS_SPAN_SIMULATED,
    TS_SPAN_FOLDED,   /* rounds that were charged at a steady period */
    TS_SPAN_LEFT_OUT, /* simulated, but beyond the limit of the log */
} TsSpanOrigin;

/* How long a kernel took. */
typedef struct {
    double total_s;
    double spent_s[TS_TIME_KINDS]; /* along the critical path */
} TsMeshTime;

/* A place in a program: a recorded step, or a line of source. Its owner makes this the first member of
 * something larger, and gets it back in findings and deadlocks. */
typedef struct {
    const char *name;       /* as a trace shows it */
    gboolean is_incidental; /* its work is shown as part of the arithmetic next to it, if there is any */
} TsSite;
