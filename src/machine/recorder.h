/* A CPE whose program is being recorded. record.c has its steps, record-loops.c its loops, and recording.c
 * calls the programs. */
#pragma once

#include "machine/recording.h"

typedef struct {
    guint step, action; /* where it opens */
    gint64 rounds;
    double weight; /* the CPE's, outside the loop */
    double bytes_before[TS_TRAFFIC_KINDS];
    gconstpointer variable;
} TsOpenLoop;

struct TsCpe {
    int id;
    const TsLaunch *launch;
    TsRecording *recording;
    TsArithmetic arithmetic;
    TsLdmMap ldm;
    GArray *steps, *actions;
    TsOpenLoop loops[TS_MAX_DEPTH];
    int depth;
    double weight; /* how often the step being recorded will run */
};

#define TS_MISUSE(cpe, format, ...)                                                                  \
    ts_fail(TS_ERROR_FAILED, "kernel '%s', CPE %d: " format, (cpe)->launch->kernel->name, (cpe)->id, \
            __VA_ARGS__)

void ts_record_step(TsCpe *cpe, TsStep step);
void ts_record_action(TsCpe *cpe, TsAction action, const TsBlock *blocks, int block_count);
