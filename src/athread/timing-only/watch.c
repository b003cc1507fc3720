/* Following values through memory: uncomputed ones on every MPE, and data on the watched CPEs of a trial.
 * steering.h follows them from a load to the stores and branches that it feeds. */
#include "athread/timing-only/watch.h"

#include <string.h>

#include "athread/faults.h"
#include "athread/ldm.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/steering.h"
#include "athread/timing-only/trial.h"

#define MOST_BLIND_ROUNDS 500
#define MOST_SPLIT_BYTES 4096 /* a get up to this size may be a structure, of which only part is data */

/* ---- On the MPE ---- */

static void doubt_flow(TsTimingOnly *timing, const TsProgramSite *site, TsFlowKind kind, const char *source)
{
    static const char *const subjects[] = {[TS_FLOW_BRANCH] = "this branch follows",
                                           [TS_FLOW_CHOICE] = "this branch follows",
                                           [TS_FLOW_ARGUMENT] = "this call is given",
                                           [TS_FLOW_ADDRESS] = "this address follows"};
    if (site->site.name == source)
        ts_doubt(timing, site, "uncomputed", "%s a value that was not computed, so the time is a sample's",
                 subjects[kind]);
    else
        ts_doubt(timing, site, "uncomputed",
                 "%s a value that was not computed (see %s), so the time is a sample's", subjects[kind],
                 source);
}

void ts_watch_meet_uncomputed(TsTimingOnly *timing, const TsProcessor *self, guint32 node)
{
    if (timing->uncomputed_nodes[node])
        return;
    g_autoptr(GArray) steered = g_array_new(FALSE, FALSE, sizeof(TsImageFlow));
    ts_steering_spread(timing->steering, timing->uncomputed_nodes, node, steered);
    for (guint i = 0; i < steered->len; i++) {
        const TsImageFlow *flow = &g_array_index(steered, TsImageFlow, i);
        if (flow->kind == TS_FLOW_ENDS_LOOP)
            timing->blind_sites[node] = flow->to;
        else if (flow->kind == TS_FLOW_STATUS)
            timing->status_is_uncomputed = TRUE;
        else if (flow->kind != TS_FLOW_POINTER)
            doubt_flow(timing, &self->rank->execution->sites[flow->to], flow->kind,
                       ts_site_of(self)->site.name);
    }
}

/* Such a loop might never end. A round counts if it has spawned or communicated. */
static void count_blind_round(TsProcessor *self, guint32 site)
{
    const TsProgramRank *rank = self->rank;
    TsTimingRank *own = ts_timing_rank(rank);
    double progress_s = rank->mpe->now_s - rank->mpe->ledger.spent_s[TS_TIME_COMPUTE];
    if (progress_s - own->blind_s < 1e-7)
        return;
    own->blind_s = progress_s;
    if (++own->blind_rounds <= MOST_BLIND_ROUNDS)
        return;
    self->registers.site = site;
    ts_fault(self, TS_ERROR_INPUT,
             "has gone round this loop %d times, and its end follows a value that --timing-only does not "
             "compute; give it a fixed number of rounds",
             MOST_BLIND_ROUNDS);
}

static void load_on_mpe(TsProcessor *self, const char *address, gsize bytes, guint32 node)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    if (timing->loop.trial != NULL && ts_timing_trial_touch(timing->loop.trial, self, address, bytes, FALSE))
        ts_timing_trial_meet_data(timing->loop.trial, node);
    if (!ts_is_uncomputed(self->rank, address, bytes))
        return;
    if (bytes == sizeof(gpointer) && ts_steering_site(timing->steering, node, TS_FLOW_POINTER) != 0 &&
        ts_shared_find(timing, address) != NULL)
        ts_fault(self, TS_ERROR_INPUT,
                 "takes a pointer from a block of %s or more, and under --timing-only the ranks share those; "
                 "compute the address from an index",
                 ts_text_bytes((double)timing->shared_bytes).text);
    ts_watch_meet_uncomputed(timing, self, node);
    if (timing->blind_sites[node] != 0)
        count_blind_round(self, timing->blind_sites[node]);
}

