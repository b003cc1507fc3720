/* The search for a job's fastest k-means schedule. docs/tuning.md describes the method and the JSON. */
#pragma once

#include "study/tune/trials.h"

typedef struct {
    gboolean exhaustive;  /* simulate every candidate, not a shortlist */
    gboolean sensitivity; /* vary each constant of the machine */
    guint top;            /* schedules to report */
} TsTuneOptions;

/* The keys that its report adds to a result's, written as a TsAlgorithm's own are. */
extern const char ts_tune_keys[];

/* The report, with the winner in `best`. */
JsonObject *ts_tune(TsJob *job, const TsTuneOptions *options, TsSchedule *best, GError **error);
