/* The finished points of an experiment, which its folder keeps in NAME.points. */
#pragma once

#include "study/sweep/digests.h"
#include "study/sweep/sections.h"

typedef struct {
    const TsExperiment *experiment;
    char *folder; /* as --out names it */
    TsDigests *digests;
    GHashTable *platforms; /* the paths of the shipped ones, by name */
} TsStore;

/* Touches no file. */
TsStore *ts_store_new(const TsExperiment *experiment, const char *folder);
void ts_store_free(TsStore *store);

/* FOLDER/NAME and then `suffix`. */
char *ts_store_path(const TsStore *store, const char *suffix);
/* The file that running the point writes for one of its outputs. */
char *ts_store_output(TsStore *store, TsPoint *point, const TsSetting *output);
/* The file of that output of the result that the point has, from the folder. */
char *ts_store_link(TsStore *store, TsPoint *point, const TsSetting *output);
/* The folder in which a compiled point is built and run, from the store's own. No other point has it. */
char *ts_store_work(TsStore *store, TsPoint *point);
/* The file of the samples, or their true labels, that `generator` makes. */
char *ts_store_data(TsStore *store, const GPtrArray *generator, gboolean labels);
/* The path of the point's platform file. */
char *ts_store_platform(TsStore *store, const TsPoint *point);
/* The MD5 of this program. */
const char *ts_store_program(TsStore *store);

/* Makes the folder, and gives these points what it holds of them, whichever build ran them. A file that is
 * missing or damaged leaves its point pending. */
gboolean ts_store_load(TsStore *store, TsRange points, GError **error);
/* Refuses, as a TS_ERROR_FAILED, a run that began at `started_us` if a file that it read has been written
 * since, or no longer is what the sweep began with. `compiled` has the paths of the sources and headers that
 * its program was built from. */
gboolean ts_store_check_inputs(TsStore *store, const TsPoint *point, const GPtrArray *compiled,
                               gint64 started_us, GError **error);
/* Keeps the outcome of a point that this build has just run. It is loaded only while `compiled` is unchanged.
 */
gboolean ts_store_save(TsStore *store, TsPoint *point, const GPtrArray *compiled, GError **error);
