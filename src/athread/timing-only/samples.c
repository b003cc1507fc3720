/* Sorting samples into classes, and matching inputs against them. */
#include "athread/timing-only/samples.h"

#include <math.h>
#include <string.h>

#include "athread/sites.h"
#include "athread/timing-only/memory.h"
#include "athread/timing-only/paths.h"

#define SAME_TIME 0.01    /* within a class, as a share of the first sample's */
#define SAME_WORK 0.02    /* likewise, of the ticks that lie in different segments */
#define NOTABLE_TIME 0.03 /* between classes that overlap */

/* The values that one input has in a class. */
typedef struct {
    gint64 least, most;
    gboolean is_index;
} Extent;

typedef struct {
    GPtrArray *members;
    GArray *extents;
} Class;

typedef struct {
    const TsSampler *sampler;
    gint64 count;
} Visits;

TsSampler *ts_sampler_of(TsTimingOnly *timing, gconstpointer key, const char *name, const TsProgramSite *site)
{
    TsSampler *sampler = g_hash_table_lookup(timing->samplers, key);
    if (sampler != NULL)
        return sampler;
    sampler = g_new(TsSampler, 1);
    *sampler = (TsSampler){.name = name,
                           .site = site,
                           .inputs = ts_inputs_new(),
                           .samples = g_ptr_array_new(),
                           .classes = g_ptr_array_new(),
                           .is_complete = TRUE};
    g_hash_table_insert(timing->samplers, (gpointer)key, sampler);
    g_ptr_array_add(timing->sampled, sampler);
    return sampler;
}

gint64 ts_sampler_visit(const TsSampler *sampler, const TsProgramRank *rank)
{
    TsTimingRank *own = ts_timing_rank(rank);
    if (own->visits == NULL)
        own->visits = g_array_new(FALSE, FALSE, sizeof(Visits));
    for (guint i = 0; i < own->visits->len; i++)
        if (g_array_index(own->visits, Visits, i).sampler == sampler)
            return g_array_index(own->visits, Visits, i).count++;
    g_array_append_vals(own->visits, &(Visits){sampler, 1}, 1);
    return 0;
}

/* ---- The profile ---- */

static guint segment_count(const TsExecution *execution)
{
    const GArray *shares = execution->settings.image->tables[TS_TABLE_SHARES];
    return shares->len > 0 ? g_array_index(shares, TsImageShare, shares->len - 1).segment + 1 : 0;
}

TsSample *ts_sample_begin(const TsProgramRank *rank)
{
    const TsExecution *execution = rank->execution;
    TsSample *sample = g_new(TsSample, 1);
    *sample =
        (TsSample){.rank = rank->mpe->id,
                   .outputs = g_array_new(FALSE, FALSE, sizeof(TsOutput)),
                   .spent_ticks = g_memdup2(rank->spent_ticks, segment_count(execution) * sizeof(gint64)),
                   .sites = g_array_new(FALSE, FALSE, sizeof(TsProgramSite))};
    g_array_append_vals(sample->sites, execution->sites,
                        execution->settings.image->tables[TS_TABLE_SITES]->len);
    return sample;
}

/* From the counts before the trial to what they have gained. Only the sites that have are kept. */
static void keep_gains(TsSample *sample, const TsProgramRank *rank)
{
    const TsExecution *execution = rank->execution;
    for (guint i = 0; i < segment_count(execution); i++)
        sample->spent_ticks[i] = rank->spent_ticks[i] - sample->spent_ticks[i];
    g_autoptr(GArray) before = sample->sites;
    sample->sites = g_array_new(FALSE, FALSE, sizeof(TsProgramSite));
    for (guint i = 0; i < before->len; i++) {
        TsProgramSite gain = execution->sites[i];
        ts_site_add(&gain, &g_array_index(before, TsProgramSite, i), -1);
        if (ts_site_total_s(&gain) > 0 || gain.dma.requests > 0)
            g_array_append_val(sample->sites, gain);
    }
}

void ts_sample_add_charges(const TsSample *sample, TsExecution *execution)
{
    const TsImageSite *first_row = TS_IMAGE_ROW(execution->settings.image, TS_TABLE_SITES, TsImageSite, 0);
    for (guint i = 0; i < segment_count(execution); i++)
        execution->charged_ticks[i] += (double)sample->spent_ticks[i] * (double)sample->charges;
    for (guint i = 0; i < sample->sites->len; i++) {
        const TsProgramSite *gain = &g_array_index(sample->sites, TsProgramSite, i);
        ts_site_add(&execution->sites[gain->row - first_row], gain, sample->charges);
    }
}

/* ---- Classes ---- */

static gint64 value_of(const TsSample *sample, guint input)
{
    return input < sample->values->len ? g_array_index(sample->values, gint64, input) : TS_INPUT_UNREAD;
}

static gboolean times_differ(const TsSample *a, const TsSample *b, double share)
{
    return fabs(a->seconds - b->seconds) > share * fmax(a->seconds, b->seconds);
}

