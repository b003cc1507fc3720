/* Following uncomputed values through the MPEs' memory. steering.h follows them from a load to the stores and
 * branches that it feeds. */
#include "athread/timing-only/watch.h"

#include "athread/faults.h"
#include "athread/timing-only/library.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/steering.h"
#include "athread/timing-only/trial.h"

#define MOST_BLIND_ROUNDS 500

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
    ts_meet_uncomputed(timing, self, node);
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

void ts_watch_block(TsProcessor *self, const char *to, const char *from, gsize bytes)
{
    if (self->core == NULL)
        move_on_mpe(self, to, from, bytes);
    else
        ts_watch_cpe_block(self, to, from, bytes);
}

/* An array that MPI reads has one count for each rank at most. */
static void load_counts(TsProcessor *self, const char *address, gsize bytes, guint32 node)
{
    TsObject object = ts_object_at(self->rank, address);
    if (object.kind != TS_OBJECT_UNLISTED)
        load_on_mpe(
            self, address,
            MIN(bytes * self->rank->execution->system.count, (gsize)(object.begin + object.bytes - address)),
            node);
}

const TsImport ts_watch_imports[] = {
    TS_IMPORT("ts.loaded", load_on_mpe, TS_SIDE_MPE),
    TS_IMPORT("ts.stored", store_on_mpe, TS_SIDE_MPE),
    TS_IMPORT("ts.moved", bytes_to_move, TS_SIDE_MPE),
    TS_IMPORT("ts.counts", load_counts, TS_SIDE_MPE),
    TS_IMPORT("ts.given", ts_library_given, TS_SIDE_MPE),
    TS_IMPORT("ts.called", ts_library_called, TS_SIDE_MPE),
    TS_IMPORT("ts.structure", ts_watch_structure, TS_SIDE_CPE),
    {NULL},
};
