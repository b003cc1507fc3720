/* The LDM buffers of an algorithm as a table, so that its check and its kernels read the same sizes. */
#pragma once

#include "taihusim.h"

typedef struct {
    const char *name;
    TsType type;
    gint64 rows, columns;
} TsBufferSpec;

/* A TS_ERROR_FIT that lists the buffers and ends with `remedy`, if they do not fit. */
gboolean ts_buffers_check(const TsProblem *problem, const char *who, const TsBufferSpec *buffers, int count,
                          const char *remedy, GError **error);
void ts_buffers_reserve(TsCpe *cpe, const TsBufferSpec *buffers, int count, TsBlock *blocks);
