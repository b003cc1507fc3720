/* The lines that a CPE's data cache moves, and the hazards of those that it holds dirty. The cache's contents
 * are its owner's. */
#pragma once

#include "machine/mesh/core.h"

#define TS_LINE_BYTES 128 /* assumed: what memory moves at a time */

/* Some bytes of a line, a bit for each. */
__extension__ typedef unsigned __int128 TsLineMask;

static inline char *ts_line_start(gconstpointer address)
{
    return (char *)address - (gsize)address % TS_LINE_BYTES;
}

/* Those of a piece, which lies within one line and is not empty. */
static inline TsLineMask ts_line_mask(TsRegion piece)
{
    return ~(TsLineMask)0 >> (TS_LINE_BYTES - piece.bytes) << (gsize)piece.data % TS_LINE_BYTES;
}

/* Takes from a block's start what lies in one line. */
static inline TsRegion ts_line_take(TsRegion *block)
{
    gint64 bytes = MIN(block->bytes, TS_LINE_BYTES - (gint64)((gsize)block->data % TS_LINE_BYTES));
    TsRegion piece = ts_region(block->data, bytes);
    *block = ts_region(block->data + bytes, block->bytes - bytes);
    return piece;
}

/* A line passes the controller as a DMA of its size would. Each call returns at the moment when the caller
 * is to copy it. A fetch returns when the line has come; a write at once, with the time of its end. */
void ts_core_fetch_line(TsCore *core);
double ts_core_write_line(TsCore *core);
/* Waits until that time. */
void ts_core_await_line(TsCore *core, double written_s);

/* ---- Under a check. Otherwise these do nothing. ---- */

/* The CPE has stored a piece of a line in its cache. */
void ts_core_dirty_line(const TsCore *core, TsRegion piece);
/* It has written that line back: by a flush, or else to make room. */
void ts_core_clean_line(const TsCore *core, const char *line, gboolean flushes);
