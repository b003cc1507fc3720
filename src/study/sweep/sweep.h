/* An experiment at work in a folder. store.c keeps each point's result there under a digest of all that it
 * depends on, sweep.c runs the points that have none, and results.c and page.c write them out. */
#pragma once

#include "study/accuracy/published.h"
#include "study/sweep/experiment.h"
#include "study/sweep/job-keys.h"

typedef struct {
    TsExperiment *experiment;
    char *folder;
    GHashTable *digests; /* of files, by path */
    GPtrArray *plots;    /* of char *: those that have been drawn, by their names less the extension */
    guint reused;        /* points that an earlier sweep had finished */
} TsSweep;

/* Reads the experiment, and the published `timings` (NULL for those shipped) if it shows them. */
TsSweep *ts_sweep_new(const char *path, const char *folder, const char *timings, GError **error);
void ts_sweep_free(TsSweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsSweep, ts_sweep_free)

/* Makes the folder, and reads the results that it has of these points. */
gboolean ts_sweep_resume(TsSweep *sweep, TsRange points, GError **error);
/* Generates the data that the unfinished ones need, and refuses a job that is wrong at both ends of its axes.
 */
gboolean ts_sweep_prepare(TsSweep *sweep, TsRange points, const TsPool *pool, GError **error);
/* A point that fails is no error: it has a status. */
gboolean ts_sweep_run(TsSweep *sweep, TsRange points, const TsPool *pool, GError **error);

TsRange ts_sweep_all(const TsSweep *sweep);
/* Whether running the point again could change nothing. */
gboolean ts_point_is_finished(const TsPoint *point);
guint ts_sweep_count(const TsSweep *sweep, TsStatus status);
/* Such as "24 points: 20 ok, 4 does-not-fit". */
char *ts_sweep_tally(const TsSweep *sweep);
GPtrArray *ts_sweep_command(TsSweep *sweep, TsPoint *point);

/* ---- store.c ---- */

/* FOLDER/NAME and then `suffix`. */
char *ts_sweep_path(const TsSweep *sweep, const char *suffix);
/* The file of one of a point's outputs, from the folder. */
char *ts_store_output(TsSweep *sweep, TsPoint *point, const TsSetting *output);
/* The file of the samples, or their true labels, that `generator` makes. */
char *ts_store_data(TsSweep *sweep, const GPtrArray *generator, gboolean labels);
const char *ts_store_digest(TsSweep *sweep, const char *path);
/* The path of the point's platform file. */
char *ts_store_platform(const TsSweep *sweep, const TsPoint *point);
void ts_store_load(TsSweep *sweep, TsPoint *point);
gboolean ts_store_save(TsSweep *sweep, TsPoint *point, GError **error);

/* ---- results.c ---- */

/* Writes the CSV, the record of `command_line`, and the plots. */
gboolean ts_sweep_write(TsSweep *sweep, const char *command_line, GError **error);

/* ---- page.c ---- */

/* `accuracy` is what `validate --json` prints, or NULL. */
gboolean ts_page_write(const char *path, const char *title, JsonObject *accuracy, TsSweep *const *sweeps,
                       guint count, GError **error);
