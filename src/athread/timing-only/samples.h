/* The runs of one kernel or loop that were executed, and which of them may stand for another.
 *
 * Other inputs must meet a sample's conditions, under which the code takes the same path. They may still
 * change its addresses, and so its time. Samples that did the same work in the same time form a class, and an
 * input that takes three values within one is an *index*, such as a rank or a first row. Only those may
 * differ. */
#pragma once

#include "athread/timing-only/conditions.h"
#include "athread/timing-only/trial.h"

typedef struct TsSampler TsSampler;

typedef struct TsSample {
    gint64 rank, charges;
    double seconds;
    GArray *values;  /* of the sampler's inputs at that time */
    GArray *outputs; /* of TsOutput */
    GArray *large;   /* this and the next four are its trial's */
    gboolean writes_large, reads_uncomputed;
    const TsProgramSite *steered, *chooses;
    gboolean follows_own_data; /* it is steered, and another rank's data would not be the same */

    /* From the file that made it. */
    TsConditions *conditions;
    gboolean is_partial;        /* those are not all known, so it stands for no other run */
    gboolean ignores_addresses; /* it spends so little on memory that any input may be an index */

    /* What it added to the profile. */
    gint64 *spent_ticks;
    GArray *sites; /* of TsProgramSite */

    gpointer own; /* for the file that made it */
} TsSample;

struct TsSampler {
    const char *name;          /* of the kernel; NULL for a loop */
    const TsProgramSite *site; /* where it was first met */
    TsInputs inputs;
    GPtrArray *samples, *classes;
    gint64 executed, charged;
    gint64 guessed;       /* of those charged: from the nearest sample, though none could stand for them */
    gboolean is_complete; /* its inputs are */
    const TsProgramSite *steered; /* a line that has followed data which was not the rank's own, or NULL */
    const TsProgramSite *uneven;  /* one where a guessed run may have gone another way, or NULL */
    gpointer own;                 /* for the file that made it */
};

/* The one that has this key. It is made if there is none. */
TsSampler *ts_sampler_of(TsTimingOnly *timing, gconstpointer key, const char *name,
                         const TsProgramSite *site);
/* Counts a rank's arrival, and returns how often it has come before. */
gint64 ts_sampler_visit(const TsSampler *sampler, const TsProgramRank *rank);

/* ---- Making a sample ---- */

/* Before the trial. No other rank may run until its end. */
TsSample *ts_sample_begin(const TsProgramRank *rank);
/* The last argument is the rank. It counts as an input only if the trial was steered by its own data. */
void ts_sample_end(TsSample *sample, TsSampler *sampler, TsTimingTrial *trial, const gint64 *arguments,
                   guint count, double seconds);
/* Once the caller has given it its conditions. */
void ts_sampler_add(TsSampler *sampler, TsSample *sample, const TsExecution *execution);

/* ---- Using one ---- */

/* NULL if none can stand for these inputs. Unless it must be sure, the conditions do not count, and an index
 * may lie beyond those of a class only by as much again as they span. */
TsSample *ts_sampler_match(const TsSampler *sampler, const TsReading *reading, gboolean must_be_sure);
/* How far apart the values of each input lie, in the samples and in these readings. The caller frees it. */
double *ts_sampler_spans(const TsSampler *sampler, const TsReading *const *readings, guint count);
/* The sample whose inputs differ least from these, each as a share of its span; but one whose conditions they
 * meet comes first. NULL only if there is none.
 */
TsSample *ts_sampler_nearest(const TsSampler *sampler, const TsReading *reading, const double *spans,
                             double *distance);
/* Where the time has followed an input that was taken for an index: how wrong all charges together may be. */
double ts_sampler_discord_s(const TsSampler *sampler);

/* Gives the rank the sample's outputs, as uncomputed values. Its time is for the caller to spend. */
void ts_sample_charge(TsSample *sample, TsSampler *sampler, const TsProgramRank *rank,
                      const TsReading *reading);
/* At the end of the run: adds what was charged to the profile. */
void ts_sample_add_charges(const TsSample *sample, TsExecution *execution);
