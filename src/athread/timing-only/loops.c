/* Long loops of the MPE over large blocks. The compiler lets a counted loop without calls begin at its last
 * round. If a sample can stand for it, it does, and is charged the sample's time. */
#include <math.h>

#include "athread/cache.h"
#include "athread/clock.h"
#include "athread/timing-only/samples.h"
#include "athread/timing-only/steering.h"

#define LEAST_ROUNDS 32
#define LEAST_CHARGED_S 1e-5
#define MOST_SAMPLES 64 /* beyond these, a loop that none can stand for simply runs */
/* A loop's time follows what the cache holds, so a rank's first visits are each sampled apart. */
#define VISITS 8

static TsSampler *sampler_of(TsProcessor *self, guint32 node)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    gsize key = (gsize)node * VISITS;
    const TsSampler *first = ts_sampler_of(timing, GSIZE_TO_POINTER(key), NULL, ts_site_of(self));
    gint64 visit = ts_sampler_visit(first, self->rank);
    return ts_sampler_of(timing, GSIZE_TO_POINTER(key + MIN(visit, VISITS - 1)), NULL, ts_site_of(self));
}

/* A rank does not skip what only it has run, and could get right. */
static gboolean is_worth_charging(const TsSample *sample, const TsProgramRank *rank)
{
    return sample->large->len > 0 && sample->seconds >= LEAST_CHARGED_S &&
           (sample->rank != rank->mpe->id || sample->reads_uncomputed);
}

static void charge(TsProcessor *self, TsSampler *sampler, TsSample *sample, const TsReading *reading)
{
    ts_sample_charge(sample, sampler, self->rank, reading);
    for (guint i = 0; i < sample->large->len; i++) {
        const TsRegion *used = &g_array_index(sample->large, TsRegion, i);
        ts_cache_assume_touched(self->rank->cache, used->data, used->bytes);
    }
}

/* Returns whether it is charged. */
static gboolean take_up(TsProcessor *self, guint32 node, gint64 rounds, const gint64 *values, guint count)
{
    TsProgramRank *rank = self->rank;
    TsTimingOnly *timing = ts_timing_of(rank);
    TsSampler *sampler = sampler_of(self, node);
    GArray *arguments = g_array_append_vals(g_array_set_size(timing->loop.arguments, 0), values, count);
    g_array_append_val(arguments, rounds);
    g_array_append_val(arguments, rank->mpe->id);
    g_auto(TsReading) reading = {0};
    ts_inputs_read(&sampler->inputs, rank, (const gint64 *)arguments->data, &reading);
    TsSample *sample = ts_sampler_match(sampler, &reading, TRUE);
    if (sample != NULL ? !is_worth_charging(sample, rank) : sampler->samples->len == MOST_SAMPLES) {
        sampler->executed++;
        return FALSE;
    }
    ts_clock_charge(self);
    timing->loop.sampler = sampler;
    timing->loop.node = node;
    timing->loop.began_s = rank->mpe->now_s;
    timing->loop.sample = sample != NULL ? sample : ts_sample_begin(rank);
    if (sample != NULL)
        charge(self, sampler, sample, &reading);
    else
        timing->loop.trial = ts_timing_trial_new(rank, TRUE);
    return sample != NULL;
}

/* `values` are all that the loop takes from outside, but for memory. It has `distance` / `step` rounds before
 * its last. Inside a loop that is charged, the inner ones skip too. */
static void begin_loop(TsProcessor *self, guint32 node, gint64 distance, gint64 step, const gint64 *values,
                       guint count)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    gint64 rounds = distance / step;
    self->registers.skipped_rounds = 0;
    if (rounds < LEAST_ROUNDS || timing->loop.trial != NULL ||
        (timing->loop.sampler == NULL && !take_up(self, node, rounds, values, count)))
        return;
    self->registers.skipped_rounds = rounds;
    ts_meet_uncomputed(timing, self, node);
}

/* The arguments are the first inputs. */
static void find_conditions(TsSample *sample, const TsSampler *sampler, guint steering, gboolean loads_steer)
{
    sample->conditions = ts_conditions_new((const gint64 *)sample->values->data);
    for (guint input = 0; input < sample->values->len; input++) {
        gboolean is_loaded =
            g_array_index(sampler->inputs.list, TsInput, input).location.anchor != TS_ANCHOR_ARGUMENT;
        if (input < steering ||
            (is_loaded && loads_steer && g_array_index(sample->values, gint64, input) != TS_INPUT_UNREAD))
            ts_conditions_require_input(sample->conditions, input, sampler->site);
    }
    ts_conditions_close(sample->conditions);
}

/* The first `steering` of its values bear on the path within a round, and so may what it loads. */
static void end_loop(TsProcessor *self, guint32 node, guint steering, gboolean loads_steer)
{
    TsTimingOnly *timing = ts_timing_of(self->rank);
    TsMpe *mpe = self->rank->mpe;
    if (timing->loop.sampler == NULL || timing->loop.node != node)
        return;
    TsSampler *sampler = g_steal_pointer(&timing->loop.sampler);
    TsTimingTrial *trial = g_steal_pointer(&timing->loop.trial);
    ts_clock_charge(self);
    double seconds = (mpe->now_s - timing->loop.began_s) / mpe->slowdown;
    if (trial == NULL) {
        ts_mpe_spend(mpe, TS_TIME_COMPUTE, fmax(timing->loop.sample->seconds - seconds, 0) * mpe->slowdown);
        ts_clock_charge(self);
        return;
    }
    ts_sample_end(timing->loop.sample, sampler, trial, (const gint64 *)timing->loop.arguments->data,
                  timing->loop.arguments->len, seconds);
    find_conditions(timing->loop.sample, sampler, steering, loads_steer);
    ts_sampler_add(sampler, timing->loop.sample, self->rank->execution);
    ts_timing_trial_free(trial);
}

const TsImport ts_loop_imports[] = {
    TS_IMPORT("ts.loop", begin_loop, TS_SIDE_MPE),
    TS_IMPORT("ts.loop_end", end_loop, TS_SIDE_MPE),
    {NULL},
};
