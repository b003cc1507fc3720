/* A spawn or a loop that really runs, and is watched: what it reads and writes in main memory, and whether
 * its data steers it.
 *
 * Small objects hold sizes, which are compared between ranks. All else is *data*: larger objects, uncomputed
 * values, and what an earlier spawn has left in the LDM. */
#pragma once

#include "athread/timing-only/inputs.h"

/* What a run has written outside the large blocks. */
typedef struct {
    TsLocation location;
    GBytes *values;
    gboolean fills_block; /* it never read that block, so on another rank it may write any part of it */
} TsOutput;

typedef enum {
    TS_LDM_PLAIN,
    TS_LDM_DATA,
    TS_LDM_FIRST_VALUE, /* as the program began, and not read since */
} TsLdmState;

#define TS_WORD_BYTES ((gsize)4) /* these are followed as one */

struct TsTimingTrial {
    const TsProgramRank *rank;
    gboolean reads_uncomputed, writes_large;
    GArray *large;                /* of TsRegion: what it has used of each large block, from first to last */
    const TsProgramSite *steered; /* the first line that its data steers, or NULL */
    const TsProgramSite *chooses; /* one where that only chooses between a few instructions */
    guint8 *data_nodes;           /* the nodes of the image's graph that its data has reached */

    /* For a watched CPE, a TsLdmState for each 4 bytes of its LDM; NULL for the others. */
    guint8 *ldm_states[TS_CPES];

    GArray *first_values_read; /* of guint32: the words of CPE 0 that were found so */

    /* For trial.c. */
    GHashTable *pages; /* NULL if no sample is to be made of it */
    struct TsTrialPage *page;
    TsObject object;
    gsize loose_bytes; /* read so far where objects are not known, as on the stack */
};

TsTimingTrial *ts_timing_trial_new(const TsProgramRank *rank, gboolean records);
void ts_timing_trial_free(TsTimingTrial *trial);

/* Before an access of main memory. For a read, it returns whether that is of data. It ends the run if the
 * memory is another rank's. */
gboolean ts_timing_trial_touch(TsTimingTrial *trial, const TsProcessor *self, const char *address,
                               gsize bytes, gboolean writes);
/* This node of the image's graph has got data. */
void ts_timing_trial_meet_data(TsTimingTrial *trial, guint32 node);

/* At its end: adds what it has read to `inputs`, and returns the value of each, or TS_INPUT_UNREAD. It
 * appends TsOutput to `outputs`. Clears `is_complete` if some memory could not be reached from the arguments
 * and the globals. */
GArray *ts_timing_trial_conclude(const TsTimingTrial *trial, const gint64 *arguments, guint count,
                                 TsInputs *inputs, GArray *outputs, gboolean *is_complete);
