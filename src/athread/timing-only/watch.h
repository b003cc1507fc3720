/* What the runtime tells --timing-only of a program's accesses. Only ts_watch_imports is used without it. */
#pragma once

#include "athread/runtime.h"

/* The load or store of a CPE's present site, which is this node of the image's graph. */
void ts_watch_access(TsProcessor *self, const char *address, guint32 node);
void ts_watch_addition(TsProcessor *self, const char *address, gsize bytes);
/* A copy, or a fill if there is no source, on either side. */
void ts_watch_block(TsProcessor *self, const char *to, const char *from, gsize bytes);
/* Before it starts. It may take the payload out of a put. */
void ts_watch_dma(TsProcessor *self, TsDma *dma);
void ts_watch_rma(TsProcessor *self, const TsRma *rma);

/* This node of the MPE's code has got an uncomputed value. */
void ts_watch_meet_uncomputed(TsTimingOnly *timing, const TsProcessor *self, guint32 node);