static gboolean are_alike(const TsSample *a, const TsSample *b, guint segments)
{
    double all_ticks = 0, other_ticks = 0;
    for (guint i = 0; i < segments; i++) {
        all_ticks += (double)a->spent_ticks[i];
        other_ticks += fabs((double)(a->spent_ticks[i] - b->spent_ticks[i]));
    }
    return !times_differ(a, b, SAME_TIME) && other_ticks <= SAME_WORK * all_ticks;
}

static double apart(gint64 a, gint64 b)
{
    return (double)((guint64)MAX(a, b) - (guint64)MIN(a, b));
}

static void widen(Extent *extent, gint64 value)
{
    if (ts_input_is_number(value)) {
        extent->least = MIN(extent->least, value);
        extent->most = MAX(extent->most, value);
    }
}

static Extent extent_of(const Class *class, guint input)
{
    Extent extent = {.least = G_MAXINT64, .most = G_MININT64};
    for (guint i = 0; i < class->members->len; i++)
        widen(&extent, value_of(class->members->pdata[i], input));
    for (guint i = 0; i < class->members->len; i++) {
        gint64 value = value_of(class->members->pdata[i], input);
        extent.is_index |= value > extent.least && value < extent.most;
    }
    return extent;
}

/* Only if they have executed the same code. */
static void widen_conditions(TsSample *a, TsSample *b, guint segments)
{
    for (guint i = 0; i < segments; i++)
        if ((a->spent_ticks[i] > 0) != (b->spent_ticks[i] > 0))
            return;
    ts_conditions_widen(a->conditions, b->values);
    ts_conditions_widen(b->conditions, a->values);
}

static void classify(TsSampler *sampler, TsSample *sample, guint segments)
{
    Class *class = NULL;
    for (guint i = 0; i < sampler->classes->len && class == NULL; i++) {
        Class *other = sampler->classes->pdata[i];
        if (are_alike(other->members->pdata[0], sample, segments))
            class = other;
    }
    if (class == NULL) {
        class = g_new(Class, 1);
        *class = (Class){g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Extent))};
        g_ptr_array_add(sampler->classes, class);
    }
    for (guint i = 0; i < class->members->len; i++)
        widen_conditions(class->members->pdata[i], sample, segments);
    g_ptr_array_add(class->members, sample);
    g_array_set_size(class->extents, sampler->inputs.list->len);
    for (guint input = 0; input < class->extents->len; input++)
        g_array_index(class->extents, Extent, input) = extent_of(class, input);
}

void ts_sample_end(TsSample *sample, TsSampler *sampler, TsTimingTrial *trial, const gint64 *arguments,
                   guint count, double seconds)
{
    keep_gains(sample, trial->rank);
    if (sampler->name != NULL)
        ts_path_find_data(trial, sample->spent_ticks);
    sample->seconds = seconds;
    sample->large = g_array_ref(trial->large);
    sample->writes_large = trial->writes_large;
    sample->reads_uncomputed = trial->reads_uncomputed;
    sample->steered = trial->steered;
    sample->chooses = trial->chooses;
    sample->follows_own_data = trial->steered != NULL && trial->reads_own_data;
    sample->values = ts_timing_trial_conclude(trial, arguments, sample->follows_own_data ? count : count - 1,
                                              &sampler->inputs, sample->outputs, &sampler->is_complete);
}

void ts_sampler_add(TsSampler *sampler, TsSample *sample, const TsExecution *execution)
{
    g_ptr_array_add(sampler->samples, sample);
    sampler->executed++;
    classify(sampler, sample, segment_count(execution));
}

/* ---- Matching ---- */

typedef enum {
    FIT_NONE,
    FIT_FAR,
    FIT_NEAR,
    FIT_BETWEEN,
    FIT_SAME,
} Fit;

static Fit fit_index(const Extent *extent, gint64 value)
{
    if (!extent->is_index)
        return FIT_NONE;
    if (value >= extent->least && value <= extent->most)
        return FIT_BETWEEN;
    double beyond = fmin(apart(value, extent->least), apart(value, extent->most));
    return beyond <= apart(extent->least, extent->most) ? FIT_NEAR : FIT_FAR;
}

static Fit fit_of(const Class *class, const TsSample *member, const gint64 *values, guint count)
{
    Fit fit = FIT_SAME;
    for (guint input = 0; input < member->values->len && fit != FIT_NONE; input++) {
        gint64 own = value_of(member, input), value = input < count ? values[input] : TS_INPUT_UNREAD;
        if (own == TS_INPUT_UNREAD || own == value)
            continue;
        if (!ts_input_is_number(own) || !ts_input_is_number(value))
            return FIT_NONE;
        Fit index_fit = fit_index(&g_array_index(class->extents, Extent, input), value);
        fit = MIN(fit, index_fit == FIT_NONE && member->ignores_addresses ? FIT_FAR : index_fit);
    }
    return fit;
}

