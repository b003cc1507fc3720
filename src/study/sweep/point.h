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
    GArray *settings; /* of TsSetting */
    guint group;      /* the same for all points of one case and series */
    char *id;         /* a digest of all that the result depends on; made when first needed */
    TsStatus status;
    char *message;
    JsonObject *result; /* if it is TS_POINT_OK */
    double published_s; /* or NaN */
} TsPoint;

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
