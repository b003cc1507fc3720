/* What the keys of a point mean to its job. */
#pragma once

#include "sim/job.h"
#include "study/pool.h"
#include "study/sweep/sections.h"

/* The value of an entry of [job], [case] or [series]. It loses its comment, unless the # or ; may be part of
 * a name. */
const char *ts_entry_job_value(const TsExperiment *experiment, const TsIniEntry *entry);

/* Whether it describes a job of an algorithm, as all points do but those of the user's own programs. */
gboolean ts_point_has_job(const TsPoint *point);
/* The option of the point's algorithm or strategy that a key names, or NULL. */
const TsOption *ts_point_option(const TsPoint *point, const char *key);
/* A job of the point's algorithm, with only its strategy set, for that may bring options of its own. */
TsJob *ts_point_new_job(const TsPoint *point);

/* Checks each key on its own, and marks the point as skipped if its data is not installed. `seen` spares the
 * keys that earlier points had. */
gboolean ts_point_check_keys(const TsExperiment *experiment, TsPoint *point, GHashTable *seen,
                             GError **error);
/* The path of the input file that a setting names, or NULL if it names none. */
char *ts_setting_input(const TsExperiment *experiment, const TsPoint *point, const TsSetting *setting);
gboolean ts_setting_is_output(const TsPoint *point, const TsSetting *setting);
/* Calls `take` with each option of the point's job, but for its outputs and generated data. */
typedef void TsTakeOption(const char *name, const char *value, gpointer data);
void ts_point_options(const TsExperiment *experiment, const TsPoint *point, TsTakeOption *take,
                      gpointer data);
/* The `generate` command that makes its data, less the files to write; or NULL. */
GPtrArray *ts_point_generator(const TsPoint *point);
