/* How much each CPE had to do, read from what a shortcut has left in main memory. The cost is a pass over the
 * labels or counts: CPEs that look at the same ones share it. */
#pragma once

#include "replay/steps.h"

/* The time that the loops which follow the data would take, in each of the ways in which it can show. */
enum {
    TS_LOAD_OWN,        /* of the busiest CPE, if none waits for another */
    TS_LOAD_IN_GROUPS,  /* if those that look at the same labels wait for each other each time */
    TS_LOAD_IN_STEP,    /* if all do */
    TS_LOAD_CONTROLLER, /* of all their DMA */
    TS_LOAD_WAYS
};

typedef struct {
    TsWork work;
    double load_s[TS_LOAD_WAYS];
} TsCounts;

/* For a recording that follows the data and hides no count. */
TsCounts ts_counts_take(const TsMachine *machine, TsRecording *recording, const TsLaunch *launch);

/* For each step of the recording, after ts_counts_take(): the rounds of a loop that the data gave the same
 * number every time, and which can therefore be folded; or else -1. The caller frees it. */
gint64 *ts_counts_even_rounds(const TsRecording *recording);

/* The count in a 1 x 1 array, which must be one that the loop allows. */
gint64 ts_count_read(const TsRecording *recording, int cpe, const TsStep *loop, const TsArray *count);
