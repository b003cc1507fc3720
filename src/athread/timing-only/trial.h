/* A spawn or a loop that really runs, and is watched: what it reads and writes in main memory, and whether
 * its data steers it.
 *
 * Small objects hold sizes, which are compared between ranks. All else is *data*: larger objects, uncomputed
 * values, and what an earlier spawn has left in the LDM. */
#pragma once

#include "athread/timing-only/inputs.h"
#include "athread/timing-only/sources.h"

/* What a run has written outside the large blocks. */
typedef struct {
    TsLocation location;
    GBytes *values;
    gboolean fills_block; /* it has only written that block, so on another rank it may write any part of it */
} TsOutput;

/* A word of main memory that this node has used, and that is named by its distance from `anchor`. */
typedef struct {
    gsize word;
    guint32 access;
    int anchor;
} TsUsedWord;

#define TS_MOST_LOADED_WORDS 17 /* of the widest vector, if it is not aligned */
#define TS_LOADS_KEPT 128

/* What a load has met the last time, for a store that only copies it. */
typedef struct {
    guint32 node;
    TsSource sources[TS_MOST_LOADED_WORDS];
} TsLoaded;

typedef struct {
    TsLoaded loaded[TS_LOADS_KEPT]; /* by their nodes */
    TsSource ldm[];                 /* of each word */
} TsWatchedCpe;

struct TsTimingTrial {
    const TsProgramRank *rank;
    gboolean reads_uncomputed, writes_large;
    gboolean reads_own_data;      /* that is right, and no other rank's */
    GArray *large;                /* of TsRegion: what it has used of each large block, from first to last */
    const TsProgramSite *steered; /* the first line that its data steers, or NULL */
    const TsProgramSite *chooses; /* one where that only chooses between a few instructions */
    guint8 *data_nodes;           /* the nodes of the image's graph that its data has reached */

    TsSources *sources;
    GArray *first_values_read;   /* of guint32: words of the LDM */
    TsWatchedCpe *cpes[TS_CPES]; /* NULL for those that are not watched */
    GQueue structures[TS_CPES];  /* of GArray: the sources of those that are being passed by value */

    /* Once it is concluded. */
    GHashTable *inputs_of_words; /* from a word to the number of its input, plus 1 */
    GArray *written_places;      /* of TsUsedWord: of the outputs that do not fill their blocks */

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
/* Of a word that has just been touched, and is not data. `access` is the node that reads it. */
TsSource ts_timing_trial_source(TsTimingTrial *trial, const char *word, guint32 access);
/* Of bytes that have just been touched, and that this node writes. */
void ts_timing_trial_set_source(TsTimingTrial *trial, const char *address, gsize bytes, guint32 access,
                                TsSource source);
/* This node of the image's graph has got data. */
void ts_timing_trial_meet_data(TsTimingTrial *trial, guint32 node);

/* At its end: adds what it has read to `inputs`, and returns the value of each, or TS_INPUT_UNREAD. It
 * appends TsOutput to `outputs`. Clears `is_complete` if some memory could not be reached from the arguments
 * and the globals. */
GArray *ts_timing_trial_conclude(const TsTimingTrial *trial, const gint64 *arguments, guint count,
                                 TsInputs *inputs, GArray *outputs, gboolean *is_complete);
