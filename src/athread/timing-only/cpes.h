/* What the CPEs of a trial do with memory. Every word of a watched CPE's LDM has its source; the other CPEs
 * report only what they do in main memory. */
#pragma once

#include "athread/runtime.h"

/* The load or store of a CPE's present site, which is this node of the image's graph. */
void ts_watch_access(TsProcessor *self, const char *address, guint32 node);
void ts_watch_addition(TsProcessor *self, const char *address, gsize bytes);
/* A copy, or a fill if there is no source. */
void ts_watch_cpe_block(TsProcessor *self, const char *to, const char *from, gsize bytes);
/* Before it starts. It may take the payload out of a put. */
void ts_watch_dma(TsProcessor *self, TsDma *dma);
void ts_watch_rma(TsProcessor *self, const TsRma *rma);
/* Bytes that a library reads or writes. What it writes is data. */
void ts_watch_foreign(TsProcessor *self, const char *address, gsize bytes, gboolean writes);
/* The CPE is about to pass this structure by value. The host copies it unseen, and the callee does again. */
void ts_watch_structure(TsProcessor *self, const char *address, gsize bytes);
