/* What the calls of DMA and of RMA share. `kind` is "a DMA" or "an RMA". A check that fails ends the run. */
#pragma once

#include "athread/runtime.h"

#define TS_TRANSFER_UNIT_BYTES 4 /* addresses and sizes are multiples of this */

/* The headers pass this in place of a reply word: see include/pro/sw-transfers.h. */
static inline gboolean ts_is_no_reply(gconstpointer word)
{
    return (gssize)word == -1;
}

static inline guint32 *ts_reply_word(char *word)
{
    return ts_is_no_reply(word) ? NULL : (guint32 *)word;
}

void ts_transfer_check_aligned(TsProcessor *self, const char *kind, const char *what, gint64 value);
/* The SW26010-Pro's calls take no length of 0. */
void ts_transfer_check_not_empty(TsProcessor *self, const char *kind, gint64 bytes);
/* A buffer, of which the first byte is known to be in the LDM. */
void ts_transfer_check_end(TsProcessor *self, const char *kind, const char *ldm, gint64 bytes);
void ts_transfer_check_reply(TsProcessor *self, const char *kind, const char *what, const char *word);
/* Waits until a reply word is at least `count`, and returns 0. */
int ts_transfer_await(TsProcessor *self, TsDelay delay, const guint32 *word, int count);
