/* On the host a group's variables are one block, which --check judges as it does main memory. Nothing
 * published says which CPE holds which part, so every access has the same price. */
#include "athread/shared-ldm.h"

#include <string.h>

#include "athread/blocks.h"
#include "athread/clock.h"
#include "athread/faults.h"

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
int ts_shared_ldm_cpes(const TsExecution *execution)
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
    int size = ts_shared_ldm_cpes(execution);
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

void ts_shared_ldm_check_reach(TsProcessor *self, const char *address, gsize bytes)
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
    ts_shared_ldm_check_reach(self, address, bytes);
    gsize vectors = (bytes - 1) / ts_vector_bytes(machine) + 1;
    double began_s = ts_clock_begin_wait(self);
    ts_core_issue(core, TS_TIME_REGISTER, (double)vectors * machine->shared_ldm_cycles);
    ts_core_synchronise(core);
    if (writes)
        ts_mesh_wake_pollers(core->mesh, core->now_s);
    ts_clock_end_wait(self, TS_DELAY_REGISTER, began_s);
}
