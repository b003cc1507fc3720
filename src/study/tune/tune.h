/* The search for a job's fastest schedule or choices. docs/tuning.md describes the method and the JSON. */
#pragma once

#include "study/tune/trials.h"

typedef struct {
    gboolean exhaustive;                      /* simulate every candidate, not a shortlist */
    gboolean sensitivity;                     /* vary each constant of the machine */
    gboolean confirm;                         /* time the winner and the baseline as compiled programs too */
    guint top;                                /* schedules to report */
    const volatile sig_atomic_t *interrupted; /* as in TsPool, and required */
} TsTuneOptions;

/* The keys that its report adds to a result's, written as a TsAlgorithm's own are. */
extern const char ts_tune_keys[];

/* The report. Of k-means, `schedule` gets the winner as the text of a file; else NULL. A search that is
 * interrupted after its first result reports what it has, with the key "interrupted". */
JsonObject *ts_tune(TsJob *job, const TsTuneOptions *options, char **schedule, GError **error);
