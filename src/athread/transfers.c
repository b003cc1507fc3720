/* The faults of a transfer's side in the LDM, and waiting for its reply. */
#include "athread/transfers.h"

#include <string.h>

#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/ldm.h"

void ts_transfer_check_aligned(TsProcessor *self, const char *kind, const char *what, gint64 value)
{
    if (value % TS_TRANSFER_UNIT_BYTES != 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "starts a misaligned %s: its %s is %d beyond a multiple of %d B; round it up or down",
                 strchr(kind, ' ') + 1, what, (int)(value & (TS_TRANSFER_UNIT_BYTES - 1)),
                 TS_TRANSFER_UNIT_BYTES);
}

void ts_transfer_check_not_empty(TsProcessor *self, const char *kind, gint64 bytes)
{
    if (bytes <= 0)
        ts_fault(
            self, TS_ERROR_FAILED,
            "starts %s of %s B, which faults on this chip; make the call only if there is something to move",
            kind, ts_text_count(bytes).text);
}

void ts_transfer_check_end(TsProcessor *self, const char *kind, const char *ldm, gint64 bytes)
{
    if (!ts_ldm_holds(self, ldm, bytes))
        ts_fault(self, TS_ERROR_FAILED,
                 "starts %s that is out of range: %s B at offset %s pass the end of the %s B LDM", kind,
                 ts_text_count(bytes).text, ts_text_count(ldm - self->registers.ldm).text,
                 ts_text_count((gint64)self->rank->execution->ldm_bytes).text);
}

void ts_transfer_check_reply(TsProcessor *self, const char *kind, const char *what, const char *word)
{
    ts_transfer_check_aligned(self, kind, what, (gint64)word);
    ts_ldm_blame_stack(self, word);
    if (!ts_ldm_holds(self, word, sizeof(guint32)))
        ts_fault(
            self, TS_ERROR_FAILED,
            "starts %s whose %s is not in the LDM; declare that word __thread_local or inside the function",
            kind, what);
}

int ts_transfer_await(TsProcessor *self, TsDelay delay, const guint32 *word, int count)
{
    double began_s = ts_clock_begin_wait(self);
    if (!ts_ldm_holds(self, word, sizeof *word) || (gsize)word % sizeof *word != 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "waits for a reply word that is not an aligned one in its LDM; pass the address of a "
                 "crts_rply_t that is __thread_local or inside the function");
    if (self->registers.checks)
        ts_hazards_poll_ldm(self->rank->hazards, self->core, ts_region(word, sizeof *word), TS_NEEDS_ALL);
    self->polled = word;
    self->polls_memory = FALSE;
    ts_core_await_reply(self->core, delay == TS_DELAY_DMA ? TS_TIME_DMA : TS_TIME_REGISTER, word, count);
    ts_clock_end_wait(self, delay, began_s);
    return 0;
}
