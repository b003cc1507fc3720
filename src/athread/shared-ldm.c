/* On the host a group's variables are one block, which --check judges as it does main memory. Nothing
 * published says which CPE holds which part, so every access has the same price. */
#include "athread/shared-ldm.h"

#include <string.h>

#include "athread/blocks.h"
#include "athread/check.h"
#include "athread/clock.h"
#include "athread/faults.h"
#include "athread/transfers.h"

#define GAP_BYTES 4096 /* after each group's, for stray accesses */

/* ---- The room ---- */

static const TsImageVariable *shared_variable(const TsExecution *execution, guint row)
{
    const TsImageVariable *variable =
        TS_IMAGE_ROW(execution->settings.image, TS_TABLE_VARIABLES, TsImageVariable, row);
    return variable->storage == TS_STORAGE_SHARED ? variable : NULL;
}

void ts_shared_ldm_measure(TsExecution *execution)
{
    const TsExecutionSettings *settings = &execution->settings;
    const TsImageVariable *last = NULL;
    for (guint row = 0; row < settings->image->tables[TS_TABLE_VARIABLES]->len; row++)
        if (shared_variable(execution, row) != NULL)
            last = shared_variable(execution, row);
    if (last == NULL)
        return;
    const char *place = execution->sites[last->site].site.name;
    gsize bytes = last->offset + last->bytes, cpes = settings->shared_ldm.cpes;
    if (settings->timing_only)
        ts_fail(TS_ERROR_INPUT, "%s: --timing-only cannot follow __thread_local_share; leave it out", place);
    if (cpes > 0 && bytes > cpes * settings->shared_ldm.bytes)
        ts_fail(TS_ERROR_FIT,
                "%s: the __thread_local_share variables take %s B, and do not fit the %s B that %d CPEs "
                "share\n  Let each give %s KiB, by bsub's -ldm_share_size or exec's --ldm-share-size.",
                place, ts_text_count((gint64)bytes).text,
                ts_text_count((gint64)(cpes * settings->shared_ldm.bytes)).text, (int)cpes,
                ts_text_count((gint64)((bytes - 1) / (cpes << 10) + 1)).text);
    execution->shared_pitch_bytes = (bytes / GAP_BYTES + 2) * GAP_BYTES;
}

/* Without a mode the variables are still somewhere, so that their first use can be told. */
static int group_size(const TsExecution *execution)
{
    return execution->settings.shared_ldm.cpes > 0 ? execution->settings.shared_ldm.cpes : TS_CPES;
}

static void list_variables(TsExecution *execution, const char *group)
{
    for (guint row = 0; row < execution->settings.image->tables[TS_TABLE_VARIABLES]->len; row++) {
        const TsImageVariable *variable = shared_variable(execution, row);
        if (variable == NULL)
            continue;
        TsMemoryBlock block = {.begin = group + variable->offset,
                               .bytes = variable->bytes,
                               .name = ts_image_string(execution->settings.image, variable->name)};
        g_tree_insert(execution->blocks, (gpointer)block.begin, g_memdup2(&block, sizeof block));
    }
    execution->heap_changes++;
}

void ts_shared_ldm_open(TsProcessor *self, int id)
{
    TsProgramRank *rank = self->rank;
    TsExecution *execution = rank->execution;
    int size = group_size(execution);
    if (execution->shared_pitch_bytes == 0)
        return;
    if (rank->shared_ldms == NULL) {
        rank->shared_ldms_bytes = TS_CPES / size * execution->shared_pitch_bytes;
        rank->shared_ldms =
            memset(aligned_alloc(GAP_BYTES, rank->shared_ldms_bytes), 0, rank->shared_ldms_bytes);
    }
    self->registers.shared_data = rank->shared_ldms + id / size * execution->shared_pitch_bytes;
    if (id % size == 0)
        list_variables(execution, self->registers.shared_data);
}

/* ---- Loads and stores ---- */

static void check_reach(TsProcessor *self, const char *address, gsize bytes)
{
    const TsExecution *execution = self->rank->execution;
    gsize offset = (gsize)address - (gsize)self->registers.shared_data;
    if (execution->settings.shared_ldm.cpes == 0)
        ts_fault(self, TS_ERROR_FAILED,
                 "uses %s, which is __thread_local_share, and the job has no shared LDM; give bsub "
                 "-ldm_share_mode and -ldm_share_size, or exec --ldm-share-mode and --ldm-share-size",
                 ts_block_describe(execution, address));
    if (offset >= execution->shared_pitch_bytes || bytes > execution->shared_pitch_bytes - offset)
        ts_fault(self, TS_ERROR_FAILED,
                 "uses an address outside the shared LDM of its group; an index has gone beyond its array");
}

void ts_shared_ldm_access(TsProcessor *self, const char *address, gsize bytes, gboolean writes)
{
    const TsMachine *machine = ts_machine_of(self);
    TsCore *core = self->core;
    check_reach(self, address, bytes);
    gsize vectors = (bytes - 1) / ts_vector_bytes(machine) + 1;
    double began_s = ts_clock_begin_wait(self);
    ts_core_issue(core, TS_TIME_REGISTER, (double)vectors * machine->shared_ldm_cycles);
    ts_core_synchronise(core);
    if (writes)
        ts_mesh_wake_pollers(core->mesh, core->now_s);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}

/* ---- The group's calls ---- */

static TsGroup group_of(const TsProcessor *self)
{
    int size = group_size(self->rank->execution);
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
    check_reach(self, shared, bytes);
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
