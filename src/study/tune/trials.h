/* Simulating one iteration of a k-means job under many schedules and machines, in parallel processes. */
#pragma once

#include "algos/kmeans/schedule/schedule.h"
#include "sim/job.h"

typedef struct {
    TsSchedule schedule;
    char *changes; /* to the machine, as lines of KEY=VALUE; or NULL */
    gboolean done;
    JsonObject *result; /* NULL if the job was refused */
    double iteration_s; /* infinite if it was */
} TsTrial;

TsTrial *ts_trial_new(const TsSchedule *schedule, const char *changes);
/* An array that owns its trials. */
GPtrArray *ts_trials_new(void);

/* Runs those not yet done. `job` is by shape and has no strategy. A refused job is not an error. */
gboolean ts_trials_run(const TsJob *job, GPtrArray *trials, const char *progress, GError **error);