/* Only a kernel's conditions cover all that a far value could change. */
TsSample *ts_sampler_match(const TsSampler *sampler, const TsReading *reading, gboolean must_be_sure)
{
    Fit least_fit = must_be_sure && sampler->name != NULL ? FIT_FAR : FIT_NEAR;
    TsSample *best = NULL;
    Fit best_fit = FIT_NONE;
    gboolean is_disputed = FALSE;
    for (guint i = 0; i < sampler->classes->len; i++) {
        const Class *class = sampler->classes->pdata[i];
        for (guint j = 0; j < class->members->len; j++) {
            TsSample *member = class->members->pdata[j];
            Fit fit = member->is_partial ? FIT_NONE : fit_of(class, member, reading->values, reading->count);
            if (fit == FIT_SAME)
                return member;
            if (fit < least_fit || fit < best_fit ||
                (fit == best_fit && !times_differ(best, member, NOTABLE_TIME)) ||
                (must_be_sure && ts_conditions_broken(member->conditions, reading->values) != NULL))
                continue;
            is_disputed = fit == best_fit;
            if (!is_disputed) {
                best = member;
                best_fit = fit;
            }
        }
    }
    return is_disputed ? NULL : best;
}

double *ts_sampler_spans(const TsSampler *sampler, const TsReading *const *readings, guint count)
{
    double *spans = g_new(double, sampler->inputs.list->len);
    for (guint input = 0; input < sampler->inputs.list->len; input++) {
        Extent extent = {.least = G_MAXINT64, .most = G_MININT64};
        for (guint i = 0; i < sampler->samples->len; i++)
            widen(&extent, value_of(sampler->samples->pdata[i], input));
        for (guint i = 0; i < count; i++)
            widen(&extent, readings[i]->values[input]);
        spans[input] = apart(extent.least, extent.most);
    }
    return spans;
}

static double distance_of(const TsSample *sample, const TsReading *reading, const double *spans)
{
    double distance = 0;
    for (guint input = 0; input < sample->values->len; input++) {
        gint64 own = value_of(sample, input), value = reading->values[input];
        if (own != TS_INPUT_UNREAD && own != value)
            distance +=
                ts_input_is_number(own) && ts_input_is_number(value) ? apart(own, value) / spans[input] : 1;
    }
    if (ts_conditions_broken(sample->conditions, reading->values) != NULL)
        distance += reading->count;
    return distance;
}

TsSample *ts_sampler_nearest(const TsSampler *sampler, const TsReading *reading, const double *spans,
                             double *distance)
{
    TsSample *nearest = NULL;
    *distance = INFINITY;
    for (guint i = 0; i < sampler->samples->len; i++) {
        double own = distance_of(sampler->samples->pdata[i], reading, spans);
        if (own < *distance) {
            nearest = sampler->samples->pdata[i];
            *distance = own;
        }
    }
    return nearest;
}

/* By how much the member differs, at most, from the other samples for which it could have stood. */
static double discord_s(const TsSampler *sampler, const Class *class, const TsSample *member)
{
    double most_s = 0;
    for (guint i = 0; i < sampler->samples->len; i++) {
        const TsSample *other = sampler->samples->pdata[i];
        const gint64 *values = (const gint64 *)other->values->data;
        if (times_differ(member, other, NOTABLE_TIME) &&
            fit_of(class, member, values, other->values->len) != FIT_NONE &&
            ts_conditions_broken(member->conditions, values) == NULL)
            most_s = fmax(most_s, fabs(member->seconds - other->seconds));
    }
    return most_s;
}

double ts_sampler_discord_s(const TsSampler *sampler)
{
    double all_s = 0;
    for (guint i = 0; i < sampler->classes->len; i++) {
        const Class *class = sampler->classes->pdata[i];
        for (guint j = 0; j < class->members->len; j++) {
            const TsSample *member = class->members->pdata[j];
            all_s += discord_s(sampler, class, member) * (double)member->charges;
        }
    }
    return all_s;
}

/* ---- Charging ---- */

/* The sample's values are more likely to let the program go on than those that were there before. */
static void hand_over(const TsOutput *output, const TsProgramRank *rank, const TsReading *reading)
{
    char *address = ts_reading_address(reading, output->location);
    gsize bytes = g_bytes_get_size(output->values);
    TsObject object = ts_object_at(rank, address);
    gsize offset = (gsize)address - (gsize)object.begin;
    if (object.kind != TS_OBJECT_FOREIGN && offset < object.bytes)
        memcpy(address, g_bytes_get_data(output->values, NULL), MIN(bytes, object.bytes - offset));
    ts_set_uncomputed(rank, address, bytes, TRUE);
    if (output->fills_block && object.kind != TS_OBJECT_STACK)
        ts_set_uncomputed(rank, object.begin, object.bytes, TRUE);
}

void ts_sample_charge(TsSample *sample, TsSampler *sampler, const TsProgramRank *rank,
                      const TsReading *reading)
{
    sample->charges++;
    sampler->charged++;
    if (sampler->steered == NULL)
        sampler->steered = sample->steered;
    for (guint i = 0; i < sample->outputs->len; i++)
        hand_over(&g_array_index(sample->outputs, TsOutput, i), rank, reading);
    if (sample->writes_large)
        ts_shared_spoil(rank);
}
