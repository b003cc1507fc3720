/* The barrier of the CPEs that share LDM, and their copies between it and main memory. */
#include <string.h>

#include "athread/check.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/shared-ldm.h"
#include "athread/transfers.h"

static TsGroup group_of(const TsProcessor *self)
{
    int size = ts_shared_ldm_cpes(self->rank->execution);
    TsGroup group = TS_ALL_CPES >> (TS_CPES - size) << self->core->id / size * size;
    return group & TS_ALL_CPES >> (TS_CPES - self->rank->spawned_cpes);
}

static void meet_group(TsProcessor *self)
{
    double began_s = ts_clock_begin_wait(self);
    ts_core_barrier(self->core, group_of(self));
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}

static void check_transfer(TsProcessor *self, const char *shared, const char *memory, gint64 bytes)
{
    if (!ts_shared_ldm_holds(self->rank, shared) || ts_shared_ldm_holds(self->rank, memory) || bytes < 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "copies %s B that are not between main memory and a __thread_local_share variable; the "
                 "destination comes first",
                 ts_text_count(bytes).text);
    ts_shared_ldm_check_reach(self, shared, bytes);
    ts_transfer_check_not_empty(self, "a DMA", bytes);
    ts_transfer_check_aligned(self, "a DMA", "address in main memory", (gint64)memory);
    ts_transfer_check_aligned(self, "a DMA", "address in LDM", (gint64)shared);
    ts_transfer_check_aligned(self, "a DMA", "length", bytes);
}

/* One blocking DMA, whose bytes move when it completes. */
static void transfer(TsProcessor *self, char *to, const char *from, gint64 bytes, gboolean put)
{
    TsCore *core = self->core;
    TsDma dma = {.put = put,
                 .address = (guint64)(put ? to : from),
                 .bytes = bytes,
                 .block_bytes = bytes,
                 .pitch_bytes = bytes};
    double began_s = ts_clock_begin_wait(self);
    ts_core_dma_wait(core, ts_core_dma(core, &dma));
    ts_core_synchronise(core);
    ts_clock_end_wait(self, TS_DELAY_DMA, began_s);
    ts_site_of(self)->dma.requests++;
    ts_site_of(self)->dma.bytes += bytes;
    ts_check_range(self, from, bytes, FALSE);
    ts_check_range(self, to, bytes, TRUE);
    *self->rank->current = self; /* in case the copy crashes */
    memcpy(to, from, bytes);
    ts_mesh_wake_pollers(core->mesh, core->now_s);
}

static int get(TsProcessor *self, char *shared, const char *memory, int bytes)
{
    check_transfer(self, shared, memory, bytes);
    transfer(self, shared, memory, bytes, FALSE);
    return 0;
}

/* Each member moves an even share, of whole lines, between two barriers. */
static int copy_together(TsProcessor *self, char *to, const char *from, int bytes, gboolean put)
{
    check_transfer(self, put ? from : to, put ? to : from, bytes);
    TsGroup group = group_of(self);
    gint64 line_bytes = (gint64)ts_machine_of(self)->dma_transaction_bytes;
    gint64 share_bytes = ((bytes - 1) / (ts_group_size(group) * line_bytes) + 1) * line_bytes;
    gint64 first = (self->core->id - ts_group_first(group)) * share_bytes;
    meet_group(self);
    if (first < bytes)
        transfer(self, to + first, from + first, MIN(share_bytes, bytes - first), put);
    meet_group(self);
    return 0;
}

static int read_mode(TsProcessor *self)
{
    return self->rank->execution->settings.shared_ldm.mode;
}

static int read_kib(TsProcessor *self)
{
    return (int)(self->rank->execution->settings.shared_ldm.bytes >> 10);
}

const TsImport ts_shared_ldm_imports[] = {
    TS_IMPORT("__sw_meet_shared", meet_group, TS_SIDE_CPE),
    TS_IMPORT("__sw_get_shared", get, TS_SIDE_CPE),
    TS_IMPORT("__sw_copy_shared", copy_together, TS_SIDE_CPE),
    TS_IMPORT("__sw_share_mode", read_mode, TS_SIDE_BOTH),
    TS_IMPORT("__sw_share_kib", read_kib, TS_SIDE_BOTH),
    {NULL},
};
