/* One point of a sweep: a value for each key of the job, and what came of running it. */
#pragma once

#include "sim/job.h"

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
    GArray *settings;   /* of TsSetting */
    guint group;        /* the same for all points of one case and series */
    double published_s; /* or NaN */
    gboolean is_fitted; /* its platform was fitted to a published time of this job, in any figure */

    TsStatus status;
    char *message;
    JsonObject *result;  /* if it is TS_POINT_OK */
    char *id;            /* names its files: a digest of its keys and inputs; made when first needed */
    char *outputs_id;    /* names the outputs of its result instead, if a store of format 1 held them */
    const char *version; /* of the build that ran it, as "0.1.0+26f3742f"; interned */
    gboolean is_stale;   /* another build or platform gave its result, so a sweep runs it again */
    char *rerun_fault;   /* why a stale result got no successor */
} TsPoint;

void ts_point_free(TsPoint *point);

/* Whether a job has answered: with a result, or that it does not fit. */
gboolean ts_point_has_answer(const TsPoint *point);
/* Whether running the point again could change nothing. */
gboolean ts_point_is_finished(const TsPoint *point);
/* Why it has no result, or else the warnings of its job; a line each. */
char *ts_point_remarks(const TsPoint *point);

const TsSetting *ts_point_setting(const TsPoint *point, const char *key);
const char *ts_point_get(const TsPoint *point, const char *key);
/* Whether it has `command = exec`; and whether its program is then emitted, and not the user's own. */
gboolean ts_point_is_compiled(const TsPoint *point);
gboolean ts_point_is_emitted(const TsPoint *point);
/* In its result; NULL if it is not there. */
JsonNode *ts_point_find(const TsPoint *point, const char *key);
/* A setting, or else a key of the result. What is missing is NULL, or NaN. */
char *ts_point_text(const TsPoint *point, const char *key);
double ts_point_number(const TsPoint *point, const char *key);
/* Simulated / published - 1, or NaN. */
double ts_point_error(const TsPoint *point);
gboolean ts_point_is_prediction(const TsPoint *point);
/* Whether its job needs more main memory than a CG has. */
gboolean ts_point_overflows_memory(const TsPoint *point);
/* Its case, series and axes in words, but for the keys in `left_out`, which may be NULL. */
char *ts_point_label(const TsPoint *point, const GPtrArray *left_out);
