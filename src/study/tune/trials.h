/* Simulating one job under many choices and machines, in parallel processes. */
#pragma once

#include "algos/kmeans/schedule/schedule.h"
#include "sim/job.h"
#include "study/pool.h"

typedef struct {
    /* Its choices, each NAME=VALUE for an option of `run`, or empty to leave that as it is. The trials of one
     * search have the same choices in the same order. */
    GStrv options;
    TsSchedule schedule; /* of k-means: what those options say */
    char *changes;       /* to the machine, as lines of KEY=VALUE; or NULL */
    gboolean done;
    JsonObject *result; /* NULL if the job was refused, or overflows main memory */
    double iteration_s; /* infinite in that case, and until it is done */
} TsTrial;

/* Each makes a trial, which `trials` owns. */
TsTrial *ts_trial_add(GPtrArray *trials, const GStrv options);
TsTrial *ts_trial_add_schedule(GPtrArray *trials, const TsSchedule *schedule);
TsTrial *ts_trial_add_changed(GPtrArray *trials, const TsTrial *trial, const char *changes);
GPtrArray *ts_trials_new(void);
/* The fastest first; equals keep their order. */
void ts_trials_sort(GPtrArray *trials);
/* The options that are not empty, as on a command line. */
char *ts_trial_text(const TsTrial *trial);

/* One job's tuning. A search fills in all but the first two fields. */
typedef struct {
    TsJob *job; /* by shape, and without its choices */
    TsPool pool;

    GPtrArray *trials;
    GPtrArray *ranking; /* those of `trials` that are worth listing, the fastest first */
    GPtrArray *topics;  /* for each choice, static or interned words for what it decides */
    GPtrArray *baselines;
    const TsTrial *baseline; /* the fastest of those, or NULL if none can run */
    char *baseline_name;
    JsonObject *rejected;
} TsTuning;

static inline const TsTrial *ts_tuning_best(const TsTuning *tuning)
{
    return tuning->ranking->pdata[0];
}

/* The simulations that a search may take. It follows from the job alone, so that answers repeat. */
guint ts_tune_budget(const TsJob *job);
/* Runs those not yet done, as trials of the tuning's job. A refused job is not an error. */
gboolean ts_trials_run(const TsTuning *tuning, GPtrArray *trials, const char *progress, GError **error);