/* Node 0 is never flagged, and stands for a variable that begins its life. */
static void store_on_mpe(TsProcessor *self, const char *address, gsize bytes, guint32 node)
{
    const TsTimingOnly *timing = ts_timing_of(self->rank);
    if (timing->loop.trial != NULL && node != 0)
        ts_timing_trial_touch(timing->loop.trial, self, address, bytes, TRUE);
    ts_set_uncomputed(self->rank, address, bytes, timing->uncomputed_nodes[node]);
}

static void move_on_mpe(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    TsTimingTrial *trial = ts_timing_of(self->rank)->loop.trial;
    if (trial != NULL && from != NULL)
        ts_timing_trial_touch(trial, self, from, bytes, FALSE);
    if (trial != NULL)
        ts_timing_trial_touch(trial, self, to, bytes, TRUE);
    if (from != NULL)
        ts_copy_uncomputed(self->rank, to, from, bytes);
    else
        ts_set_uncomputed(self->rank, to, bytes, FALSE);
}

/* How much of a copy or a fill the host need make. */
static gsize bytes_to_move(TsProcessor *self, const char *to, gsize bytes)
{
    return ts_timing_of(self->rank) == NULL || ts_shared_is_worth_filling(self->rank, to, bytes) ? bytes : 0;
}

/* ---- In an LDM ---- */

static TsTimingTrial *trial_of(const TsProcessor *self)
{
    return ts_timing_rank(self->rank)->trial;
}

static gboolean read_ldm(TsTimingTrial *trial, int id, gsize offset, gsize bytes)
{
    guint8 *states = trial->ldm_states[id];
    gboolean is_data = FALSE;
    for (guint32 word = offset / TS_WORD_BYTES; states != NULL && word * TS_WORD_BYTES < offset + bytes;
         word++) {
        is_data |= states[word] == TS_LDM_DATA;
        if (states[word] != TS_LDM_FIRST_VALUE)
            continue;
        states[word] = TS_LDM_PLAIN;
        if (id == 0)
            g_array_append_val(trial->first_values_read, word);
    }
    return is_data;
}

static void write_ldm(TsTimingTrial *trial, int id, gsize offset, gsize bytes, gboolean is_data)
{
    gsize first = offset / TS_WORD_BYTES, end = (offset + bytes + TS_WORD_BYTES - 1) / TS_WORD_BYTES;
    if (trial->ldm_states[id] != NULL)
        memset(trial->ldm_states[id] + first, is_data ? TS_LDM_DATA : TS_LDM_PLAIN, end - first);
}

static gsize offset_in_ldm(const TsProcessor *self, gconstpointer address)
{
    return (const char *)address - self->registers.ldm;
}

/* ---- On a CPE ---- */

/* Only two CPEs are followed, so what any of them writes is taken to come from all that the spawn has read.
 */
static void write_memory(TsProcessor *self, const char *address, gsize bytes)
{
    TsTimingTrial *trial = trial_of(self);
    ts_timing_trial_touch(trial, self, address, bytes, TRUE);
    ts_set_uncomputed(self->rank, address, bytes,
                      trial->reads_uncomputed || ts_timing_rank(self->rank)->has_skipped);
}

static gboolean is_private(const TsProcessor *self, const char *address)
{
    return (gsize)address - (gsize)self->registers.private_data < self->rank->execution->private_bytes;
}

static gboolean read_anywhere(TsProcessor *self, const char *address, gsize bytes)
{
    if (ts_ldm_holds(self, address, bytes))
        return read_ldm(trial_of(self), self->core->id, offset_in_ldm(self, address), bytes);
    return ts_timing_trial_touch(trial_of(self), self, address, bytes, FALSE);
}

void ts_watch_access(TsProcessor *self, const char *address, guint32 node)
{
    TsTimingTrial *trial = trial_of(self);
    const TsImageSite *site = ts_site_of(self)->row;
    if ((site->flags & TS_SITE_WRITES) == 0) {
        if (!trial->data_nodes[node] || !ts_ldm_holds(self, address, site->bytes))
            if (read_anywhere(self, address, site->bytes))
                ts_timing_trial_meet_data(trial, node);
    } else if (ts_ldm_holds(self, address, site->bytes)) {
        write_ldm(trial, self->core->id, offset_in_ldm(self, address), site->bytes, trial->data_nodes[node]);
    } else if ((site->flags & TS_SITE_VOLATILE) != 0 || is_private(self, address)) {
        /* Flags and counters would otherwise seem to follow the data. */
        ts_timing_trial_touch(trial, self, address, site->bytes, TRUE);
        ts_set_uncomputed(self->rank, address, site->bytes, trial->data_nodes[node]);
    } else {
        write_memory(self, address, site->bytes);
    }
}

