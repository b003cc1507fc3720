/* An experiment at work in a folder: it runs the points of which the store has no current result. */
#pragma once

#include "study/pool.h"
#include "study/sweep/store.h"

typedef struct {
    TsExperiment *experiment;
    TsStore *store;
    char *timings; /* the file of its published timings, or NULL for the shipped one */
    guint reused;  /* points that an earlier sweep of this build had finished */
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
/* A point that fails is no error: it has a status, or keeps its stale result. */
gboolean ts_sweep_run(TsSweep *sweep, TsRange points, const TsPool *pool, GError **error);

TsRange ts_sweep_all(const TsSweep *sweep);
guint ts_sweep_count(const TsSweep *sweep, TsStatus status);
/* Such as "24 points: 20 ok, 4 does-not-fit". */
char *ts_sweep_tally(const TsSweep *sweep);
/* Such as "3 results are from another build or platform (0.1.0+26f3742f)", or NULL if none is stale. */
char *ts_sweep_stale_note(const TsSweep *sweep);
/* What runs the point, as a line for a shell. */
char *ts_sweep_command_text(TsSweep *sweep, TsPoint *point);
