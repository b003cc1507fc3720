/* A CPE whose program is being recorded. record.c has its steps, record-loops.c its loops, and recording.c
 * calls the programs. */
#pragma once

#include "replay/steps.h"

typedef struct {
    guint head; /* its step, unless it has one round and so needs none */
    gboolean has_head, follows_data;
    gconstpointer variable;
} TsOpenLoop;

struct TsCpe {
    int id;
    TsSession *session;
    const TsLaunch *launch;
    TsRecording *recording;
    TsArithmetic arithmetic;
    gboolean as_released; /* see ts_cpe_released_overheads() */
    TsLdmMap ldm;
    TsOpenLoop loops[TS_MAX_DEPTH];
    int depth;
};

#define TS_MISUSE(cpe, format, ...)                                                                  \
    ts_fail(TS_ERROR_FAILED, "kernel '%s', CPE %d: " format, (cpe)->launch->kernel->name, (cpe)->id, \
            __VA_ARGS__)

/* The blocks are kept only if they will be needed. */
void ts_record_step(TsCpe *cpe, TsStep step, const TsBlock *blocks, int block_count);
/* The step for an operation on these operands, which are checked. */
TsStep ts_describe_compute(TsCpe *cpe, const TsOp *op, const TsBlock *operands);