void ts_watch_addition(TsProcessor *self, const char *address, gsize bytes)
{
    read_anywhere(self, address, bytes);
    write_memory(self, address, bytes);
}

/* Into the LDM of a CPE, from anywhere that `self` can read. */
static void fetch(TsProcessor *self, int id, gsize offset, const char *from, gsize bytes)
{
    TsTimingTrial *trial = trial_of(self);
    gboolean is_data = read_anywhere(self, from, bytes);
    if (!is_data || trial->ldm_states[id] == NULL || bytes > MOST_SPLIT_BYTES ||
        ts_shared_find(ts_timing_of(self->rank), from) != NULL) {
        write_ldm(trial, id, offset, bytes, is_data);
        return;
    }
    for (gsize done = 0; done < bytes; done += TS_WORD_BYTES) {
        gsize part = MIN(TS_WORD_BYTES, bytes - done);
        write_ldm(trial, id, offset + done, part, read_anywhere(self, from + done, part));
    }
}

void ts_watch_block(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    if (self->core == NULL) {
        move_on_mpe(self, to, from, bytes);
    } else if (!ts_ldm_holds(self, to, bytes)) {
        if (from != NULL)
            read_anywhere(self, from, bytes);
        write_memory(self, to, bytes);
    } else if (from != NULL) {
        fetch(self, self->core->id, offset_in_ldm(self, to), from, bytes);
    } else {
        write_ldm(trial_of(self), self->core->id, offset_in_ldm(self, to), bytes, FALSE);
    }
}

static void watch_transfer(TsProcessor *self, const TsDma *dma, gsize offset, TsRegion block)
{
    if (dma->put) {
        write_memory(self, block.data, block.bytes);
        return;
    }
    fetch(self, self->core->id, offset, block.data, block.bytes);
    TS_FOR_MEMBERS (id, dma->receivers & ~TS_CPE_BIT(self->core->id))
        if (trial_of(self)->ldm_states[id] != NULL)
            fetch(self, (int)id, offset, block.data, block.bytes);
}

void ts_watch_dma(TsProcessor *self, TsDma *dma)
{
    if (dma->reply != NULL)
        write_ldm(trial_of(self), self->core->id, offset_in_ldm(self, dma->reply), sizeof *dma->reply, FALSE);
    gsize offset = offset_in_ldm(self, dma->ldm.data);
    const TsSharedBlock *large = ts_shared_find(ts_timing_of(self->rank), dma->memory.data);
    if (large == NULL) {
        for (gint64 i = 0; i < ts_region_blocks(dma->memory); i++)
            watch_transfer(self, dma, offset + i * dma->block_bytes, ts_region_block(dma->memory, i));
        return;
    }
    watch_transfer(self, dma, offset, ts_region(dma->memory.data, dma->bytes));
    if (dma->put && large->is_hollow)
        dma->ldm.bytes = 0;
}

/* What comes from a CPE that is not followed may be data. */
void ts_watch_rma(TsProcessor *self, const TsRma *rma)
{
    TsTimingTrial *trial = trial_of(self);
    int sender = rma->get ? ts_group_first(rma->others) : self->core->id;
    gsize from = offset_in_ldm(self, rma->get ? rma->remote.data : rma->local.data),
          to = offset_in_ldm(self, rma->get ? rma->local.data : rma->remote.data);
    gboolean is_data = trial->ldm_states[sender] == NULL || read_ldm(trial, sender, from, rma->bytes);
    TS_FOR_MEMBERS (id, rma->get ? TS_CPE_BIT(self->core->id) : rma->others)
        write_ldm(trial, (int)id, to, rma->bytes, is_data);
}

const TsImport ts_watch_imports[] = {
    TS_IMPORT("ts.loaded", load_on_mpe, TS_SIDE_MPE),
    TS_IMPORT("ts.stored", store_on_mpe, TS_SIDE_MPE),
    TS_IMPORT("ts.moved", bytes_to_move, TS_SIDE_MPE),
    {NULL},
};
