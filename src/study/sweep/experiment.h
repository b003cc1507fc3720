/* An experiment: a file that names a job, its axes and its plots. docs/experiments.md has the format.
 *
 * experiment.c reads the sections, axis.c their lists and ranges, and point.c crosses them into points, whose
 * keys job-keys.c checks and turns into commands. */
#pragma once

#include "base/ini.h"
#include "sim/job.h"
#include "study/accuracy/published.h"

#define TS_MAX_POINTS 100000
#define TS_ITERATION_KEY "time.iteration_s"

/* One key of one point. "case" and "series" are keys too. */
typedef struct {
    const char *key, *value;
    const char *varies_with; /* the key itself if it is an axis, else "case", "series" or NULL */
    int line;
} TsSetting;

typedef enum {
    TS_POINT_PENDING,
    TS_POINT_FAILED = TS_ERROR_FAILED,
    TS_POINT_INVALID = TS_ERROR_INPUT,
    TS_POINT_MISFIT = TS_ERROR_FIT,
    TS_POINT_SKIPPED,
    TS_POINT_OK,
    TS_POINT_STATUSES
} TsStatus;

extern const char *const ts_status_names[TS_POINT_STATUSES];

typedef struct {
    GArray *settings; /* of TsSetting */
    guint group;      /* the same for all points of one case and series */
    char *id;         /* a digest of all that the result depends on; made when first needed */
    TsStatus status;
    char *message;
    JsonObject *result; /* if it is TS_POINT_OK */
    double published_s; /* or NaN */
} TsPoint;

typedef struct {
    char *kind, *name; /* [kind name]; the name may be "" */
    int line;
    GPtrArray *entries; /* of TsIniEntry */
} TsSection;

typedef struct {
    char *path, *name;
    GPtrArray *entries, *sections;
    const TsSection *about; /* [experiment] */
    GStringChunk *texts;    /* the settings' values */
    GPtrArray *points;
    GPtrArray *keys; /* of char *: every key that some point has, in the file's order */
} TsExperiment;

/* A `path` that is no file may be the name of a shipped experiment. */
TsExperiment *ts_experiment_read(const char *path, GError **error);
void ts_experiment_free(TsExperiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsExperiment, ts_experiment_free)
/* Of char *: the paths of the shipped experiments, with the numbers in their names in order. */
GPtrArray *ts_experiments_shipped(void);

/* Of TsSection. */
GPtrArray *ts_experiment_sections(const TsExperiment *experiment, const char *kind);
const char *ts_experiment_title(const TsExperiment *experiment);
gboolean ts_experiment_has_key(const TsExperiment *experiment, const char *key);
const TsIniEntry *ts_section_find(const TsSection *section, const char *key);
const char *ts_section_get(const TsSection *section, const char *key, const char *otherwise);

/* Puts the file, line and key before an error that is already set. Returns FALSE. */
gboolean ts_experiment_blame(const TsExperiment *experiment, int line, const char *key, GError **error);
/* Sets such an error. */
gboolean ts_experiment_refuse(const TsExperiment *experiment, int line, const char *key, GError **error,
                              const char *format, ...) G_GNUC_PRINTF(5, 6);
/* `known` is written "a|b|c". */
gboolean ts_section_check_keys(const TsExperiment *experiment, const TsSection *section, const char *known,
                               GError **error);

/* ---- axis.c ---- */

/* Of char *: the items between commas. Double quotes keep an item whole. */
GPtrArray *ts_list_split(const char *text);
/* The same, with each range replaced by its values. */
GPtrArray *ts_axis_values(const char *text, GError **error);

/* ---- point.c ---- */

gboolean ts_points_make(TsExperiment *experiment, GError **error);
void ts_point_free(TsPoint *point);

const TsSetting *ts_point_setting(const TsPoint *point, const char *key);
const char *ts_point_get(const TsPoint *point, const char *key);
/* In its result; NULL if it is not there. */
JsonNode *ts_point_find(const TsPoint *point, const char *key);
/* A setting, or else a key of the result. What is missing is NULL, or NaN. */
char *ts_point_text(const TsPoint *point, const char *key);
double ts_point_number(const TsPoint *point, const char *key);
/* Simulated / published - 1, or NaN. */
double ts_point_error(const TsPoint *point);
gboolean ts_point_is_prediction(const TsPoint *point);
/* Its case, series and axes in words, but for the keys in `left_out`, which may be NULL. */
char *ts_point_label(const TsPoint *point, const GPtrArray *left_out);

/* ---- result-keys.c ---- */

/* Refuses an entry that lists a key which no result can have. */
gboolean ts_result_keys_check(const TsExperiment *experiment, const TsIniEntry *entry, GError **error);
/* Of char *: the keys that `entry` lists, with each object of the results replaced by its members. */
GPtrArray *ts_result_keys(const TsExperiment *experiment, const TsIniEntry *entry, GError **error);

/* ---- job-keys.c ---- */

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

/* Adds a copy of `text` to an array of strings, unless it is there. Returns its index. */
guint ts_strings_place(GPtrArray *strings, const char *text);
gboolean ts_strings_have(const GPtrArray *strings, const char *text);
